#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>

#include "actors/planner/model/cluster_model.hpp"

namespace troupe {

// In a forecast, the time of all that has ended already or can be released now.
inline constexpr Time at_once = Time::min();

// When the application will have ended. One that has overrun can be released at once if it was backfilled; otherwise
// its end is unknown.
Time known_end(const ApplicationIndex::End& end, Time now);

// How the room on one node will grow as its allocations end.
struct FutureNodeRoom {
  // What decides whether a member could ever run there.
  struct Lasting {
    NodeRef node;  // null in an unused slot
    NodeTraitsPtr traits;
    bool drained = false;
    std::size_t places_taken = 0;  // host ports and attached volumes
    std::size_t devices = 0;       // a hash of its pools, and of the holds in them that no end would free
    Resources room;                // once every allocation that can end has ended

    bool operator==(const Lasting&) const = default;
  };

  // An allocation whose own deadline comes before the end of its application.
  struct EarlyEnd {
    AskPtr allocation;
    Time time;
    Time end_of_application;

    bool operator==(const EarlyEnd&) const = default;
  };

  // The allocations of `except` are taken never to end. The node's allocation list must be fresh.
  static FutureNodeRoom of(NodeSlot slot, const ClusterModel& model, Time now, ApplicationId except = {});

  const Resources& room_at(Time time) const;
  bool operator==(const FutureNodeRoom&) const = default;

  Lasting lasting;
  bool reserved = false;
  Resources ready;                                // free now or being released
  std::vector<std::pair<Time, Resources>> later;  // the room from each known end on, earliest first
  std::vector<EarlyEnd> early_ends;
  Time outdated = never;  // from when time alone changes this
};

// Every node's future room, for all forecasts to share. Only the nodes that have changed are worked out again.
class FutureRoom {
 public:
  // All allocation lists must be fresh.
  void refresh(const ClusterModel& model, Time now);

  std::size_t slots() const { return nodes_.size(); }
  const FutureNodeRoom& operator[](NodeSlot slot) const { return nodes_[slot]; }

  // Adds the nodes on which some allocation ends after `first`, and by `last`.
  void add_nodes_that_grow_between(Time first, Time last, std::vector<NodeSlot>& nodes) const;

  // The times after this one at which some allocation ends, in order.
  std::vector<Time> ends_after(Time time) const;
  // When time alone next changes some node's future room.
  Time next_outdated() const { return outdated_.empty() ? never : outdated_.begin()->first; }

  const ChangeLog<NodeSlot>& changes() const { return changes_; }
  // The changes to `lasting` alone. A pod that comes or goes makes none, unless it is foreign or tied to its node.
  const ChangeLog<NodeSlot>& lasting_changes() const { return lasting_changes_; }

 private:
  void refresh(NodeSlot slot, const ClusterModel& model, Time now);

  std::vector<FutureNodeRoom> nodes_;
  absl::btree_set<std::pair<Time, NodeSlot>> outdated_;
  absl::btree_set<std::pair<Time, NodeSlot>> ends_;  // the times in each node's `later`
  ChangeLog<NodeSlot> changes_;
  ChangeLog<NodeSlot> lasting_changes_;
  std::uint64_t position_ = 0;  // in the node index's log
  std::uint64_t moved_ends_ = 0;
};

}  // namespace troupe
