#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/constraints.hpp"
#include "messages/shape.hpp"

// The objects other than pods. `warnings` are sentences about parts that could not be read.
namespace troupe::kube {

struct Node {
  std::string uid;
  std::string name;
  Shape capacity;        // never null; equal ones share an object
  NodeTraitsPtr traits;  // never null; not interned, so compare the values
  std::vector<std::string> warnings;
};

struct Namespace {
  std::string name;
  SharedLabels labels;
  Tags application_tags;  // what its annotations give a new application
  std::vector<std::string> warnings;
};

struct PriorityClass {
  std::string name;
  bool allow_preemption = true;
  // What the API server gives to a new pod.
  std::int32_t value = 0;
  bool is_default = false;
  bool may_preempt = true;
};

struct DisruptionBudget {
  std::string ns;
  std::string name;
  std::optional<Selector> pods;  // none: it covers no pod
  std::int32_t allowed = 0;
};

struct ConfigMap {
  std::string name;
  std::map<std::string, std::string> data;  // with `<key>.gz` unpacked as `<key>`
  std::vector<std::string> errors;          // read_settings() reports them
  std::vector<std::string> hidden_keys;     // of `data`, which a `.gz` key replaces
  std::string uid;

  bool operator==(const ConfigMap&) const = default;
};

}  // namespace troupe::kube
