#include "actors/planner/preemption/victim_enumeration.hpp"

#include <algorithm>

namespace troupe {
namespace {

// Of two such victims it is enough to try the first.
bool are_alike(const Victim& left, const Victim& right) {
  if (left.gang != right.gang || left.whole != right.whole) return false;
  const Ask& first = left.ask();
  const Ask& second = right.ask();
  return left.whole ||
         (first.queue == second.queue && first.charge() == second.charge() && first.traits == second.traits &&
          first.task_group == second.task_group && first.vacancy == second.vacancy);
}

}  // namespace

std::optional<VictimSet> VictimChooser::Enumeration::find(std::span<Evictable* const> candidates) {
  Resources left = goal_.lack;
  for (Evictable* each : candidates) {
    const std::optional<Victim> victim = chooser_.appraise(*each, goal_, goal_.lack);
    if (!victim) continue;
    // A member that can go alone now may later take its whole gang along.
    left.use_up(victim->gang != nullptr && !goal_.node ? victim->gang->size() : goal_.freed_by(*victim));
    candidates_.push_back(each);
    if (candidates_.size() == max_candidates) break;
  }
  if (!left.any_positive()) extend(0, goal_.lack);
  return std::move(best_);
}

void VictimChooser::Enumeration::extend(Taken taken, const Resources& left) {
  std::vector<Victim> tried_here;
  for (std::size_t index = 0; index < candidates_.size() && tried_.size() < max_steps; ++index) {
    const std::optional<Victim> victim = chooser_.appraise(*candidates_[index], goal_, left);
    if (!victim || std::ranges::any_of(tried_here, [&](const Victim& each) { return are_alike(each, *victim); }))
      continue;
    tried_here.push_back(*victim);
    if (const Taken with = taken | Taken{1} << index; tried_.insert(with).second) try_with(*victim, with, left);
  }
}

void VictimChooser::Enumeration::try_with(const Victim& victim, Taken taken, Resources left) {
  const Trial trial(chooser_.draft_);
  left.use_up(freed_.emplace_back(goal_.freed_by(victim)));
  path_.victims.push_back(victim);
  chooser_.add(victim);
  if (!best_ || path_.cost() < best_->cost()) {
    if (left.any_positive()) {
      extend(taken, left);
    } else if (has_no_needless_victim(left)) {
      best_ = path_;
    }
  }
  chooser_.chosen_.victims.pop_back();
  path_.victims.pop_back();
  freed_.pop_back();
}

bool VictimChooser::Enumeration::has_no_needless_victim(const Resources& left) const {
  for (std::size_t index = 0; index < freed_.size(); ++index) {
    Resources without = left;
    without.use_up(Resources() - freed_[index]);
    if (!without.any_positive() && path_.without(index)) return false;
  }
  return true;
}

}  // namespace troupe
