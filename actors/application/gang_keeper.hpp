#pragma once

#include <vector>

#include "actors/application/holdings.hpp"
#include "actors/application/vacancies.hpp"

namespace troupe {

// Keeps an application's gang whole. It says when the gang has started, which waiting asks must be placed together
// or ahead of other work, and what is held for lost members.
//
// A gang has started while one of its members runs. When the last has gone, the next members must start together again.
// Members under notice count as gone, so a gang that is to go whole holds no vacancy and is not repaired.
class GangKeeper {
 public:
  // `declared` is the total of the application's placeholders. `holdings` must outlive the keeper.
  GangKeeper(Holdings& holdings, GangRulesPtr rules, Resources declared, std::shared_ptr<const GangClocks> clocks);

  void set_rules(GangRulesPtr rules);
  // The shim has ended an allocation, or its node is gone.
  void note_loss(const AllocationEntry& entry, bool with_its_node);
  // The shim has reported an allocation that runs already.
  void note_recovered(const Ask& ask);
  // Takes stock after a batch of events.
  void review(Time now);

  bool started() const { return started_; }
  // Whether its minimum is that of its placeholders, as the shim gave none.
  bool follows_placeholders() const { return follows_placeholders_; }
  bool is_member(const Ask& ask) const { return !ask.outside_gang && rules_->minimum.counts(ask.task_group); }
  bool is_indivisible(const Ask& ask) const { return rules_->indivisible && is_member(ask); }
  // Whether it is indivisible, has a member among the `running`, and is below its minimum with those `present`.
  bool is_broken_with(const Headcount& present, const Headcount& running) const {
    return rules_->indivisible && any_member_in(running) && !lack_with(present).empty();
  }
  // Whether the eviction of this allocation has left an indivisible gang below its minimum.
  bool goes_whole_with(const Ask& victim) const;
  // Whether the members that wait are to be placed directly, as they do not all have a placeholder to take.
  bool starts_directly() const;
  // The placeholders that are not for members still to come, who keep placed ones rather than waiting ones.
  std::vector<AllocationEntry*> spare_placeholders() const;
  Vacancies& vacancies() { return vacancies_; }
  Time deadline() const { return vacancies_.next_end(); }

  // The holdings must have filled in the offer's asks.
  void fill(ApplicationOffer& offer) const;
  void fill(ApplicationView& view) const;

 private:
  const Roll& roll() const { return holdings_.roll(); }
  Shortfall lack_with(const Headcount& pods) const { return rules_->minimum.lack_with(pods); }
  // Whether a member waits that counts towards the minimum.
  bool members_wait() const { return lack_with(roll().waiting).total() < lack_with({}).total(); }
  bool any_member_in(const Headcount& pods) const;
  GangStrength strength_with(const Headcount& pods) const;

  void learn_minimum();
  void note_strength(Time now);
  void hold_for_lost_members(Time now);
  void hold_for_unseen_members(const Shortfall& lack, Time now);

  void offer_start(GangOffer& gang, const ApplicationOffer& offer) const;
  void offer_repair(GangOffer& gang, const ApplicationOffer& offer) const;

  Holdings& holdings_;
  GangRulesPtr rules_;
  Resources declared_;
  std::shared_ptr<const GangClocks> clocks_;  // for the members that are recovered; may be null
  bool follows_placeholders_;
  bool knows_minimum_;
  bool started_ = false;
  bool degraded_ = false;
  Time degraded_since_;
  Time whole_since_;
  Time last_recovered_start_;  // members that were waiting by then were starting with it

  // Of this batch.
  std::vector<std::pair<AskPtr, NodeRef>> losses_;
  bool recovered_ = false;

  Vacancies vacancies_;
};

}  // namespace troupe
