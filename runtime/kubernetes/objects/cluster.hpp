#pragma once

#include <map>
#include <string>
#include <vector>

#include "messages/constraints.hpp"
#include "messages/resources.hpp"

// The objects other than pods. `warnings` are sentences about parts that could not be read.
namespace troupe::kube {

struct Node {
  std::string uid;
  std::string name;
  Shape capacity;        // never null; equal ones share an object
  NodeTraitsPtr traits;  // never null; compare the values
  std::vector<std::string> warnings;
};

struct Namespace {
  std::string name;
  Tags labels;
  Tags application_tags;  // what its annotations give a new application
  std::vector<std::string> warnings;
};

struct PriorityClass {
  std::string name;
  bool allow_preemption = true;
};

struct Claim {
  std::string space;
  std::string name;
  std::string volume;      // empty until it is bound
  std::string controller;  // the UID of the owner that controls it
  bool lost = false;
  bool terminating = false;
  bool single_pod = false;  // ReadWriteOncePod

  bool operator==(const Claim&) const = default;
};

struct Volume {
  std::string name;
  std::vector<NodeChoice> choices;
  std::string flaw;  // set if its node affinity could not be read

  bool operator==(const Volume&) const = default;
};

struct ConfigMap {
  std::string name;
  std::map<std::string, std::string> data;  // with `<key>.gz` unpacked as `<key>`
  std::vector<std::string> errors;          // read_settings() reports them

  bool operator==(const ConfigMap&) const = default;
};

}  // namespace troupe::kube
