#pragma once

#include <cstdint>

#include "runtime/kubernetes/objects/pod.hpp"
#include "runtime/kubernetes/objects/pod_group.hpp"

namespace troupe::kube {

// The pods that name a PodGroup, by their state. All but `foreign` count only our pods.
struct MemberCounts {
  std::int64_t foreign = 0;
  std::int64_t ours = 0;
  std::int64_t waiting = 0;  // with no node
  std::int64_t refused = 0;  // of those: with PodScheduled=False, and not for scheduling gates
  std::int64_t placed = 0;   // with a node, and not finished
  std::int64_t running = 0;  // of those
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;

  static MemberCounts of(const Pod& pod);
  void add(const MemberCounts& other, std::int64_t times);
  bool operator==(const MemberCounts&) const = default;
};

// The status that the PodGroup should have. It is the present one if the PodGroup is another scheduler's, or of a kind
// whose status no scheduler writes. A PodGroup without pods does not show whose it is, so `owns_empty` says that.
PodGroupStatus due_status_of(const PodGroup& group, const MemberCounts& counts, bool owns_empty);

}  // namespace troupe::kube
