#include "actors/planner/gangs/gang_preemption.hpp"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/preemption/queue_preemption.hpp"

namespace troupe {
namespace {

// Forbids the victims that the chooser by itself only takes last. The packer clears one node at a time, and would take
// them there although other nodes would do.
class SparingPolicy : public VictimPolicy {
 public:
  // With no budgets, it forbids only last resorts.
  SparingPolicy(const VictimPolicy& policy, const DisruptionBudgets* budgets) : policy_(policy), budgets_(budgets) {}

  Verdict judge(const Victim& victim) const override {
    const Verdict verdict = policy_.judge(victim);
    met_a_last_resort_ |= verdict == Verdict::LastResort;
    const bool permitted =
        verdict == Verdict::Permitted && (budgets_ == nullptr || breaches_of(victim, *budgets_) == 0);
    return permitted ? Verdict::Permitted : Verdict::Forbidden;
  }
  void sort(std::span<Evictable*> candidates) const override { policy_.sort(candidates); }
  bool met_a_last_resort() const { return met_a_last_resort_; }

 private:
  const VictimPolicy& policy_;
  const DisruptionBudgets* budgets_;
  mutable bool met_a_last_resort_ = false;
};

// Takes an amount off a queue's projected usage until the end of its scope.
class QuotaCredit {
 public:
  QuotaCredit(QueueDraft& leaf, const Resources& amount) : leaf_(leaf), amount_(amount) {
    leaf_.count_awaiting(amount_, -1);
  }
  QuotaCredit(const QuotaCredit&) = delete;
  QuotaCredit& operator=(const QuotaCredit&) = delete;
  ~QuotaCredit() { leaf_.count_awaiting(amount_, 1); }

 private:
  QueueDraft& leaf_;
  const Resources& amount_;
};

// The gang as one ask, with the latest creation time and the lowest priority of its members. It may preempt only if all
// may.
Ask as_one_ask(const Gang& gang) {
  Ask whole = *gang.runs.front().front()->ask;
  whole.shape = std::make_shared<const Resources>(gang.total);
  for (const Gang::Run& run : gang.runs) {
    for (const WaitingAsk* member : run) {
      whole.created = std::max(whole.created, member->ask->created);
      whole.priority = std::min(whole.priority, member->ask->priority);
      whole.may_preempt &= member->ask->may_preempt;
    }
  }
  return whole;
}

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

// Finds the victims for a gang under one policy.
class GangVictimSearch {
 public:
  GangVictimSearch(Draft& draft, const Gang& gang, const GuaranteePolicy& guarantee, const VictimPolicy& policy)
      : draft_(draft), gang_(gang), guarantee_(guarantee), policy_(policy) {}

  // The packer clears the nodes in the order given. Where running gangs may be victims, that order matters much, so a
  // few more are tried: the nodes that cost no gang first, the nodes of the smallest gangs first, and the best order
  // reversed, as a gang that was taken late may free enough without the earlier victims.
  std::optional<VictimSet> find(const std::vector<NodeSpace>& spaces) {
    try_order(spaces);
    if (!best_ || best_->victims.empty() || draft_.model().applications.indivisible_gangs().empty()) return best_;
    absl::flat_hash_map<NodeSlot, std::pair<bool, std::size_t>> gangs;
    for (const NodeSpace& space : spaces) gangs[space.node] = gangs_in_the_way(space);
    if (std::ranges::any_of(gangs, [](const auto& each) { return each.second.second > 0; })) {
      try_order(ordered_by(spaces, [&](const NodeSpace& space) { return gangs.at(space.node); }));
      try_order(ordered_by(spaces, [&](const NodeSpace& space) {
        const auto [last_resort, pods] = gangs.at(space.node);
        return std::tuple(last_resort, pods == 0, pods);
      }));
    }
    if (best_->has_whole_gang() && best_->victims.size() > 1) {
      absl::flat_hash_map<NodeSlot, std::int64_t> places;
      std::int64_t place = 0;
      for (const Victim& victim : best_->victims) places[victim.allocation->node] = --place;
      try_order(ordered_by(spaces, [&](const NodeSpace& space) { return places[space.node]; }));
    }
    return best_;
  }

 private:
  void try_order(const std::vector<NodeSpace>& spaces) {
    Packer packer(draft_, gang_, &policy_);
    if (!packer.pack(spaces, Packer::Preference::BestFit)) return;
    const Trial trial(draft_);
    VictimChooser chooser(draft_, policy_);
    chooser.resume(packer.take_victims());
    const Resources missing = guarantee_.missing_headroom();
    if (!missing.empty() && !chooser.free_quota(chooser.candidates_anywhere(), missing)) return;
    if (VictimSet found = chooser.take(); !best_ || found.cost() < best_->cost()) best_ = std::move(found);
  }

  // Whether room for the first member on this node takes a last resort, and how many pods of whole gangs it takes.
  std::pair<bool, std::size_t> gangs_in_the_way(const NodeSpace& space) {
    Resources lack = gang_.runs.front().front()->ask->size().positive();
    lack.use_up(space.room);
    const Trial trial(draft_);
    VictimChooser chooser(draft_, policy_);
    chooser.free_room(space.node, std::move(lack));
    std::size_t pods = 0;
    for (const Victim& victim : chooser.victims()) pods += victim.whole ? victim.pods : 0;
    return {std::ranges::any_of(chooser.victims(), &Victim::last_resort), pods};
  }

  Draft& draft_;
  const Gang& gang_;
  const GuaranteePolicy& guarantee_;
  const VictimPolicy& policy_;
  std::optional<VictimSet> best_;
};

}  // namespace

bool preempt_for(const Gang& gang, ApplicationDraft& application, ReadySpaces ready, Draft& draft) {
  QueueDraft& leaf = application.leaf();
  const Ask whole = as_one_ask(gang);
  // The quota that the gang holds for these members, as a vacancy does, is not asked for a second time.
  const Resources credit = application.offer().gang.life ? application.offer().gang.life->credit : Resources();
  const QuotaCredit credited(leaf, credit);
  if (!whole.may_preempt || !application.within_limits((gang.total - credit).positive()) ||
      !may_win_back(draft, leaf, gang.total, whole.created)) {
    return false;
  }
  std::vector<NodeSpace> spaces = ready();
  if (spaces.empty()) return false;
  const GuaranteePolicy policy(draft, leaf, whole);
  sort_by_victims(spaces, draft.model().allocations);
  const auto find = [&](const VictimPolicy& under) {
    return GangVictimSearch(draft, gang, policy, under).find(spaces);
  };
  const DisruptionBudgets& budgets = draft.model().disruption_budgets;
  const SparingPolicy keeps_budgets(policy, &budgets);
  const SparingPolicy breaks_budgets(policy, nullptr);
  std::optional<VictimSet> chosen = find(keeps_budgets);
  if (!chosen && !budgets.empty()) chosen = find(breaks_budgets);
  if (!chosen && (keeps_budgets.met_a_last_resort() || breaks_budgets.met_a_last_resort())) chosen = find(policy);
  if (!chosen) return false;
  for (Evictable* victim : chosen->allocations()) {
    draft.evict(*victim, "a queue wins back its guarantee", gang.runs.front().front()->ask);
  }
  return !chosen->victims.empty();
}

}  // namespace troupe
