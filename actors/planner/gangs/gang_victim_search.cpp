#include "actors/planner/gangs/gang_victim_search.hpp"

#include <algorithm>
#include <tuple>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/planner/gangs/member_kind.hpp"
#include "actors/planner/preemption/borrowing.hpp"
#include "actors/planner/preemption/coming_room.hpp"

namespace troupe {
namespace {

// With at most so many nodes, each gets a turn at being cleared first.
constexpr std::size_t few_spaces = 8;
// So many sizes of victims get a turn at being the one that ends their queue's borrowing.
constexpr std::size_t few_sizes = 8;
// Sparing a victim is tried by packing again. This bounds the nodes that all those packings visit.
constexpr std::size_t max_visits_to_spare = 1U << 16U;

// Forbids the victims that the chooser by itself only takes last. The packer would take them on one node although other
// nodes would do.
class SparingPolicy : public VictimPolicy {
 public:
  // With no budgets, it forbids only last resorts.
  SparingPolicy(const VictimPolicy& policy, const DisruptionBudgets* budgets) : policy_(policy), budgets_(budgets) {}

  Verdict judge(const Victim& victim, const Resources& lack, const VictimSet& earlier) const override {
    const Verdict verdict = policy_.judge(victim, lack, earlier);
    met_a_last_resort_ |= verdict == Verdict::LastResort;
    const bool permitted =
        verdict == Verdict::Permitted && (budgets_ == nullptr || breaches_of(victim, *budgets_) == 0);
    return permitted ? Verdict::Permitted : Verdict::Forbidden;
  }
  void sort(std::span<Evictable*> candidates) const override { policy_.sort(candidates); }
  std::int32_t rank_of(const Victim& victim) const override { return policy_.rank_of(victim); }

  bool met_a_last_resort() const { return met_a_last_resort_; }

 private:
  const VictimPolicy& policy_;
  const DisruptionBudgets* budgets_;
  mutable bool met_a_last_resort_ = false;
};

// Lets no victim end the borrowing of one guarantor unless it has a given size. A small victim for one member would
// otherwise shield the large one that the other members need.
class LargeLastPolicy : public VictimPolicy {
 public:
  LargeLastPolicy(const Claim& claim, Draft& draft, const QueueDraft& guarantor, Resources size)
      : claim_(claim), draft_(draft), guarantor_(guarantor), size_(std::move(size)) {}

  Verdict judge(const Victim& victim, const Resources& lack, const VictimSet& earlier) const override {
    const QueueDraft& holder = draft_.queue(victim.ask().queue);
    const Resources size =
        victim.gang != nullptr ? victim.gang->size() + earlier.size_of_members(*victim.gang) : victim.size();
    const bool is_too_small = guarantor_of(holder) == &guarantor_ && !size_.fits_in(size);
    if (is_too_small && !borrows(claim_.leaf(), holder, victim.size(), lack, Resources() - victim.size()))
      return Verdict::Forbidden;
    return claim_.judge(victim, lack, earlier);
  }
  void sort(std::span<Evictable*> candidates) const override { claim_.sort(candidates); }
  std::int32_t rank_of(const Victim& victim) const override { return claim_.rank_of(victim); }

 private:
  const Claim& claim_;
  Draft& draft_;
  const QueueDraft& guarantor_;
  Resources size_;
};

// Forbids whole gangs. The packer would take one for a second member of a node, although pods on other nodes would do.
class SinglesPolicy : public VictimPolicy {
 public:
  explicit SinglesPolicy(const VictimPolicy& policy) : policy_(policy) {}

  Verdict judge(const Victim& victim, const Resources& lack, const VictimSet& earlier) const override {
    return victim.whole ? Verdict::Forbidden : policy_.judge(victim, lack, earlier);
  }
  void sort(std::span<Evictable*> candidates) const override { policy_.sort(candidates); }
  std::int32_t rank_of(const Victim& victim) const override { return policy_.rank_of(victim); }

 private:
  const VictimPolicy& policy_;
};

class NoVictims : public VictimPolicy {
 public:
  Verdict judge(const Victim& /*victim*/, const Resources& /*lack*/, const VictimSet& /*earlier*/) const override {
    return Verdict::Forbidden;
  }
  void sort(std::span<Evictable*> /*candidates*/) const override {}
};

// Orders the nodes by their best victim. Nodes with no candidates go last.
void sort_by_victims(std::vector<NodeSpace>& spaces, const AllocationLists& allocations) {
  std::sort(spaces.begin(), spaces.end(), [&](const NodeSpace& left, const NodeSpace& right) {
    const std::vector<Evictable>& first = allocations[left.node].candidates;
    const std::vector<Evictable>& second = allocations[right.node].candidates;
    if (first.empty() || second.empty())
      return std::pair(first.empty(), left.node) < std::pair(second.empty(), right.node);
    return is_better_victim(*first.front().ask, *second.front().ask);
  });
}

// Moves the spaces with the least key to the front, and otherwise keeps their order.
template <class Key>
std::vector<NodeSpace> ordered_by(const std::vector<NodeSpace>& spaces, const Key& key) {
  std::vector<std::pair<decltype(key(spaces.front())), std::size_t>> order;
  order.reserve(spaces.size());
  for (const NodeSpace& space : spaces) order.emplace_back(key(space), order.size());
  std::ranges::sort(order);
  std::vector<NodeSpace> ordered;
  ordered.reserve(spaces.size());
  for (const auto& each : order) ordered.push_back(spaces[each.second]);
  return ordered;
}

}  // namespace

std::optional<GangVictimSearch::Result> GangVictimSearch::find() {
  Spaces spaces = promising_spaces();
  if (!could_be_enough(spaces)) return std::nullopt;
  if (spaces.size() > FailedPreemptions::free_visits && !context_.failures.take_turn(context_.key, draft_.now()))
    return std::nullopt;
  sort_by_victims(spaces, draft_.model().allocations);
  std::optional<Result> result = find_among(spaces);
  if (!result) context_.failures.pay(visits_, draft_.now());
  return result;
}

GangVictimSearch::Spaces GangVictimSearch::promising_spaces() const {
  absl::btree_set<NodeSlot> nodes;
  for (const Gang::Run& run : gang_.runs) {
    const Ask& member = *run.front()->ask;
    if (member.required_node.empty()) {
      context_.with_victims->with_any_victims().first(member.size(), all_domains, [&](NodeSlot node) {
        nodes.insert(node);
        return false;
      });
    } else if (const NodeIndex::Entry* required = draft_.nodes().find(member.required_node)) {
      nodes.insert(required->node->slot);
    }
  }
  Spaces spaces;
  for (const NodeSlot node : nodes) {
    const std::optional<Resources> coming = unclaimed_room(draft_.nodes()[node].room);
    if (coming && context_.may_use(node)) spaces.push_back({node, *coming, *coming});
  }
  return spaces;
}

bool GangVictimSearch::could_be_enough(const Spaces& spaces) const {
  return std::ranges::all_of(gang_.runs, [&](const Gang::Run& run) {
    const Ask& member = *run.front()->ask;
    if (!member.required_node.empty() || !member.size().any_positive()) return true;
    std::int64_t places = 0;
    return std::ranges::any_of(spaces, [&](const NodeSpace& space) {
      places +=
          std::min<std::int64_t>(copies_in(context_.with_victims->on(space.node), member.size()), std::ssize(run));
      return places >= std::ssize(run);
    });
  });
}

// Room that is kept for a rival is taken only together with victims, or in their place.
std::optional<GangVictimSearch::Result> GangVictimSearch::find_among(const Spaces& spaces) {
  Spaces unkept = spaces;
  bool any_kept = false;
  for (NodeSpace& space : unkept) {
    if (!context_.must_yield(space.node)) continue;
    any_kept = true;
    space.room.lower_to({});
  }
  if (auto result = without_victims(unkept)) return result;
  if (auto result = any_kept ? without_victims(spaces) : std::nullopt)
    return could_evict_on(spaces) ? result : std::nullopt;
  std::optional<Result> result = with_victims(spaces);
  if (result) spare_the_needless(*result, spaces);
  return result;
}

// Whether victims could make room for some member: all of it, or what a node lacks.
bool GangVictimSearch::could_evict_on(const Spaces& spaces) {
  return std::ranges::any_of(gang_.runs, [&](const Gang::Run& run) {
    const Ask& member = *run.front()->ask;
    const NodeFilter filter = context_.claim.flavors().filter_for(member, draft_);
    return std::ranges::any_of(spaces, [&](const NodeSpace& space) {
      ++visits_;
      const auto has_victims_beside = [&](const Resources& room) {
        const Trial trial(draft_);
        VictimChooser chooser(draft_, context_.claim);
        return chooser.clear(space.node, member.size(), room, filter) && !chooser.chosen().victims.empty();
      };
      return admits(draft_.nodes()[space.node], member) && (has_victims_beside({}) || has_victims_beside(space.room));
    });
  });
}

// `gone` are victims that have been chosen already.
std::optional<GangVictimSearch::Result> GangVictimSearch::without_victims(Spaces spaces, const VictimSet& gone) {
  absl::flat_hash_map<NodeSlot, Resources> freed;
  for (const Evictable* each : gone.allocations()) freed[each->node] += each->ask->size();
  for (NodeSpace& space : spaces) {
    if (const auto found = freed.find(space.node); found != freed.end()) space.room += found->second;
  }
  if (!gang_.total.fits_in(sum_of(spaces, &NodeSpace::room))) return std::nullopt;
  visits_ += spaces.size();
  const NoVictims policy;
  const auto has_quota = [&](VictimChooser& /*chooser*/) { return !context_.claim.excess(); };
  const Packer::Eviction eviction{policy, gone, has_quota, Packer::Clearing::Never};
  std::optional<Packing> packing =
      Packer(draft_, gang_, context_.claim.flavors(), &eviction).pack(std::move(spaces), Packer::Preference::BestFit);
  return packing ? std::optional(Result{std::move(*packing), gone}) : std::nullopt;
}

std::optional<GangVictimSearch::Result> GangVictimSearch::with_victims(const Spaces& spaces) {
  const DisruptionBudgets& budgets = draft_.model().disruption_budgets;
  const SparingPolicy keeps_budgets(context_.claim, &budgets);
  const SparingPolicy breaks_budgets(context_.claim, nullptr);
  std::optional<Result> result = under(keeps_budgets, spaces);
  if (!result && !budgets.empty()) result = under(breaks_budgets, spaces);
  if (!result && (keeps_budgets.met_a_last_resort() || breaks_budgets.met_a_last_resort()))
    result = under(context_.claim, spaces);
  if (!result && spaces.size() <= few_spaces && context_.claim.is_within_guarantee())
    result = with_a_large_last_resort(spaces);
  if (!result && context_.claim.is_within_guarantee() && gang_.total.size() > 1)
    try_order(context_.claim, spaces, result, Packer::Clearing::FirstForSeveral);
  return result;
}

std::optional<GangVictimSearch::Result> GangVictimSearch::with_a_large_last_resort(const Spaces& spaces) {
  const Claim& claim = context_.claim;
  std::vector<std::pair<const QueueDraft*, Resources>> kinds;
  for (const NodeSpace& space : spaces) {
    for (Evictable& each : draft_.evictable_on(space.node)) {
      const Victim victim = victim_for(each, draft_);
      const QueueDraft& holder = draft_.queue(victim.ask().queue);
      const std::pair kind(guarantor_of(holder), victim.gang != nullptr ? victim.gang->size() : victim.size());
      if (kind.first == nullptr || claim.leaf().is_at_or_below(*kind.first) || kinds.size() == few_sizes) continue;
      if (std::ranges::count(kinds, kind) == 0 && claim.shield_of(victim, gang_.total) == Shield::None)
        kinds.push_back(kind);
    }
  }
  std::optional<Result> best;
  for (const auto& [guarantor, size] : kinds) {
    const auto is_smaller = [&](const auto& other) { return other.first == guarantor && !size.fits_in(other.second); };
    if (std::ranges::any_of(kinds, is_smaller))
      QueuePreemption::keep_cheaper(best, under(LargeLastPolicy(claim, draft_, *guarantor, size), spaces));
  }
  return best;
}

// Where running gangs may be victims, the order matters much, so a few more are tried: the nodes that cost no gang
// first, the nodes of the smallest gangs first, and the best order reversed, as a gang that was taken late may free
// enough without the earlier victims.
std::optional<GangVictimSearch::Result> GangVictimSearch::under(const VictimPolicy& policy, const Spaces& spaces) {
  std::optional<Result> best;
  try_order(policy, spaces, best);
  for (std::size_t first = 1; !best && first < spaces.size() && spaces.size() <= few_spaces; ++first)
    try_order(policy, ordered_by(spaces, [&](const NodeSpace& each) { return each.node != spaces[first].node; }), best);
  if (!best || draft_.model().applications.indivisible_gangs().empty()) return best;
  absl::flat_hash_map<NodeSlot, std::pair<bool, std::size_t>> gangs;
  for (const NodeSpace& space : spaces) gangs[space.node] = gangs_in_the_way(policy, space);
  if (std::ranges::any_of(gangs, [](const auto& each) { return each.second.second > 0; })) {
    try_order(policy, ordered_by(spaces, [&](const NodeSpace& space) { return gangs.at(space.node); }), best);
    const auto smallest_gang_first = [&](const NodeSpace& space) {
      const auto [last_resort, pods] = gangs.at(space.node);
      return std::tuple(last_resort, pods == 0, pods);
    };
    try_order(policy, ordered_by(spaces, smallest_gang_first), best);
  }
  if (best->victims.has_whole_gang() && best->victims.victims.size() > 1) {
    absl::flat_hash_map<NodeSlot, std::int64_t> places;
    std::int64_t place = 0;
    for (const Victim& victim : best->victims.victims) places[victim.allocation->node] = --place;
    try_order(policy, ordered_by(spaces, [&](const NodeSpace& space) { return places[space.node]; }), best);
  }
  if (best->victims.has_whole_gang()) try_order(SinglesPolicy(policy), spaces, best);
  return best;
}

void GangVictimSearch::try_order(const VictimPolicy& policy, Spaces spaces, std::optional<Result>& best,
                                 Packer::Clearing clearing) {
  visits_ += spaces.size();
  const VictimSet none;
  const auto free_headroom = [&](VictimChooser& chooser) {
    return context_.headroom.free_headroom(context_.claim, chooser);
  };
  const Packer::Eviction eviction{policy, none, free_headroom, clearing};
  Packer packer(draft_, gang_, context_.claim.flavors(), &eviction);
  std::optional<Packing> packing = packer.pack(std::move(spaces), Packer::Preference::BestFit);
  if (!packing) return;
  Result found{std::move(*packing), packer.take_victims()};
  if (!best || found.victims.cost() < best->victims.cost()) best = std::move(found);
}

// Whether room for the first member on this node takes a last resort, and how many pods of whole gangs it takes.
std::pair<bool, std::size_t> GangVictimSearch::gangs_in_the_way(const VictimPolicy& policy, const NodeSpace& space) {
  Resources lack = gang_.runs.front().front()->ask->size().positive();
  lack.use_up(space.room);
  const Trial trial(draft_);
  VictimChooser chooser(draft_, policy);
  chooser.free_room(space.node, std::move(lack));
  std::size_t pods = 0;
  for (const Victim& victim : chooser.chosen().victims) pods += victim.whole ? victim.pods : 0;
  return {std::ranges::any_of(chooser.chosen().victims, &Victim::last_resort), pods};
}

// Each member's victims are chosen apart, so a later one may have made an earlier one needless.
void GangVictimSearch::spare_the_needless(Result& result, const Spaces& spaces) {
  absl::flat_hash_set<NodeSlot> touched;
  for (const auto& [member, node] : result.places) touched.insert(node);
  for (const Evictable* each : result.victims.allocations()) touched.insert(each->node);
  Spaces usable = spaces;
  if (spaces.size() > small_cluster)
    std::erase_if(usable, [&](const NodeSpace& each) { return !touched.contains(each.node); });
  std::size_t visits = 0;
  for (std::size_t index = result.victims.victims.size(); index-- > 0;) {
    std::optional<VictimSet> rest = result.victims.without(index);
    if (!rest) continue;
    visits += usable.size() + result.places.size();
    if (visits > max_visits_to_spare) break;
    if (auto smaller = without_victims(usable, *rest)) result = std::move(*smaller);
  }
}

}  // namespace troupe
