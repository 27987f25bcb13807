#include "tests/reference/preemption_rules.hpp"

#include <algorithm>
#include <limits>
#include <optional>

namespace troupe::reference {
namespace {

class Judge {
 public:
  Judge(const std::vector<Queue>& queues, const RequestEffects& effects)
      : queues_(queues), effects_(effects), least_(queues.size()), most_(queues.size()) {
    for (const AskInQueue& queued : effects.ran_before) {
      charge(most_, queued);
      if (!is_victim(queued)) charge(least_, queued);
    }
    for (const AskInQueue& queued : effects.newly_placed) charge(most_, queued);
    for (const AskInQueue& claimant : effects.claimants) charge(most_, claimant);
  }

  std::string verdict() const {
    for (const AskInQueue& claimant : effects_.claimants) {
      if (!is_entitled(claimant)) return claimant.ask.key + " preempts beyond its guarantee";
    }
    for (const auto& [victim, claimants] : effects_.evictions) {
      const auto is_lawful = [&, victim = &victim](const AskInQueue& claimant) {
        return fault_of(claimant, *victim).empty();
      };
      if (claimants.empty()) return victim.ask.key + " is evicted for nobody";
      if (std::ranges::none_of(claimants, is_lawful))
        return victim.ask.key + " is evicted for " + claimants.front().ask.key + " but " +
               fault_of(claimants.front(), victim);
    }
    return "";
  }

 private:
  using Usage = std::vector<Amounts>;  // by queue

  void charge(Usage& usage, const AskInQueue& queued) const {
    for (const std::size_t queue : lineage(queues_, queued.leaf)) add_to(usage[queue], queued.ask.size);
  }

  bool is_victim(const AskInQueue& queued) const {
    return std::ranges::any_of(effects_.evictions,
                               [&](const Eviction& each) { return each.victim.ask.key == queued.ask.key; });
  }

  bool is_below(std::size_t leaf, std::size_t queue) const {
    const std::vector<std::size_t> path = lineage(queues_, leaf);
    return std::find(path.begin(), path.end(), queue) != path.end();
  }

  bool has_guarantee(std::size_t queue) const { return any_positive(queues_[queue].guaranteed); }

  // The types that both the ask and the queue's guarantee name.
  std::vector<std::size_t> promised_types(std::size_t queue, const AskInQueue& claimant) const {
    std::vector<std::size_t> types;
    for (std::size_t type = 0; type < type_count && has_guarantee(queue); ++type) {
      if (claimant.ask.size[type] > 0 && queues_[queue].guaranteed[type] != unnamed) types.push_back(type);
    }
    return types;
  }

  // The nearest queue with a guarantee.
  std::optional<std::size_t> guarantor_of(const AskInQueue& queued) const {
    for (const std::size_t queue : lineage(queues_, queued.leaf)) {
      if (has_guarantee(queue)) return queue;
    }
    return std::nullopt;
  }

  // The asks that draw on one guarantee must fit it together.
  bool is_entitled(const AskInQueue& claimant) const {
    const std::optional<std::size_t> queue = guarantor_of(claimant);
    if (!queue) return false;
    Amounts claimed = least_[*queue];
    for (const AskInQueue& each : effects_.claimants) {
      if (guarantor_of(each) == queue) add_to(claimed, each.ask.size);
    }
    return std::ranges::all_of(promised_types(*queue, claimant),
                               [&](std::size_t type) { return claimed[type] <= queues_[*queue].guaranteed[type]; });
  }

  std::string fault_of(const AskInQueue& claimant, const AskInQueue& victim) const {
    if (victim.leaf == claimant.leaf) return "is in the same leaf";
    if (!is_below(victim.leaf, fence_of(claimant))) return "is outside the fence";
    if (is_immune(victim.leaf)) return "its leaf gives no victims";
    if (!victim.ask.required_node.empty()) return "requires its node";
    if (!shares_a_type(claimant.ask.size, victim.ask.size)) return "holds nothing of use";
    if (priority_against(victim, claimant) > priority_against(claimant, victim)) return "has a higher priority";
    if (!may_borrow(claimant, victim)) return "its queue borrows nothing that the ask needs";
    return "";
  }

  static bool shares_a_type(const Amounts& left, const Amounts& right) {
    return any_positive({left[0] * right[0], left[1] * right[1], left[2] * right[2]});
  }

  std::size_t fence_of(const AskInQueue& claimant) const {
    for (const std::size_t queue : lineage(queues_, claimant.leaf)) {
      if (queues_[queue].preemption_policy == "fence") return queue;
    }
    return 0;
  }

  bool is_immune(std::size_t leaf) const {
    for (const std::size_t queue : lineage(queues_, leaf)) {
      if (!queues_[queue].preemption_policy.empty()) return queues_[queue].preemption_policy == "disabled";
    }
    return false;
  }

  // The priority as the nearest common ancestor sees it.
  std::int64_t priority_against(const AskInQueue& queued, const AskInQueue& other) const {
    using Range = std::numeric_limits<std::int32_t>;
    std::int64_t priority = queued.ask.priority;
    for (const std::size_t queue : lineage(queues_, queued.leaf)) {
      if (is_below(other.leaf, queue)) break;
      if (queues_[queue].priority_fence) priority = 0;
      priority = std::clamp<std::int64_t>(priority + queues_[queue].offset, Range::min(), Range::max());
    }
    return priority;
  }

  // The victim's leaf and those of its parents that the claimant does not share.
  std::vector<std::size_t> branch_of(const AskInQueue& victim, const AskInQueue& claimant) const {
    std::vector<std::size_t> branch = lineage(queues_, victim.leaf);
    std::erase_if(branch, [&](std::size_t queue) { return is_below(claimant.leaf, queue); });
    return branch;
  }

  bool may_borrow(const AskInQueue& claimant, const AskInQueue& victim) const {
    const std::vector<std::size_t> branch = branch_of(victim, claimant);
    if (std::ranges::none_of(branch, [&](std::size_t queue) { return has_guarantee(queue); }))
      return !is_below(victim.leaf, *guarantor_of(claimant));
    for (std::size_t type = 0; type < type_count; ++type) {
      if (claimant.ask.size[type] <= 0) continue;
      const auto level = std::ranges::find_if(branch, [&](std::size_t queue) {
        return has_guarantee(queue) && queues_[queue].guaranteed[type] != unnamed;
      });
      if (level != branch.end() ? most_[*level][type] > queues_[*level].guaranteed[type]
                                : may_borrow_unnamed(type, claimant, victim)) {
        return true;
      }
    }
    return false;
  }

  bool may_borrow_unnamed(std::size_t type, const AskInQueue& claimant, const AskInQueue& victim) const {
    if (most_[victim.leaf][type] == 0) return false;
    const std::size_t own = *guarantor_of(victim);
    const std::vector<std::size_t> held = promised_types(own, victim);
    const auto is_promised = [&](std::size_t each) { return queues_[own].guaranteed[each] > 0; };
    const auto is_above = [&](std::size_t each) { return most_[own][each] > queues_[own].guaranteed[each]; };
    return queues_[*guarantor_of(claimant)].guaranteed[type] > 0 || std::ranges::none_of(held, is_promised) ||
           std::ranges::any_of(held, is_above);
  }

  const std::vector<Queue>& queues_;
  const RequestEffects& effects_;
  Usage least_;
  Usage most_;
};

}  // namespace

std::string broken_rule(const std::vector<Queue>& queues, const RequestEffects& effects) {
  return Judge(queues, effects).verdict();
}

}  // namespace troupe::reference
