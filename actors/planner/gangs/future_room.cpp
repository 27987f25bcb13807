#include "actors/planner/gangs/future_room.hpp"

#include <algorithm>

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

namespace troupe {
namespace {

std::size_t lasting_devices_of(const NodeRoom& room) {
  std::size_t hash = 0;
  for (const NodePool& pool : room.devices ? std::span(room.devices->pools) : std::span<const NodePool>())
    hash = absl::HashOf(hash, &pool.pool(), std::ranges::count(each_of(pool.holds), true, &DeviceHold::pinned));
  return hash;
}

}  // namespace

Time known_end(const ApplicationIndex::End& end, Time now) {
  if (end.time < now && !end.backfilled) return never;
  return end.time <= now ? at_once : end.time;
}

FutureNodeRoom FutureNodeRoom::of(NodeSlot slot, const ClusterModel& model, Time now, ApplicationId except) {
  const auto& [node, room] = model.nodes[slot];
  if (!node) return {};
  const AllocationLists::OfNode& list = model.allocations[slot];
  FutureNodeRoom future_room{
      .lasting = {node, room.traits, room.drained, model.constraints.places_taken_on(slot), lasting_devices_of(room)},
      .reserved = !room.reservations.empty(),
      .ready = room.free + room.leaving};
  future_room.lasting.room = future_room.ready;
  absl::InlinedVector<std::pair<Time, const Ask*>, 16> ends;
  for (const AskPtr& allocation : list.may_end) {
    if (allocation->owner == except) continue;
    future_room.lasting.room += allocation->size();
    const ApplicationIndex::End limit = model.applications.end_of(allocation->owner);
    const Time end = known_end(limit, now);
    // Once its deadline has passed, it is up to the node, and nobody knows how long that takes.
    if (const Time deadline = list.deadline_of(*allocation); deadline > now && deadline < end) {
      ends.emplace_back(deadline, allocation.get());
      future_room.early_ends.push_back({allocation, deadline, end});
      future_room.outdated = std::min(future_room.outdated, deadline);
      continue;
    }
    if (end == never) continue;
    ends.emplace_back(end, allocation.get());
    if (limit.time >= now)
      future_room.outdated = std::min(future_room.outdated, std::max(limit.time, now + Duration(1)));
  }
  std::ranges::sort(ends, {}, [](const auto& each) { return each.first; });
  future_room.later.reserve(ends.size());
  for (const auto& [end, allocation] : ends) {
    if (future_room.later.empty() || future_room.later.back().first != end)
      future_room.later.emplace_back(end,
                                     future_room.later.empty() ? future_room.ready : future_room.later.back().second);
    future_room.later.back().second += allocation->size();
  }
  return future_room;
}

const Resources& FutureNodeRoom::room_at(Time time) const {
  const auto after = std::ranges::upper_bound(later, time, {}, [](const auto& each) { return each.first; });
  return after == later.begin() ? ready : std::prev(after)->second;
}

void FutureRoom::add_nodes_that_grow_between(Time first, Time last, std::vector<NodeSlot>& nodes) const {
  for (auto end = ends_.lower_bound({first + Duration(1), 0}); end != ends_.end() && end->first <= last; ++end)
    nodes.push_back(end->second);
}

std::vector<Time> FutureRoom::ends_after(Time time) const {
  std::vector<Time> times;
  for (auto end = ends_.lower_bound({time + Duration(1), 0}); end != ends_.end(); ++end) {
    if (times.empty() || times.back() != end->first) times.push_back(end->first);
  }
  return times;
}

void FutureRoom::refresh(const ClusterModel& model, Time now) {
  nodes_.resize(model.nodes.slot_count());
  if (std::exchange(moved_ends_, model.applications.moved_ends()) != moved_ends_) position_ = 0;
  std::vector<NodeSlot> changed;
  visit_changed(model.nodes.changes(), position_, nodes_.size(), [&](NodeSlot slot) { changed.push_back(slot); });
  for (const auto& [time, slot] : outdated_) {
    if (time > now) break;
    changed.push_back(slot);
  }
  std::ranges::sort(changed);
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  for (const NodeSlot slot : changed) refresh(slot, model, now);
}

void FutureRoom::refresh(NodeSlot slot, const ClusterModel& model, Time now) {
  FutureNodeRoom& known = nodes_[slot];
  FutureNodeRoom fresh = FutureNodeRoom::of(slot, model, now);
  if (fresh == known) return;
  changes_.add(slot);
  if (fresh.lasting != known.lasting) lasting_changes_.add(slot);
  if (fresh.outdated != known.outdated) {
    outdated_.erase({known.outdated, slot});
    if (fresh.outdated != never) outdated_.emplace(fresh.outdated, slot);
  }
  // Both lists are in order.
  auto gone = known.later.begin();
  for (const auto& [time, room] : fresh.later) {
    for (; gone != known.later.end() && gone->first < time; ++gone) ends_.erase({gone->first, slot});
    if (gone != known.later.end() && gone->first == time) {
      ++gone;
    } else {
      ends_.emplace(time, slot);
    }
  }
  for (; gone != known.later.end(); ++gone) ends_.erase({gone->first, slot});
  known = std::move(fresh);
}

}  // namespace troupe
