#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "messages/gang.hpp"
#include "runtime/kubernetes/objects/change_log.hpp"

// The objects that declare a gang. Four APIs have them, and each is a Kind of its own.
namespace troupe::kube {

struct PodGroupApi {
  Kind kind;
  std::string_view group;
  std::vector<std::string_view> versions;  // the preferred one first
  std::string_view plural;
  std::string_view noun;  // what users call one object
};

const std::vector<PodGroupApi>& pod_group_apis();
// Null if the kind is no PodGroup.
const PodGroupApi* pod_group_api(Kind kind);

// The PodGroup that a pod names, in its own namespace.
struct PodGroupRef {
  Kind kind{};
  std::string name;
  // A Workload has several parts, and each part is one gang for each replica key.
  std::string part;
  std::string replica;

  bool operator==(const PodGroupRef&) const = default;
};

// What a PodGroup asks for its pods.
struct PodGroupSpec {
  GangMinimum minimum;                                   // by Volcano's roles; zero if the pods are no gang
  std::map<std::string, std::int64_t> minimum_of_parts;  // a Workload has these instead
  std::string queue;
  std::string topology;
  bool disrupted_whole = false;
  std::string error;  // a sentence, if it cannot be used

  bool operator==(const PodGroupSpec&) const = default;
};

enum class PodGroupPhase : std::uint8_t { Pending, Inqueue, Running, Unknown, Completed };

// The part of a PodGroup's status that its scheduler writes.
struct PodGroupStatus {
  // Volcano's.
  PodGroupPhase phase = PodGroupPhase::Pending;
  std::int64_t running = 0;
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
  // The condition of Kubernetes' own.
  enum class Scheduled : std::uint8_t { Unset, False, True };
  Scheduled scheduled = Scheduled::Unset;

  bool operator==(const PodGroupStatus&) const = default;
};

struct PodGroup {
  Kind kind{};
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  PodGroupSpec spec;
  PodGroupStatus status;
};

std::string_view name_of(PodGroupPhase phase);
// The type of the condition that says whether Kubernetes' own PodGroup was scheduled, in this version of its API.
std::string_view scheduled_condition_in(std::string_view version);

}  // namespace troupe::kube
