#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "actors/planner/gangs/room_count.hpp"
#include "actors/planner/walk/triggers.hpp"

namespace troupe {

// One offer of a gang that waits, with what it needs of the cluster. Its quick tests spare the planner most attempts to
// place the gang: false is certain, but true may be wrong.
class WaitingGang {
 public:
  using CountOf = absl::FunctionRef<std::shared_ptr<RoomCount>(MemberKind, const AskPtr&)>;

  // The gang cannot fit unless there is room for this many of a kind.
  struct Need {
    std::shared_ptr<RoomCount> room;
    std::int64_t members = 0;
  };

  WaitingGang(const ApplicationDraft& application, const Draft& draft, CountOf count_of);

  const Gang& gang() const { return gang_; }
  const std::vector<Need>& needs() const { return needs_; }
  // The part of its total for which it needs free quota.
  const Resources& quota() const { return quota_; }
  // The member whose priority and age decide whether the gang goes before the first gang.
  const Ask& spokesman() const { return *gang_.runs.back().front()->ask; }
  // The longest of its members' own deadlines.
  Duration deadline() const { return deadline_; }
  // Only for a gang that is ready to be placed.
  const Ask& as_one_ask() const { return whole_; }
  // Whether some of its members have firm reservations.
  bool awaits_victims() const { return awaits_victims_; }
  // Whether it has all the asks that it needs to start.
  bool can_start() const { return can_start_; }
  // Whether the application also has asks that are placed one by one.
  bool has_single_asks() const { return has_single_asks_; }
  bool is_of(const ApplicationDraft& application, const Draft& draft) const;

  // With `held`, in the room that the first gang leaves.
  bool may_fit_now(Draft& draft, const HeldRoom* held) const;
  // Returns whether some need is known to lack free room, and then adds the trigger for it.
  bool await_room(Draft& draft, Triggers& triggers) const;
  // Whether the cluster, its largest node and the gang's maximums are large enough.
  bool is_within_bounds(const Draft& draft) const;
  // Once every allocation that can end has ended. The future room must be fresh.
  bool may_fit_eventually(Draft& draft, const FutureRoom& future_room) const;
  // Whether the other gang, which is later in the same leaf, can pass those tests, its quotas and the first gang's
  // protection, or preempt, only if this one does.
  bool stands_for(const WaitingGang& other) const;

  // Whether the two will fit at the same time and on the same nodes, so that one forecast serves both.
  bool has_the_future_of(const WaitingGang& other, Draft& draft) const;

  void note_no_room_now() const;
  void note_no_room_ever(Draft& draft, const FutureRoom& future_room);
  // Whether nothing has changed since `note_no_room_ever` that could make room.
  bool still_has_no_room_ever(Draft& draft, const FutureRoom& future_room);

  // Changes when a peer that a member's rules refer to comes or goes.
  std::uint64_t peer_changes(Draft& draft) const;

 private:
  struct Refusal {
    std::uint64_t position = 0;  // in the future room's lasting changes
    std::uint64_t peer_changes = 0;
  };

  std::int64_t members_like(const Gang::Run& run, const MemberKind& kind) const;

  ApplicationOfferPtr offer_;  // the members point into it
  Gang gang_;
  Ask whole_;
  Resources quota_;
  Resources largest_;  // of each type, among the members
  Duration deadline_{};
  GangDomain domain_;
  std::vector<Need> needs_;
  std::vector<std::pair<QueueId, LimitId>> maximums_;  // the shared quotas that limit resources
  bool can_start_ = false;
  bool awaits_victims_ = false;
  bool has_single_asks_ = false;
  bool exceeds_a_maximum_ = false;
  std::optional<Refusal> refusal_;
};

}  // namespace troupe
