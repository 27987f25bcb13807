#include "actors/planner/gangs/earliest_start.hpp"

namespace troupe {

Time RoomTimeline::earliest(Draft& draft, const FutureRoom& future_room, OutlookOf future_room_of) {
  MemberCounter counter = need_.room->counter(draft);
  if (peer_changes_ && *peer_changes_ != counter.filter().peer_changes()) {
    peer_changes_.reset();
    position_ = 0;
  }
  shares_.resize(future_room.slots());
  visit_changed(future_room.changes(), position_, future_room.slots(),
                [&](NodeSlot node) { count(node, future_room_of(node), counter); });
  if (counter.met_a_peer()) peer_changes_ = counter.filter().peer_changes();
  for (Domain* domain : changed_) {
    if (domain->earliest != never) earliest_.erase(earliest_.find(domain->earliest));
    domain->earliest = domain->members.first([&](std::int64_t members) { return members >= need_.members; });
    domain->has_changed = false;
    if (domain->earliest != never) earliest_.insert(domain->earliest);
  }
  changed_.clear();
  return earliest_.empty() ? never : *earliest_.begin();
}

void RoomTimeline::count(NodeSlot node, const FutureNodeRoom& future_room, MemberCounter& counter) {
  Share& share = shares_[node];
  if (share.domain != nullptr) {
    for (const auto& [time, members] : share.members) share.domain->members.remove(time, members);
    note_change(*share.domain);
    share = {};
  }
  if (future_room.reserved || !need_.room->kind().size.fits_in(future_room.room_at(never))) return;
  const std::string* value = counter.domain_of(node);
  if (value == nullptr) return;
  share.domain = &domains_[*value];
  note_change(*share.domain);
  std::int64_t so_far = 0;
  const auto add = [&](Time time, const Resources& room) {
    const std::int64_t more = counter.count(node, room) - so_far;
    if (more <= 0) return;
    so_far += more;
    share.members.emplace_back(time, more);
    share.domain->members.add(time, more);
  };
  add(at_once, future_room.ready);
  for (const auto& [time, room] : future_room.later) add(time, room);
}

void RoomTimeline::note_change(Domain& domain) {
  if (!std::exchange(domain.has_changed, true)) changed_.push_back(&domain);
}

Time QuotaTimeline::earliest(const Draft& draft, const FutureRoom& future_room, const SharedQuota& quota,
                             const Gang& gang) {
  const ApplicationIndex& applications = draft.model().applications;
  const auto count_other = [&](ApplicationId id) {
    if (id != gang.entry.id) count(id, draft, quota);
  };
  const ApplicationIndex::ByEnd& by_end = applications.by_end();
  if (applications.changes_with_an_end().read(position_, by_end.size() + counted_.size(), count_other)) {
    // These have reached their ends since the last call.
    for (auto next = by_end.lower_bound({counted_at_, {}}); next != by_end.end() && next->first <= draft.now(); ++next)
      count_other(next->second);
  } else {
    for (const auto& [id, counted] : std::exchange(counted_, {})) freed_.remove(counted.first, counted.second);
    for (const auto& [end, id] : by_end) count_other(id);
  }
  counted_at_ = draft.now();
  const auto applies = [&](ApplicationId id) {
    const ApplicationEntry* owner = applications.find(id);
    return owner != nullptr && id != gang.entry.id && quota.applies_to(*owner, draft.model().queues);
  };
  visit_changed(future_room.changes(), node_position_, future_room.slots(),
                [&](NodeSlot node) { count_early_ends(node, future_room[node], applies); });
  return freed_.first([&](const Resources& freed) {
    Resources headroom = quota.headroom;
    headroom.use_up(Resources() - freed);
    return gang.total.within(headroom);
  });
}

void QuotaTimeline::count(ApplicationId id, const Draft& draft, const SharedQuota& quota) {
  if (const auto known = counted_.extract(id)) freed_.remove(known.mapped().first, known.mapped().second);
  const ApplicationEntry* application = draft.model().applications.find(id);
  if (application == nullptr || !quota.applies_to(*application, draft.model().queues)) return;
  const Time end = known_end(draft.model().applications.end_of(id), draft.now());
  if (end == never) return;
  const Resources& allocated = application->offer->resources.allocated;
  counted_[id] = {end, allocated};
  freed_.add(end, allocated);
}

void QuotaTimeline::count_early_ends(NodeSlot node, const FutureNodeRoom& future_room,
                                     absl::FunctionRef<bool(ApplicationId)> applies) {
  if (const auto known = early_ends_.extract(node)) {
    for (const FutureNodeRoom::EarlyEnd& end : known.mapped()) bring_forward(end, -1);
  }
  for (const FutureNodeRoom::EarlyEnd& end : future_room.early_ends) {
    if (!applies(end.allocation->owner)) continue;
    early_ends_[node].push_back(end);
    bring_forward(end, 1);
  }
}

void QuotaTimeline::bring_forward(const FutureNodeRoom::EarlyEnd& end, int sign) {
  Resources size;
  size.add(end.allocation->charge(), sign);
  freed_.add(end.time, size);
  if (end.end_of_application != never) freed_.remove(end.end_of_application, size);
}

}  // namespace troupe
