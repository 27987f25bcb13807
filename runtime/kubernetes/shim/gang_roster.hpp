#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "messages/gang.hpp"
#include "runtime/kubernetes/shim/tracked_pod.hpp"

namespace troupe::kube {

// Where each real pod of a gang stands, by task group, and which of its members have succeeded.
class GangRoster {
 public:
  enum class MemberState : std::uint8_t {
    Gone,     // or on its way out, or on a node that is gone
    Blocked,  // the shim keeps it from the core, as for a missing claim
    Waiting,
    Placed,   // it has a node, and its volumes are being bound
    Ready,    // its bind waits only for the rest of the gang
    Started,  // its bind is under way, or done
  };

  bool contains(const TrackedPod& tracked) const { return entries_.contains(&tracked); }
  // Returns whether the member's state has changed.
  bool update(const TrackedPodPtr& tracked, const Store& store);
  void remove(const TrackedPod& tracked, const Store& store);
  // Counts as succeeded only the pods whose owner has a pod here now, as a new run must.
  void begin_run(const Store& store);

  const Headcount& operator[](MemberState state) const { return counts_.at(static_cast<std::size_t>(state)); }
  // Those that have not started.
  Headcount unstarted() const;
  const Headcount& succeeded() const { return succeeded_; }
  std::vector<TrackedPodPtr> ready() const;

 private:
  struct Entry {
    TrackedPodPtr tracked;
    MemberState state = MemberState::Gone;
  };

  void count(const Entry& entry, int sign);
  void count_succeeded(const std::string& uid, const std::string& task_group);
  void count_succeeded_beside(const TrackedPod& tracked, const Store& store);

  absl::flat_hash_map<const TrackedPod*, Entry> entries_;
  std::array<Headcount, 6> counts_;
  absl::btree_map<std::uint64_t, TrackedPodPtr> ready_;  // by arrival

  Headcount succeeded_;
  absl::flat_hash_set<std::string> succeeded_uids_;
  absl::flat_hash_set<std::string> owners_;  // whose succeeded pods are counted
  Time run_since_ = never;                   // the creation of the oldest pod that was found running
};

}  // namespace troupe::kube
