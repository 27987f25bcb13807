#include "actors/planner/gangs/forecast.hpp"

#include <algorithm>
#include <map>

namespace troupe {

Forecast::Forecast(Draft& draft, const Gang& gang)
    : draft_(draft), gang_(gang), quotas_(shared_quotas_of(gang.entry, draft.model())) {
  ready_.reserve(draft_.nodes().slots().size());
  for (const auto& [node, room] : draft_.nodes().slots()) {
    any_overfull_ |= node && room.free.any_negative();
    if (!node || !room.reservations.empty()) continue;
    NodeSpace& space = ready_.emplace_back(NodeSpace{node->slot, room.free});
    space.ready = space.room += draft_.model().allocations[node->slot].leaving;
  }
}

std::optional<FutureRoom> Forecast::eventually() {
  const Resources with_own =
      gang_quota(*gang_.entry.offer) + gang_.entry.offer->resources.allocated - gang_.entry.offer->resources.preempting;
  const auto allows = [&](const SharedQuota& quota) { return with_own.within(quota.max); };
  if (!std::all_of(quotas_.begin(), quotas_.end(), allows)) return std::nullopt;
  std::vector<NodeSpace> spaces;
  for (const auto& [node, room] : draft_.nodes().slots()) {
    if (!node) continue;
    const AllocationLists::OfNode& list = draft_.model().allocations[node->slot];
    NodeSpace space{node->slot, room.free + list.leaving};
    if (room.reservations.empty()) space.ready = space.room;
    for (const AskPtr& allocation : list.may_end) {
      if (allocation->owner != gang_.entry.id) space.room += allocation->size();
    }
    spaces.push_back(std::move(space));
  }
  auto packing = Packer(draft_, gang_).pack(std::move(spaces), Packer::Preference::ReadyRoom);
  if (!packing) return std::nullopt;
  return FutureRoom{never, ready_, quotas_, std::move(*packing)};
}

// When the application will have ended. One that has overrun can be released now if it was backfilled; otherwise its
// end is unknown.
Time Forecast::end_of(const ApplicationEntry& application) const {
  const ApplicationOffer& offer = *application.offer;
  const bool is_known = application.id != gang_.entry.id && (offer.ends >= draft_.now() || offer.backfilled);
  return is_known && offer.allocations > 0 ? std::max(offer.ends, draft_.now()) : never;
}

// The times at which applications end, from the first at which the cluster's total room is enough for the gang.
std::vector<Time> Forecast::likely_times() const {
  std::map<Time, Resources> freed{{draft_.now(), sum_of(ready_, &NodeSpace::ready)}};
  for (const ApplicationEntry* each : ending_) freed[end_of(*each)] += each->offer->resources.allocated;
  std::vector<Time> times;
  Resources room;
  for (const auto& [time, more] : freed) {
    room += more;
    if (gang_.total.fits_in(room)) times.push_back(time);
  }
  return times;
}

std::optional<FutureRoom> Forecast::by_the_limits() {
  for (const auto& [id, application] : draft_.model().applications.by_id()) {
    if (end_of(application) == never) continue;
    ending_.push_back(&application);
    // The forecast changes just after this end, when the application starts to overrun.
    if (application.offer->ends >= draft_.now()) draft_.retry_at(later(application.offer->ends, Duration(1)));
  }
  const std::vector<Time> times = likely_times();
  std::optional<FutureRoom> first;
  // A binary search that tries the earliest time first, as that usually works.
  for (auto low = times.begin(), high = times.end(), next = low; low != high; next = low + (high - low) / 2) {
    if (auto future = at(*next, Packer::Preference::LaterRoom)) {
      first = std::move(future);
      high = next;
    } else {
      low = next + 1;
    }
  }
  return first;
}

// The root's quota once `ended` have ended. An overcommitted node uses up root quota, so the gang may lack that even
// though other nodes have room.
SharedQuota Forecast::cluster_without(const absl::flat_hash_set<ApplicationId>& ended) const {
  const QueueEntry& root = draft_.model().queues.root();
  SharedQuota cluster{.queue = root.id, .max = draft_.nodes().capacity(), .headroom = draft_.nodes().capacity()};
  cluster.headroom.use_up(root.offer->resources.allocated - root.offer->resources.off_nodes);
  for (const auto& [node, room] : draft_.nodes().slots()) {
    if (!node) continue;
    const AllocationLists::OfNode& list = draft_.model().allocations[node->slot];
    cluster.give_back(list.leaving);
    for (const AskPtr& allocation : list.may_end) {
      if (ended.contains(allocation->owner)) cluster.give_back(allocation->size());
    }
  }
  return cluster;
}

std::optional<FutureRoom> Forecast::at(Time time, Packer::Preference preference) {
  FutureRoom future{time, ready_, quotas_};
  absl::flat_hash_set<ApplicationId> ended;
  for (const ApplicationEntry* application : ending_) {
    if (end_of(*application) > time) continue;
    ended.insert(application->id);
    for (SharedQuota& quota : future.quotas) {
      if (quota.applies_to(*application, draft_.model().queues))
        quota.give_back(application->offer->resources.allocated);
    }
  }
  if (any_overfull_) future.quotas.push_back(cluster_without(ended));
  if (!fits_all(gang_.total, future.quotas)) return std::nullopt;
  for (NodeSpace& space : future.spaces) {
    for (const AskPtr& allocation : draft_.model().allocations[space.node].may_end) {
      if (ended.contains(allocation->owner)) space.room += allocation->size();
    }
  }
  auto packing = Packer(draft_, gang_).pack(future.spaces, preference);
  if (!packing) return std::nullopt;
  future.packing = std::move(*packing);
  return future;
}

// Spares each application that the gang can do without, starting with the one that has overrun least.
std::vector<const ApplicationEntry*> Forecast::overrunners_in_the_way() {
  const Time now = draft_.now();
  std::erase_if(ending_, [&](const ApplicationEntry* each) { return end_of(*each) > now; });
  std::vector<const ApplicationEntry*> overdue;
  std::copy_if(ending_.begin(), ending_.end(), std::back_inserter(overdue),
               [&](const ApplicationEntry* each) { return each->offer->ends < now && !each->offer->overran; });
  std::sort(overdue.begin(), overdue.end(), [](const ApplicationEntry* left, const ApplicationEntry* right) {
    return std::pair(left->offer->ends, left->id) > std::pair(right->offer->ends, right->id);
  });
  std::vector<const ApplicationEntry*> needed;
  for (const ApplicationEntry* each : overdue) {
    std::erase(ending_, each);
    if (at(now, Packer::Preference::ReadyRoom)) continue;
    ending_.push_back(each);
    needed.push_back(each);
  }
  return needed;
}

}  // namespace troupe
