// How a VictimChooser frees devices. No count says which holders must go, so it asks the filter about sets of them.
#include <algorithm>

#include "actors/planner/model/devices/device_filter.hpp"
#include "actors/planner/preemption/victim_chooser.hpp"

namespace troupe {
namespace {

using Suffices = absl::FunctionRef<bool(std::span<const Victim>)>;

// A set from which no victim can be spared, and that prefers the earlier ones. Empty if not even all suffice.
std::vector<Victim> fewest_among(std::span<const Victim> holders, Suffices suffices) {
  std::size_t count = std::min<std::size_t>(1, holders.size());
  while (!suffices(holders.first(count))) {
    if (count == holders.size()) return {};
    count = std::min(2 * count, holders.size());
  }
  std::vector<Victim> needed(holders.begin(), holders.begin() + static_cast<std::ptrdiff_t>(count));
  for (auto index = std::ssize(needed); index-- > 0;) {
    std::vector<Victim> rest = needed;
    rest.erase(rest.begin() + index);
    if (suffices(rest)) needed = std::move(rest);
  }
  for (std::size_t index = 0; needed.size() > 1 && index < holders.size(); ++index) {
    if (holders[index].reluctance() <= needed.back().reluctance() && suffices(holders.subspan(index, 1)))
      return {holders[index]};
  }
  return needed;
}

}  // namespace

// Those that may be evicted, in the order in which they are to be taken.
std::vector<Victim> VictimChooser::device_holders(NodeSlot node, const NodeFilter& filter, const Resources& lack) {
  const std::vector<AskId> gone = gone_from(node);
  Candidates candidates;
  for (const IndexedAllocation* holder : filter.devices()->holders_in_the_way(node, {true, gone})) {
    if (holder->node != node && !draft_.model().allocations.all_fresh()) continue;
    for (Evictable& each : draft_.evictable_on(holder->node)) {
      if (each.ask->id == holder->ask) candidates.push_back(&each);
    }
  }
  std::ranges::sort(candidates, [](const Evictable* left, const Evictable* right) {
    return is_better_victim(*left->ask, *right->ask);
  });
  policy_.sort(candidates);
  std::vector<Victim> holders;
  for (Evictable* candidate : candidates) {
    if (auto victim = appraise(*candidate, lack, [](const Victim&) { return true; }))
      holders.push_back(std::move(*victim));
  }
  std::ranges::stable_sort(holders, {}, &Victim::reluctance);
  return holders;
}

bool VictimChooser::free_devices(NodeSlot node, const NodeFilter& filter) {
  const Resources lack = most_count_of(filter.devices()->needs());
  const std::vector<AskId> gone = gone_from(node);
  const auto suffices = [&](std::span<const Victim> victims) {
    std::vector<AskId> all = gone;
    for (const Victim& victim : victims)
      victim.visit_allocations([&](const Evictable* each) { all.push_back(each->ask->id); });
    return !filter.devices()->first_unmet(node, {true, all});
  };
  // A holder may be forbidden once others of its queue have gone. Then the set is sought again without it.
  const auto is_refused = [&](const Victim& planned) {
    if (planned.gang != nullptr && planned.gang->is_gone()) return false;
    const std::optional<Victim> victim = appraise(*planned.allocation, lack, [](const Victim&) { return true; });
    if (victim) add(*victim);
    return !victim;
  };
  const std::size_t earlier = chosen_.victims.size();
  for (std::vector<Victim> holders = device_holders(node, filter, lack);;) {
    const std::vector<Victim> needed = fewest_among(holders, suffices);
    if (needed.empty()) return false;
    Trial trial(draft_);
    const auto refused = std::ranges::find_if(needed, is_refused);
    if (refused == needed.end()) {
      trial.keep();
      return true;
    }
    chosen_.victims.resize(earlier);
    std::erase_if(holders, [&](const Victim& each) { return each.allocation == refused->allocation; });
  }
}

}  // namespace troupe
