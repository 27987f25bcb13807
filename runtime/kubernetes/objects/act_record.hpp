#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "messages/act.hpp"
#include "runtime/kubernetes/objects/read.hpp"

// How acts are stored: an operator's in a ConfigMap of the scheduler's namespace, and a team member's in an annotation
// of a pod. It is a stored format, which docs/reference/acting.md defines.
namespace troupe::kube {

inline constexpr std::string_view acts_map_name = "troupe-acts";

// An act, and the run that it is about. That is the application of any of these pods, or of a pod of these controllers.
struct ActRecord {
  Act act;
  std::string ns;
  std::string application;          // the ID that the pods give
  std::vector<std::string> pods;    // UIDs
  std::vector<std::string> owners;  // as in Pod::owner

  // Adds the pod and its controller.
  void add(const Pod& pod);
  bool operator==(const ActRecord&) const = default;
};

struct ActMap {
  std::string version;                       // its resource version
  std::map<std::string, ActRecord> records;  // by key
  std::vector<std::string> warnings;         // of the entries that cannot be read
};

std::string write_act_record(const ActRecord& record);
// Throws Malformed.
ActRecord read_act_record(std::string_view text);
ActMap read_act_map(const simdjson::dom::element& object);
// The act in a pod's annotation, or null if that was written for another pod. Throws Malformed, also for a promotion.
std::shared_ptr<const Act> read_own_act(std::string_view annotation, const Pod& pod);

// The path of the ConfigMap in the scheduler's namespace.
std::string acts_map_path(std::string_view space);
// A merge patch that gives the pod this act as its annotation. It fails if the name now belongs to another pod.
std::string own_act_patch(const Pod& pod, const Act& act);

}  // namespace troupe::kube
