#include "actors/planner/gangs/packer.hpp"

#include <algorithm>
#include <map>

#include <absl/container/btree_set.h>

namespace troupe {
namespace {

// Members that share a node may lack a type of which there is enough for one, and the victims may borrow only that
// type. Returns the total size of the fewest members that lack each such type, the least first.
std::vector<Resources> totals_with_new_lack(const Resources& size, std::int64_t members, const Resources& room) {
  absl::btree_set<int> counts;
  for (const auto& each : size) {
    if (each.amount() <= 0 || room[each.type()] < each.amount()) continue;
    if (const auto count = room[each.type()] / each.amount() + 1; count <= members)
      counts.insert(static_cast<int>(count));
  }
  std::vector<Resources> totals;
  totals.reserve(counts.size());
  for (const int count : counts) totals.emplace_back().add(size, count);
  return totals;
}

}  // namespace

struct Packer::Attempt {
  bool passes(NodeSlot node, const NodeFilter& filter) const {
    return chooser != nullptr ? chooser->passes(node, filter) : filter.passes(node);
  }

  std::vector<NodeSpace> spaces;
  Preference preference;
  VictimChooser* chooser = nullptr;
  FlavorQuota flavors;
  Packing packing;
  absl::flat_hash_map<NodeSlot, NodeSpace*> by_node;  // filled in when a running gang first becomes a victim
  absl::btree_set<NodeSpace*> freed;                  // the other spaces that the latest such gang has left
};

std::optional<Packing> Packer::pack(std::vector<NodeSpace> spaces, Preference preference) {
  for (std::vector<NodeSpace>& domain : by_domain(std::move(spaces), preference)) {
    if (eviction_ == nullptr && !has_total(domain)) continue;
    std::vector<Members> runs(gang_.runs.begin(), gang_.runs.end());
    const bool tries_again = gang_.runs.size() > 1;
    if (auto packing = attempt(tries_again ? domain : std::exchange(domain, {}), preference, runs)) return packing;
    if (auto packing = tries_again ? attempt_again(domain, preference, runs) : std::nullopt) return packing;
  }
  return std::nullopt;
}

// By best fit. If the members differ in their rules, one may have taken the only node that another can use, so those
// that were left over go first in the next attempts.
std::optional<Packing> Packer::attempt_again(const std::vector<NodeSpace>& spaces, Preference failed,
                                             std::vector<Members>& runs) {
  constexpr int max_reorderings = 3;
  const auto rules_of = [](const Gang::Run& run) {
    return run.front()->ask->traits ? run.front()->ask->traits->constraints.get() : nullptr;
  };
  const bool rules_differ = std::ranges::any_of(
      gang_.runs, [&](const Gang::Run& run) { return rules_of(run) != rules_of(gang_.runs.front()); });
  std::optional<Packing> packing;
  if (failed != Preference::BestFit) {
    runs.assign(gang_.runs.begin(), gang_.runs.end());
    packing = attempt(spaces, Preference::BestFit, runs);
  }
  for (int count = 0; !packing && rules_differ && count < max_reorderings; ++count) {
    packing = attempt(spaces, Preference::BestFit, runs);
  }
  return packing;
}

bool Packer::has_total(const std::vector<NodeSpace>& spaces) const {
  return gang_.total.fits_in(sum_of(spaces, &NodeSpace::room));
}

std::vector<std::vector<NodeSpace>> Packer::by_domain(std::vector<NodeSpace> spaces, Preference preference) const {
  std::vector<std::vector<NodeSpace>> domains;
  const std::string& key = gang_.entry.spec->topology;
  if (key.empty()) {
    domains.push_back(std::move(spaces));
    return domains;
  }
  std::map<std::string_view, std::vector<NodeSpace>> by_value;
  for (NodeSpace& space : spaces) {
    const auto& [node, room] = draft_.nodes()[space.node];
    if (const std::string* value = topology_value(*node, room.traits, key))
      by_value[*value].push_back(std::move(space));
  }
  std::vector<std::pair<double, std::string_view>> order;
  order.reserve(by_value.size());
  for (const auto& [value, members] : by_value) {
    order.emplace_back(preference == Preference::ReadyRoom ? lack_in(sum_of(members, &NodeSpace::ready), gang_.total)
                                                           : slack_in(sum_of(members, &NodeSpace::room), gang_.total),
                       value);
  }
  std::sort(order.begin(), order.end());
  for (const auto& [cost, value] : order) domains.push_back(std::move(by_value[value]));
  return domains;
}

// If it fails, it moves the runs that were left over to the front of `runs`.
std::optional<Packing> Packer::attempt(std::vector<NodeSpace> spaces, Preference preference,
                                       std::vector<Members>& runs) {
  const Trial trial(draft_);
  std::optional<VictimChooser> chooser;
  if (eviction_ != nullptr) chooser.emplace(draft_, eviction_->policy).resume(eviction_->gone);
  Attempt attempt{std::move(spaces), preference, chooser ? &*chooser : nullptr, flavors_};
  std::vector<Members> rest = runs;
  // Repeats while members get placed: each may be the peer that another lacked, or may even out a spread.
  for (bool goes_on = true; goes_on;) {
    const std::size_t before = attempt.packing.size();
    for (Members& run : rest) {
      if (!run.empty()) place_run(attempt, run);
    }
    const auto left_over = std::ranges::find_if(rest, [](const Members& run) { return !run.empty(); });
    if (left_over == rest.end()) {
      if (chooser && !eviction_->complete(*chooser)) return std::nullopt;
      if (chooser) victims_ = chooser->take();
      return std::move(attempt.packing);
    }
    goes_on = attempt.packing.size() > before && left_over->front()->ask->traits;
  }
  std::vector<Members> reordered;
  for (const bool placed : {false, true}) {
    for (std::size_t index = 0; index < runs.size(); ++index) {
      if (rest[index].empty() == placed) reordered.push_back(runs[index]);
    }
  }
  runs = std::move(reordered);
  return std::nullopt;
}

// Puts the first of `rest` there.
void Packer::put_member(Attempt& attempt, const Members& rest, NodeSpace& space, const NodeFilter& filter) {
  const Ask& ask = *rest.front()->ask;
  space.room -= ask.size();
  space.ready -= ask.size();
  attempt.flavors.take(ask, space.node, draft_);
  attempt.packing.emplace_back(rest.front(), space.node);
  if (attempt.chooser != nullptr) {
    attempt.chooser->spare_peers(space.node, filter);
    attempt.chooser->suppose_placed(ask, space.node);
  } else {
    draft_.suppose_placed(ask, space.node);
  }
}

// Places members of one run, and drops them from the front of `rest`.
void Packer::place_run(Attempt& attempt, Members& rest) {
  const Ask& first = *rest.front()->ask;
  const Resources& size = first.size();
  std::vector<std::pair<double, NodeSpace*>> heap;
  heap.reserve(attempt.spaces.size());
  const auto later = [&](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first > right.first;
    return draft_.nodes()[left.second->node].node->name > draft_.nodes()[right.second->node].node->name;
  };
  const auto offer = [&](NodeSpace& space) {
    if (!size.fits_in(space.room)) return;
    heap.emplace_back(cost_of(space, size, attempt.preference), &space);
    std::push_heap(heap.begin(), heap.end(), later);
  };
  for (NodeSpace& space : attempt.spaces) {
    if (size.fits_in(space.room) && admits(first, space.node))
      heap.emplace_back(cost_of(space, size, attempt.preference), &space);
  }
  std::make_heap(heap.begin(), heap.end(), later);
  for (std::size_t stuck = 0; !rest.empty(); rest = rest.subspan(1)) {
    const Ask& ask = *rest.front()->ask;
    NodeFilter filter = attempt.flavors.filter_for(ask, draft_);
    if (devices_free_) filter = filter.with_devices_free();
    NodeSpace* chosen = nullptr;
    for (; chosen == nullptr && !heap.empty(); heap.pop_back()) {
      std::pop_heap(heap.begin(), heap.end(), later);
      if (attempt.passes(heap.back().second->node, filter)) chosen = heap.back().second;
    }
    if (chosen == nullptr && attempt.chooser != nullptr) {
      chosen = clear_a_space(attempt, rest, filter, stuck);
      for (NodeSpace* freed : std::exchange(attempt.freed, {})) offer(*freed);
    }
    if (chosen == nullptr) {
      filter.await();
      return;
    }
    put_member(attempt, rest, *chosen, filter);
    offer(*chosen);
  }
}

// The first space, from `next` on, that victims can clear for the first of `rest`. Null if there is none.
NodeSpace* Packer::clear_a_space(Attempt& attempt, const Members& rest, const NodeFilter& filter, std::size_t& next) {
  const Ask& ask = *rest.front()->ask;
  const bool may_share =
      eviction_->clearing == Clearing::FirstForSeveral && !filter.with_devices_free().depends_on_allocations();
  const std::int64_t members = may_share ? std::ssize(rest) : 1;
  for (; next < attempt.spaces.size(); ++next) {
    NodeSpace& space = attempt.spaces[next];
    const auto clears = [&](const Resources& size) { return make_room(attempt, size, filter, space); };
    if (!admits(ask, space.node) || (eviction_->clearing == Clearing::Never && !ask.size().fits_in(space.room)))
      continue;
    if (std::ranges::none_of(totals_with_new_lack(ask.size(), members, space.room), clears) && !clears(ask.size()))
      continue;
    absl::erase_if(attempt.freed, [&](const NodeSpace* freed) { return !admits(ask, freed->node); });
    return &space;
  }
  return nullptr;
}

// Adds victims' room to the spaces until `size` fits. If it cannot, it changes nothing and returns false.
bool Packer::make_room(Attempt& attempt, const Resources& size, const NodeFilter& filter, NodeSpace& space) {
  const std::vector<Victim>& victims = attempt.chooser->chosen().victims;
  const std::size_t earlier = victims.size();
  if (!attempt.chooser->clear(space.node, size, space.room, filter)) return false;
  for (const Victim& victim : std::span(victims).subspan(earlier)) {
    if (victim.whole && attempt.by_node.empty()) {
      for (NodeSpace& each : attempt.spaces) attempt.by_node[each.node] = &each;
    }
    victim.visit_allocations([&](const Evictable* gone) {
      if (gone->node == space.node) {
        space.room += gone->ask->size();
      } else if (const auto other = attempt.by_node.find(gone->node); other != attempt.by_node.end()) {
        other->second->room += gone->ask->size();
        attempt.freed.insert(other->second);
      }
    });
  }
  return true;
}

bool Packer::admits(const Ask& ask, NodeSlot node) const { return troupe::admits(draft_.nodes()[node], ask); }

double Packer::cost_of(const NodeSpace& space, const Resources& size, Preference preference) const {
  switch (preference) {
    case Preference::NodeOrder:
      return draft_.nodes().scorer().score(draft_.nodes()[space.node].room.capacity, space.room);
    case Preference::ReadyRoom:
      return lack_in(space.ready, size);
    case Preference::LaterRoom:
      return -lack_in(space.ready, size);
    default:
      return slack_in(space.room, size);
  }
}

}  // namespace troupe
