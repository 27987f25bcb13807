#include "actors/planner/gangs/waiting_gang.hpp"

#include <algorithm>

#include "actors/planner/gangs/node_space.hpp"
#include "actors/planner/gangs/shared_quota.hpp"

namespace troupe {
namespace {

// Room is counted for only so many runs of one gang, the largest first.
constexpr std::size_t max_needs = 8;

bool has_asks_outside_its_gang(const ApplicationDraft& application) {
  return std::ranges::any_of(application.offer().asks[Step::Ordinary], [&](const auto& chunk) {
    return std::ranges::any_of(chunk->items,
                               [&](const WaitingAsk& each) { return !application.is_in_whole_gang(*each.ask); });
  });
}

bool has_room_for(RoomCount& room, std::int64_t members, Draft& draft, const HeldRoom* held) {
  return draft.nodes().may_have_room(room.kind().size) && (!room.refused_now || room.now(draft, held) >= members);
}

bool is_untouched(const ApplicationOffer& offer) {
  return offer.resources.allocated.empty() && offer.ends == never && !offer.holds_queue_slot && !offer.holds_user_slot;
}

}  // namespace

WaitingGang::WaitingGang(const ApplicationDraft& application, const Draft& draft, CountOf count_of)
    : offer_(application.entry().offer),
      gang_(gang_of(application)),
      quota_(gang_quota(*offer_)),
      domain_(draft.required_domain(application.entry())),
      has_single_asks_(has_asks_outside_its_gang(application)) {
  const GangProgress& progress = offer_->gang;
  if (!progress.waits_whole(application.leaf().policy()) || !progress.is_ready()) return;
  if (!gang_.runs.empty()) whole_ = gang_.as_one_ask();
  can_start_ = progress.with_members() == nullptr || !progress.life->started();
  const Resources with_own = quota_ + offer_->resources.allocated - offer_->resources.leaving;
  for (const SharedQuota& quota : shared_quotas_of(gang_.entry, draft.model())) {
    exceeds_a_maximum_ |= !with_own.within(quota.max);
    if (!quota.max.empty()) maximums_.emplace_back(quota.queue, quota.limit);
  }
  for (const Gang::Run& run : gang_.runs) {
    const AskPtr& member = run.front()->ask;
    largest_.raise_to(member->size());
    for (const WaitingAsk* each : run) deadline_ = std::max(deadline_, each->ask->deadline());
    awaits_victims_ |=
        std::ranges::any_of(run, [](const WaitingAsk* each) { return each->reservation.awaits_victims; });
    if (!member->required_node.empty() || needs_.size() == max_needs) continue;
    std::shared_ptr<RoomCount> room = count_of(MemberKind::of(gang_, run, draft), member);
    const std::int64_t members = members_like(run, room->kind());
    needs_.push_back({std::move(room), members});
  }
}

// The run's own members, and as many more as would fit in the larger members that are kept to the same nodes.
std::int64_t WaitingGang::members_like(const Gang::Run& run, const MemberKind& kind) const {
  std::int64_t members = std::ssize(run);
  if (!kind.may_share_a_node() || !kind.size.any_positive()) return members;
  for (const Gang::Run& other : gang_.runs) {
    const Ask& ask = *other.front()->ask;
    const bool has_its_rules = !kind.constraints || (ask.traits && ask.traits->constraints == kind.constraints);
    if (&other != &run && has_its_rules && ask.required_node.empty())
      members += std::ssize(other) * copies_in(ask.size(), kind.size);
  }
  return members;
}

bool WaitingGang::is_of(const ApplicationDraft& application, const Draft& draft) const {
  return offer_ == application.entry().offer && (!offer_->gang.anchor || domain_ == draft.required_domain(gang_.entry));
}

bool WaitingGang::may_fit_now(Draft& draft, const HeldRoom* held) const {
  return std::ranges::all_of(needs_,
                             [&](const Need& need) { return has_room_for(*need.room, need.members, draft, held); });
}

bool WaitingGang::await_room(Draft& draft, Triggers& triggers) const {
  for (const Need& need : needs_) {
    const auto has_room = [room = need.room.get(), members = need.members](Draft& later) {
      return has_room_for(*room, members, later, nullptr);
    };
    if (has_room(draft)) continue;
    triggers.emplace_back(TestTrigger{{need.room.get(), {}, need.members}, need.room, has_room});
    return true;
  }
  return false;
}

bool WaitingGang::is_within_bounds(const Draft& draft) const {
  return !exceeds_a_maximum_ && largest_.fits_in(draft.nodes().largest_capacity()) &&
         gang_.total.fits_in(draft.nodes().capacity());
}

bool WaitingGang::may_fit_eventually(Draft& draft, const FutureRoom& future_room) const {
  return std::ranges::all_of(needs_, [&](const Need& need) {
    return !need.room->refused_eventually || need.room->eventually(draft, future_room) >= need.members;
  });
}

bool WaitingGang::stands_for(const WaitingGang& other) const {
  const auto needs_no_more = [](const Need& own, const Need& its) {
    return own.members <= its.members && own.room->kind().is_no_harder_than(its.room->kind());
  };
  const bool claims_no_less = whole_.priority >= other.whole_.priority && whole_.created <= other.whole_.created &&
                              (whole_.may_preempt || !other.whole_.may_preempt);
  return std::ranges::equal(needs_, other.needs_, needs_no_more) && claims_no_less &&
         std::min(offer_->runtime_limit, deadline_) <= std::min(other.offer_->runtime_limit, other.deadline_) &&
         gang_.total.fits_in(other.gang_.total) && largest_.fits_in(other.largest_) &&
         spokesman().priority >= other.spokesman().priority && spokesman().created <= other.spokesman().created &&
         other.spokesman().required_node.empty() && is_untouched(*offer_) && is_untouched(*other.offer_) &&
         gang_.entry.charges.limits == other.gang_.entry.charges.limits;
}

bool WaitingGang::has_the_future_of(const WaitingGang& other, Draft& draft) const {
  const auto are_alike = [&](const Gang::Run& own, const Gang::Run& its) {
    const Ask& member = *own.front()->ask;
    const Ask& twin = *its.front()->ask;
    if (own.size() != its.size() || member.size() != twin.size() || member.required_node != twin.required_node)
      return false;
    const NodeFilter filter = draft.filter_for(member);
    return !filter.depends_on_allocations() && filter.kind() == draft.filter_for(twin).kind();
  };
  const ApplicationSpec& spec = *gang_.entry.spec;
  const ApplicationSpec& its_spec = *other.gang_.entry.spec;
  return maximums_ == other.maximums_ && is_untouched(*offer_) && is_untouched(*other.offer_) &&
         spec.topology == its_spec.topology && spec.preferred_topology == its_spec.preferred_topology &&
         std::ranges::equal(gang_.runs, other.gang_.runs, are_alike);
}

void WaitingGang::note_no_room_now() const {
  for (const Need& need : needs_) need.room->refused_now = true;
}

void WaitingGang::note_no_room_ever(Draft& draft, const FutureRoom& future_room) {
  for (const Need& need : needs_) need.room->refused_eventually = true;
  refusal_ = {future_room.lasting_changes().end(), peer_changes(draft)};
}

bool WaitingGang::still_has_no_room_ever(Draft& draft, const FutureRoom& future_room) {
  if (!refusal_) return false;
  bool may_help = false;
  const auto look_at = [&](NodeSlot node) {
    may_help = may_help || std::ranges::any_of(gang_.runs, [&](const Gang::Run& run) {
                 const Ask& member = *run.front()->ask;
                 const FutureNodeRoom::Lasting& lasting = future_room[node].lasting;
                 // A node that goes or gets other labels may take a domain out of a spread.
                 if (member.traits && !member.traits->constraints->spreads.empty()) return true;
                 return lasting.node && member.size().fits_in(lasting.room) && admits(draft.nodes()[node], member) &&
                        draft.filter_for(member).first_unmet(node).value_or(NodeRule::Affinity) > NodeRule::HostPort;
               });
  };
  visit_changed(future_room.lasting_changes(), refusal_->position, future_room.slots(), look_at);
  if (may_help || refusal_->peer_changes != peer_changes(draft)) refusal_.reset();
  return refusal_.has_value();
}

std::uint64_t WaitingGang::peer_changes(Draft& draft) const {
  std::uint64_t changes = 0;
  for (const Gang::Run& run : gang_.runs) {
    const Ask& member = *run.front()->ask;
    if (member.traits) changes += draft.filter_for(member).peer_changes();
  }
  return changes;
}

}  // namespace troupe
