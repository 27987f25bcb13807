#pragma once

#include "actors/planner/gangs/protection.hpp"
#include "actors/planner/gangs/waiting_gangs.hpp"
#include "actors/planner/preemption/queue_preemption.hpp"
#include "actors/planner/steps/planner_options.hpp"
#include "actors/planner/walk/reservation_picker.hpp"
#include "actors/planner/walk/walk.hpp"

namespace troupe {

// Places an ask or a whole gang. An ask that finds no node preempts, or reserves one.
class OrdinaryStep : public StepHandler {
 public:
  // `protection` is null if no whole gang waits.
  OrdinaryStep(Draft& draft, QueuePreemption& preemption, WaitingGangs& gangs, const PlannerOptions& options,
               Protection* protection)
      : draft_(draft),
        gangs_(gangs),
        preemption_(preemption),
        picker_(draft),
        reservations_(options.reservations),
        protection_(protection) {}

  Verdict consider_gang(ApplicationDraft& application) override;
  bool rules_out_gangs(QueueDraft& leaf, const ApplicationChunk& chunk) override;
  bool wants_asks_of(const ApplicationDraft& application) override;

  Verdict consider(ApplicationDraft& application, const WaitingAsk& waiting) override;
  bool rules_out(QueueDraft& leaf, const DemandSummary& asks) override;
  bool passes_over(const ApplicationOffer& application) override;
  void give_up_on(ApplicationDraft& application) override;

 private:
  Verdict decide(ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter,
                 Protection::Access access);
  // None if the triggers are not known.
  std::optional<Triggers> triggers_of(const ApplicationDraft& application, const WaitingAsk& waiting,
                                      const NodeFilter& filter, const FlavorQuota& flavors, Protection::Access access);
  bool await_gang(const ApplicationDraft& application, const WaitingGang& waiting, Triggers& triggers);
  bool preempt(ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter,
               const Rival* first_gang);
  bool old_enough_to_reserve(Time created);

  Draft& draft_;
  WaitingGangs& gangs_;
  QueuePreemption& preemption_;
  ReservationPicker picker_;
  bool reservations_;
  Protection* protection_;
  absl::flat_hash_set<ApplicationId> gangs_tried_;
  bool first_gang_placed_ = false;
};

}  // namespace troupe
