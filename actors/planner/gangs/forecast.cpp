#include "actors/planner/gangs/forecast.hpp"

#include <algorithm>
#include <iterator>

#include "actors/planner/gangs/overrunners.hpp"

namespace troupe {
namespace {

// Packing anew visits every node. Each node that changes pays for this many of those visits.
constexpr std::size_t visits_earned_by_a_change = 16;

}  // namespace

bool Pacer::is_due(Draft& draft) {
  constexpr Duration pause = std::chrono::seconds(2);
  if (draft.nodes().size() > small_cluster && !draft.has_come(next_)) return false;
  next_ = draft.now() + pause;
  return true;
}

Forecast::Forecast(std::shared_ptr<const WaitingGang> waiting, const FutureRoom& future_room, bool backfill)
    : waiting_(std::move(waiting)), future_room_(future_room), backfill_(backfill) {
  if (!backfill_) return;
  for (const WaitingGang::Need& need : waiting_->needs()) room_timelines_.emplace_back(need);
}

bool Forecast::update(const ApplicationEntry& served, Draft& draft) {
  const Trial future(draft);
  draft.suppose_devices_free();
  quotas_ = shared_quotas_of(served, draft.model());
  const Time earliest_before = std::exchange(earliest_, backfill_ ? earliest_start(draft) : never);
  if (!packing_ || !amend(earliest_before, draft) || !is_still_on_its_flavors(draft)) start_anew(draft);
  const FlavorIndex& flavors = draft.model().flavors;
  if (packing_) charge_ = flavors.empty() ? gang().total : charge_of(packing_->packing(), flavors);
  if (horizon_ != never)
    visit_maximums(
        [this](SharedQuota& quota, QuotaTimeline& timeline) { quota.give_back(timeline.freed_by(horizon_)); });
  return packing_.has_value();
}

void Forecast::visit_maximums(absl::FunctionRef<void(SharedQuota&, QuotaTimeline&)> visit) {
  std::size_t next = 0;
  for (SharedQuota& quota : quotas_) {
    if (quota.max.empty()) continue;
    if (next == quota_timelines_.size()) quota_timelines_.emplace_back();
    visit(quota, quota_timelines_[next++]);
  }
}

Time Forecast::earliest_start(Draft& draft) {
  // The forecast changes just after the next end, when that application starts to overrun.
  const ApplicationIndex::ByEnd& by_end = draft.model().applications.by_end();
  if (const auto next = by_end.lower_bound({draft.now(), {}}); next != by_end.end())
    draft.retry_at(later(next->first, Duration(1)));
  draft.retry_at(future_room_.next_outdated());
  Time earliest = at_once;
  for (RoomTimeline& timeline : room_timelines_) {
    const auto of_node = [&](NodeSlot node) -> const FutureNodeRoom& { return future_room_of(node, draft); };
    earliest = std::max(earliest, timeline.earliest(draft, future_room_, of_node));
  }
  visit_maximums([&](const SharedQuota& quota, QuotaTimeline& timeline) {
    earliest = std::max(earliest, timeline.earliest(draft, future_room_, quota, gang()));
  });
  return earliest;
}

// Returns false if the gang must be packed anew.
bool Forecast::amend(Time earliest_before, Draft& draft) {
  std::vector<NodeSlot> changed;
  if (!future_room_.changes().read(position_, future_room_.slots(), [&](NodeSlot node) { changed.push_back(node); }))
    return false;
  if (earliest_ != earliest_before) {
    if (horizon_ != earliest_before || horizon_ == never || earliest_ == never) return false;
    future_room_.add_nodes_that_grow_between(std::min(horizon_, earliest_), std::max(horizon_, earliest_), changed);
    horizon_ = earliest_;
  }
  amended_ += changed.size();
  if (const std::uint64_t peers = waiting_->peer_changes(draft); std::exchange(peer_changes_, peers) != peers) {
    ++amended_;
    std::ranges::copy(packing_->nodes(), std::back_inserter(changed));
  }
  std::ranges::sort(changed);
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  return !should_start_anew(draft) &&
         packing_->amend(draft, changed, [&](NodeSlot node) { return space_at(horizon_, node, draft); });
}

// Only packing anew finds a better domain, or an earlier time for unequal members. It waits until enough has changed to
// pay for it. A gang whose members cannot move gets it sooner, as their nodes may have ceased to suit them.
bool Forecast::should_start_anew(Draft& draft) {
  if (amended_ == 0) return false;
  if (future_room_.slots() <= small_cluster || (has_affinity_or_spread(gang()) && packing_anew_.is_due(draft)))
    return true;
  const bool may_do_better =
      gang().runs.size() > 1 || !gang().entry.spec->topology.empty() || horizon_ != earliest_ || peer_changes_ != 0;
  return may_do_better && amended_ * visits_earned_by_a_change >= visited_;
}

void Forecast::start_anew(Draft& draft) {
  position_ = future_room_.changes().end();
  peer_changes_ = waiting_->peer_changes(draft);
  amended_ = visited_ = 0;
  is_held_ = false;
  packing_.reset();
  horizon_ = never;
  flavors_ = flavor_quota(draft, false);
  too_little_flavor_quota_.reset();
  if (earliest_ == never || !(pack_at(earliest_, draft) || pack_after(earliest_, draft))) pack_at(never, draft);
  if (packing_ || flavors_.limits_nothing()) return;
  too_little_flavor_quota_ = std::exchange(flavors_, flavor_quota(draft, true)).left();
  pack_at(never, draft);
}

// Now, or once all other work has ended.
FlavorQuota Forecast::flavor_quota(const Draft& draft, bool eventually) const {
  FlavorQuota flavors(draft.model().flavors);
  for (const SharedQuota& quota : quotas_) flavors.limit_to(eventually ? quota.max : quota.headroom);
  if (!eventually) return flavors;
  const ApplicationOffer& own = *gang().entry.offer;
  const GangOffer* life = own.gang.with_members();
  flavors.take(
      (own.resources.allocated - own.resources.leaving - (life != nullptr ? life->credit : Resources())).positive());
  return flavors;
}

// An amendment moves members whatever their nodes' flavors.
bool Forecast::is_still_on_its_flavors(const Draft& draft) const {
  if (flavors_.limits_nothing()) return true;
  const FlavorQuota now = flavor_quota(draft, false);
  if (too_little_flavor_quota_ && !now.left().within(*too_little_flavor_quota_)) return false;
  return charge_of(packing_->packing(), draft.model().flavors)
      .within((too_little_flavor_quota_ ? flavors_ : now).left());
}

// A binary search over the later times at which allocations end.
bool Forecast::pack_after(Time earliest, Draft& draft) {
  const std::vector<Time> times = future_room_.ends_after(std::max(earliest, draft.now()));
  for (auto low = times.begin(), high = times.end(), next = low; low != high; next = low + (high - low) / 2) {
    if (pack_at(*next, draft)) {
      high = next;
    } else {
      low = next + 1;
    }
  }
  return packing_.has_value();
}

// Changes nothing if the gang does not fit then.
bool Forecast::pack_at(Time time, Draft& draft) {
  const auto preference = time == never ? Packer::Preference::ReadyRoom : Packer::Preference::LaterRoom;
  visited_ += future_room_.slots();
  const std::optional<Packing> packing = Packer(draft, gang(), flavors_).pack(spaces_at(time, draft), preference);
  if (!packing) return false;
  horizon_ = time;
  packing_.emplace(draft, gang(), *packing, preference, [&](NodeSlot node) { return space_at(time, node, draft); });
  return true;
}

// The gang's own allocations stay. The result is valid until the next call.
const FutureNodeRoom& Forecast::future_room_of(NodeSlot node, const Draft& draft) {
  const ApplicationEntry& own = gang().entry;
  if (own.offer->resources.allocated.empty() || !future_room_[node].lasting.node) return future_room_[node];
  const std::vector<AskPtr>& may_end = draft.model().allocations[node].may_end;
  if (std::ranges::find(may_end, own.id, &Ask::owner) == may_end.end()) return future_room_[node];
  return without_own_ = FutureNodeRoom::of(node, draft.model(), draft.now(), own.id);
}

// A reserved node's room is not ready, and comes at no known time.
std::optional<NodeSpace> Forecast::space_at(Time time, NodeSlot node, const Draft& draft) {
  const FutureNodeRoom& future_room = future_room_of(node, draft);
  if (!future_room.lasting.node || (future_room.reserved && time != never)) return std::nullopt;
  if (future_room.reserved) return NodeSpace{node, future_room.lasting.room};
  return NodeSpace{node, time == never ? future_room.lasting.room : future_room.room_at(time), future_room.ready};
}

std::vector<NodeSpace> Forecast::spaces_at(Time time, const Draft& draft) {
  std::vector<NodeSpace> spaces;
  spaces.reserve(future_room_.slots());
  for (NodeSlot node = 0; node < future_room_.slots(); ++node) {
    if (std::optional<NodeSpace> space = space_at(time, node, draft)) spaces.push_back(std::move(*space));
  }
  return spaces;
}

void Forecast::hold(HeldRoom& held) {
  const auto spare_in = [&](const NodeSpace& left) { return horizon_ == never ? left.ready : left.room; };
  const std::vector<NodeSlot> touched = packing_->take_touched();
  if (!std::exchange(is_held_, true) || held.holder() != gang().entry.id) {
    HeldRoom::Spares spares;
    for (const NodeSlot node : packing_->nodes()) spares[node] = spare_in(*packing_->left_on(node));
    held.replace(std::move(spares), gang().entry.id);
    return;
  }
  for (const NodeSlot node : touched) {
    if (const NodeSpace* left = packing_->left_on(node)) {
      held.hold(node, spare_in(*left));
    } else {
      held.release(node);
    }
  }
}

std::vector<ApplicationId> Forecast::overrunners_in_the_way(Draft& draft) {
  std::vector<const ApplicationEntry*> overdue = overdue_borrowers(draft, gang().entry);
  if (overdue.empty() || !overrunners_.is_due(draft)) return {};
  const Trial future(draft);
  draft.suppose_devices_free();
  return needed_among(overdue, gang(), spaces_at(horizon_, draft), quotas_, flavors_, draft);
}

}  // namespace troupe
