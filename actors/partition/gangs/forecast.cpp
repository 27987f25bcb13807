#include "actors/partition/gangs/forecast.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace troupe {

std::vector<Berth> Forecast::ready_berths() const {
  std::vector<Berth> berths;
  for (const auto& [node, room] : draft_.nodes().slots()) {
    if (!node || !room.reservations.empty()) continue;
    const Resources ready = room.free + draft_.occupancy()[node->slot].leaving;
    berths.push_back({node->slot, ready, ready});
  }
  return berths;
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
  return Outlook{never, ready_berths(), budgets_, std::move(*packing)};
}

// One that is past its limit can be released only if it was backfilled. Any other may run for ever.
Time Forecast::end_of(const ApplicationEntry& application) const {
  const ApplicationOffer& offer = *application.offer;
  const bool is_known = application.id != gang_.entry.id && (offer.ends >= draft_.now() || offer.backfilled);
  return is_known && offer.allocations > 0 ? std::max(offer.ends, draft_.now()) : never;
}

std::optional<Outlook> Forecast::by_the_limits() {
  std::vector<Time> times{draft_.now()};
  for (const auto& [id, application] : draft_.directory().applications.by_id()) {
    if (end_of(application) == never) continue;
    ending_.push_back(&application);
    times.push_back(end_of(application));
    // It overruns only once its limit is past, and that changes the outlook.
    if (application.offer->ends >= draft_.now()) draft_.retry_at(later(application.offer->ends, Duration(1)));
  }
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());
  std::optional<Outlook> first;
  for (auto low = times.begin(), high = times.end(); low != high;) {
    const auto middle = low + (high - low) / 2;
    if (auto outlook = at(*middle, Packer::Preference::LaterRoom)) {
      first = std::move(outlook);
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return first;
}

std::optional<Outlook> Forecast::at(Time time, Packer::Preference preference) {
  Outlook outlook{time, ready_berths(), budgets_};
  absl::flat_hash_set<ApplicationId> ended;
  for (const ApplicationEntry* application : ending_) {
    if (end_of(*application) > time) continue;
    ended.insert(application->id);
    for (Budget& budget : outlook.budgets) {
      if (budget.applies_to(*application)) budget.give_back(application->offer->books.allocated);
    }
  }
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
