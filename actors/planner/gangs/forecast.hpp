#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "actors/planner/gangs/earliest_start.hpp"
#include "actors/planner/gangs/kept_packing.hpp"

namespace troupe {

// Spaces out a search that visits every node and may find nothing.
class Pacer {
 public:
  // If it is not, a plan is asked for at the time when it will be.
  bool is_due(Draft& draft);

 private:
  Time next_;
};

// Predicts when and where a gang that does not fit now will fit. It lasts from plan to plan, and is amended for the
// nodes that have changed. Its methods need a fresh future room, and a draft with no decisions.
//
// With backfill, the gang is packed at the first time by which enough applications have reached their maximum running
// times, preferring room that frees up later, which leaves the free room to others. Otherwise, or if there is no such
// time, it is packed as if every allocation that can end had ended, preferring room that is free already.
class Forecast {
 public:
  Forecast(std::shared_ptr<const WaitingGang> waiting, const FutureRoom& future_room, bool backfill);

  const WaitingGang& waiting() const { return *waiting_; }
  bool has_backfill() const { return backfill_; }
  // Returns false if the gang will never fit. The methods below may be used only after it has returned true. `served`
  // is the gang itself, or one that has its future.
  bool update(const ApplicationEntry& served, Draft& draft);

  // `never` if it is unknown.
  Time start(Time now) const { return std::max(horizon_, now); }
  // With their headroom at the start or, if that is unknown, now.
  const std::vector<SharedQuota>& quotas() const { return quotas_; }
  // What quotas will count the gang as.
  const Resources& charge() const { return charge_; }
  Packing packing() const { return packing_->packing(); }
  // Sets aside the room that the gang will use.
  void hold(HeldRoom& held);
  // The backfilled applications that are past their maximum running times and in the gang's way now.
  std::vector<ApplicationId> overrunners_in_the_way(Draft& draft);

 private:
  void visit_maximums(absl::FunctionRef<void(SharedQuota&, QuotaTimeline&)> visit);
  const Gang& gang() const { return waiting_->gang(); }
  const FutureNodeRoom& future_room_of(NodeSlot node, const Draft& draft);
  std::optional<NodeSpace> space_at(Time time, NodeSlot node, const Draft& draft);
  std::vector<NodeSpace> spaces_at(Time time, const Draft& draft);
  Time earliest_start(Draft& draft);
  bool amend(Time earliest_before, Draft& draft);
  bool should_start_anew(Draft& draft);
  void start_anew(Draft& draft);
  FlavorQuota flavor_quota(const Draft& draft, bool eventually) const;
  bool is_still_on_its_flavors(const Draft& draft) const;
  bool pack_after(Time earliest, Draft& draft);
  bool pack_at(Time time, Draft& draft);

  std::shared_ptr<const WaitingGang> waiting_;
  const FutureRoom& future_room_;
  bool backfill_;
  std::vector<RoomTimeline> room_timelines_;
  std::vector<QuotaTimeline> quota_timelines_;  // for those of `quotas_` that limit resources
  std::vector<SharedQuota> quotas_;
  Time earliest_ = never;  // by the timelines; a gang of unequal members may fit only later
  Time horizon_ = never;   // the time for which it is packed
  std::optional<KeptPacking> packing_;
  FlavorQuota flavors_;  // within which it is packed
  // Set if it could be packed only with quota on a flavor that others use: what they left of that then.
  std::optional<Resources> too_little_flavor_quota_;
  Resources charge_;
  bool is_held_ = false;  // whether `hold` has seen this packing
  FutureNodeRoom without_own_;

  std::uint64_t position_ = 0;  // in the future room's changes
  std::uint64_t peer_changes_ = 0;
  std::size_t amended_ = 0;  // nodes, since it was last packed anew
  std::size_t visited_ = 0;  // nodes, by that packing
  Pacer packing_anew_;
  Pacer overrunners_;
};

}  // namespace troupe
