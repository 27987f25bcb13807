#include "actors/partition/gangs/forecast.hpp"

#include <algorithm>
#include <map>

namespace troupe {

Forecast::Forecast(Draft& draft, const WholeGang& gang) : draft_(draft), gang_(gang), budgets_(budgets_of(gang.entry)) {
  ready_.reserve(draft_.nodes().slots().size());
  for (const auto& [node, room] : draft_.nodes().slots()) {
    any_overfull_ |= node && room.free.any_negative();
    if (!node || !room.reservations.empty()) continue;
    Berth& berth = ready_.emplace_back(Berth{node->slot, room.free});
    berth.ready = berth.room += draft_.occupancy()[node->slot].leaving;
  }
}

std::optional<Outlook> Forecast::eventually() {
  const Resources with_own = gang_.total + gang_.entry.offer->books.allocated;
  const auto allows = [&](const Budget& budget) { return with_own.within(budget.max); };
  if (!std::all_of(budgets_.begin(), budgets_.end(), allows)) return std::nullopt;
  std::vector<Berth> berths;
  for (const auto& [node, room] : draft_.nodes().slots()) {
    if (!node) continue;
    const Occupancy::OfNode& occupants = draft_.occupancy()[node->slot];
    Berth berth{node->slot, room.free + occupants.leaving};
    if (room.reservations.empty()) berth.ready = berth.room;
    for (const AskPtr& tenant : occupants.tenants) {
      if (tenant->owner != gang_.entry.id) berth.room += tenant->size();
    }
    berths.push_back(std::move(berth));
  }
  auto packing = Packer(draft_.directory(), gang_).pack(std::move(berths), Packer::Preference::ReadyRoom);
  if (!packing) return std::nullopt;
  return Outlook{never, ready_, budgets_, std::move(*packing)};
}

// One that is past its limit can be released only if it was backfilled. Any other may run for ever.
Time Forecast::end_of(const ApplicationEntry& application) const {
  const ApplicationOffer& offer = *application.offer;
  const bool is_known = application.id != gang_.entry.id && (offer.ends >= draft_.now() || offer.backfilled);
  return is_known && offer.allocations > 0 ? std::max(offer.ends, draft_.now()) : never;
}

// The times at which applications end, from the first at which there is enough room in all.
std::vector<Time> Forecast::likely_times() const {
  std::map<Time, Resources> freed{{draft_.now(), sum_of(ready_, &Berth::ready)}};
  for (const ApplicationEntry* each : ending_) freed[end_of(*each)] += each->offer->books.allocated;
  std::vector<Time> times;
  Resources room;
  for (const auto& [time, more] : freed) {
    room += more;
    if (gang_.total.fits_in(room)) times.push_back(time);
  }
  return times;
}

std::optional<Outlook> Forecast::by_the_limits() {
  for (const auto& [id, application] : draft_.directory().applications.by_id()) {
    if (end_of(application) == never) continue;
    ending_.push_back(&application);
    // It overruns only once its limit is past, and that changes the outlook.
    if (application.offer->ends >= draft_.now()) draft_.retry_at(later(application.offer->ends, Duration(1)));
  }
  const std::vector<Time> times = likely_times();
  std::optional<Outlook> first;
  // A binary search, which begins with the likeliest.
  for (auto low = times.begin(), high = times.end(), next = low; low != high; next = low + (high - low) / 2) {
    if (auto outlook = at(*next, Packer::Preference::LaterRoom)) {
      first = std::move(outlook);
      high = next;
    } else {
      low = next + 1;
    }
  }
  return first;
}

// What a node holds beyond its capacity counts against the root's maximum, which then binds before the other nodes do.
Budget Forecast::cluster_without(const absl::flat_hash_set<ApplicationId>& ended) const {
  const QueueEntry& root = draft_.directory().queues.root();
  Budget cluster{.queue = &root, .max = draft_.nodes().capacity(), .headroom = draft_.nodes().capacity()};
  cluster.headroom.use_up(root.offer->books.allocated);
  for (const auto& [node, room] : draft_.nodes().slots()) {
    if (!node) continue;
    const Occupancy::OfNode& occupants = draft_.occupancy()[node->slot];
    cluster.give_back(occupants.leaving);
    for (const AskPtr& tenant : occupants.tenants) {
      if (ended.contains(tenant->owner)) cluster.give_back(tenant->size());
    }
  }
  return cluster;
}

std::optional<Outlook> Forecast::at(Time time, Packer::Preference preference) {
  Outlook outlook{time, ready_, budgets_};
  absl::flat_hash_set<ApplicationId> ended;
  for (const ApplicationEntry* application : ending_) {
    if (end_of(*application) > time) continue;
    ended.insert(application->id);
    for (Budget& budget : outlook.budgets) {
      if (budget.applies_to(*application)) budget.give_back(application->offer->books.allocated);
    }
  }
  if (any_overfull_) outlook.budgets.push_back(cluster_without(ended));
  if (!fits_all(gang_.total, outlook.budgets)) return std::nullopt;
  for (Berth& berth : outlook.berths) {
    for (const AskPtr& tenant : draft_.occupancy()[berth.node].tenants) {
      if (ended.contains(tenant->owner)) berth.room += tenant->size();
    }
  }
  auto packing = Packer(draft_.directory(), gang_).pack(outlook.berths, preference);
  if (!packing) return std::nullopt;
  outlook.packing = std::move(*packing);
  return outlook;
}

// Each is spared if the gang can do without it, those that have overrun the least first.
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
