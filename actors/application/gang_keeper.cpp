#include "actors/application/gang_keeper.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace troupe {

GangKeeper::GangKeeper(Holdings& holdings, GangRulesPtr rules, Resources declared,
                       std::shared_ptr<const GangClocks> clocks)
    : holdings_(holdings),
      rules_(std::move(rules)),
      declared_(std::move(declared)),
      clocks_(std::move(clocks)),
      follows_placeholders_(rules_->minimum.members == 0),
      knows_minimum_(!follows_placeholders_) {}

void GangKeeper::set_rules(GangRulesPtr rules) { rules_ = std::move(rules); }

void GangKeeper::note_loss(const AllocationEntry& entry, bool with_its_node) {
  const bool held_room = entry.runs() || (entry.partner != nullptr && entry.ask().placeholder);
  if (held_room && is_member(entry.ask()))
    losses_.emplace_back(entry.waiting.ask, with_its_node ? nullptr : entry.node);
}

void GangKeeper::note_recovered(const Ask& ask) {
  if (started_ || ask.placeholder) return;
  recovered_ = true;
  if (clocks_) {
    last_recovered_start_ = clocks_->last_recovered_start;
  } else if (ask.started != never) {
    last_recovered_start_ = std::max(last_recovered_start_, ask.started);
  }
}

bool GangKeeper::any_member_in(const Headcount& pods) const {
  return std::any_of(pods.begin(), pods.end(), [&](const auto& each) { return rules_->minimum.counts(each.first); });
}

GangStrength GangKeeper::strength_with(const Headcount& pods) const {
  return {rules_->minimum.members - lack_with(pods).total(), rules_->minimum.members};
}

void GangKeeper::review(Time now) {
  if (!knows_minimum_) learn_minimum();
  // A gang that lives through the loss of members also goes on while only other pods run, such as a Spark driver.
  const bool runs = rules_->indivisible ? any_member_in(roll().running) : !roll().running.empty();
  started_ = runs || (knows_minimum_ && lack_with({}).empty());
  if (runs && rules_->was_starting) {
    rules_ = std::make_shared<const GangRules>(GangRules{rules_->minimum, rules_->indivisible});
  }
  note_strength(now);
  // A gang that is whole has finished its start, so the restart has no bearing on a later repair.
  if (!degraded_) last_recovered_start_ = {};
  hold_for_lost_members(now);
  losses_.clear();
  recovered_ = false;
}

void GangKeeper::learn_minimum() {
  GangRules learned{.indivisible = rules_->indivisible};
  learned.minimum.by_group = roll().placeholders() + roll().running;
  learned.minimum.by_group.add("", -learned.minimum.by_group[""]);
  learned.minimum.members = learned.minimum.by_group.total();
  rules_ = std::make_shared<const GangRules>(std::move(learned));
  knows_minimum_ = declared_.fits_in(holdings_.gang_total());
}

void GangKeeper::note_strength(Time now) {
  const GangStrength strength = strength_with(roll().present());
  const bool degraded = started_ && strength.degraded();
  if (std::exchange(degraded_, degraded) == degraded) return;
  if (!degraded) {
    whole_since_ = started_ ? now : Time();
  } else if (recovered_ && clocks_) {
    degraded_since_ = clocks_->degraded_since;
  } else if (recovered_) {
    degraded_since_ = last_recovered_start_ == Time() ? now : last_recovered_start_;
  } else if (now - whole_since_ >= vacancy_lifetime) {
    // A member whose bind keeps failing is placed for a moment each time, which must not restart the wait.
    degraded_since_ = now;
  }
  if (!rules_->indivisible || !started_) return;
  const std::string count = fmt::format("{} of {}", strength.present, strength.minimum);
  using enum EventRecord::Kind;
  holdings_.event_batch().add({.kind = degraded ? GangDegraded : GangRepaired, .note = count});
}

// A member that was terminating at a restart has a vacancy already, which gets its room once it has gone.
void GangKeeper::hold_for_lost_members(Time now) {
  Shortfall lack = vacancies_.trim(degraded_ && rules_->indivisible ? lack_with(roll().present()) : Shortfall(), now);
  for (auto& [lost, node] : losses_) {
    const bool was_leaving = node && lost->traits && lost->traits->terminating;
    if (lack.take(lost->task_group) || (was_leaving && vacancies_.end_one_without_room(lost->task_group)))
      vacancies_.open(lost, std::move(node), now);
  }
  if (recovered_ && !lack.empty()) hold_for_unseen_members(lack, now);
}

// After a restart nothing tells how large the lost members were, so those that are left stand for them.
void GangKeeper::hold_for_unseen_members(const Shortfall& lack, Time now) {
  std::map<std::string_view, AskPtr> newest;
  AskPtr newest_of_all;
  for (const auto& [id, entry] : roll().placed) {
    if (is_member(entry->ask())) newest_of_all = newest[entry->ask().task_group] = entry->waiting.ask;
  }
  const Time until = clocks_ ? clocks_->holds_until : later(now, vacancy_lifetime);
  if (!newest_of_all || until <= now) return;
  const auto hold = [&](const AskPtr& model, const std::string& group, std::int64_t count) {
    for (; count > 0; --count) vacancies_.open_unseen(model, group, now, until);
  };
  for (const auto& [group, count] : lack.by_group)
    hold(newest.contains(group) ? newest[group] : newest_of_all, group, count);
  hold(newest_of_all, newest_of_all->task_group, lack.of_any_group);
}

bool GangKeeper::goes_whole_with(const Ask& victim) const {
  const bool was_leaving = !victim.placeholder && victim.traits && victim.traits->terminating;
  return started_ && rules_->indivisible && is_member(victim) && !was_leaving && !lack_with(roll().present()).empty();
}

bool GangKeeper::starts_directly() const {
  return !started_ && knows_minimum_ && members_wait() && !lack_with(roll().placeholders()).empty();
}

std::vector<AllocationEntry*> GangKeeper::spare_placeholders() const {
  Shortfall to_come = lack_with(roll().waiting);
  const std::int64_t needed = to_come.total() - lack_with(roll().waiting + roll().placeholders()).total();
  if (roll().placeholders().total() == needed) return {};
  const std::vector<AllocationEntry*> entries = holdings_.all();
  std::vector<AllocationEntry*> spare;
  for (const bool placed : {true, false}) {
    for (AllocationEntry* entry : entries) {
      const bool is_of_this_pass = entry->ask().placeholder && (placed ? entry->runs() : entry->waits());
      if (is_of_this_pass && !to_come.take(entry->ask().task_group)) spare.push_back(entry);
    }
  }
  return spare;
}

void GangKeeper::fill(ApplicationView& view) const {
  if (started_) view.gang = strength_with(roll().present());
  vacancies_.add_to(view);
}

}  // namespace troupe
