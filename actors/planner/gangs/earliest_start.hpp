#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/gangs/shared_quota.hpp"
#include "actors/planner/gangs/timeline.hpp"
#include "actors/planner/gangs/waiting_gang.hpp"

// The two things for which the first gang may have to wait, each with the first time at which the applications' maximum
// running times free enough of it. Both follow changes, and are not worked out anew.
namespace troupe {

// Room for one of a gang's needs.
class RoomTimeline {
 public:
  using OutlookOf = absl::FunctionRef<const FutureNodeRoom&(NodeSlot)>;

  explicit RoomTimeline(WaitingGang::Need need) : need_(std::move(need)) {}

  Time earliest(Draft& draft, const FutureRoom& future_room, OutlookOf future_room_of);

 private:
  struct Domain {
    Timeline<std::int64_t> members;
    Time earliest = never;
    bool has_changed = false;
  };
  // What one node adds to its domain.
  struct Share {
    Domain* domain = nullptr;
    absl::InlinedVector<std::pair<Time, std::int64_t>, 1> members;
  };

  void count(NodeSlot node, const FutureNodeRoom& future_room, MemberCounter& counter);
  void note_change(Domain& domain);

  WaitingGang::Need need_;
  std::vector<Share> shares_;  // by slot
  absl::node_hash_map<std::string, Domain> domains_;
  std::vector<Domain*> changed_;
  absl::btree_multiset<Time> earliest_;  // of the domains that have a time
  std::uint64_t position_ = 0;
  std::optional<std::uint64_t> peer_changes_;  // set if a peer has ruled a node out
};

// Headroom under one quota. Pass the same quota each time, with its present headroom.
class QuotaTimeline {
 public:
  Time earliest(const Draft& draft, const FutureRoom& future_room, const SharedQuota& quota, const Gang& gang);
  // What is given back by then, as of the last call of `earliest`.
  const Resources& freed_by(Time time) { return freed_.by(time); }

 private:
  void count(ApplicationId id, const Draft& draft, const SharedQuota& quota);
  void count_early_ends(NodeSlot node, const FutureNodeRoom& future_room,
                        absl::FunctionRef<bool(ApplicationId)> applies);
  void bring_forward(const FutureNodeRoom::EarlyEnd& end, int sign);

  absl::flat_hash_map<ApplicationId, std::pair<Time, Resources>> counted_;
  absl::flat_hash_map<NodeSlot, std::vector<FutureNodeRoom::EarlyEnd>> early_ends_;  // those that are counted
  std::uint64_t node_position_ = 0;
  Timeline<Resources> freed_;
  std::uint64_t position_ = 0;
  Time counted_at_;
};

}  // namespace troupe
