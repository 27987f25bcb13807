#pragma once

#include <memory>
#include <optional>

#include "actors/planner/gangs/gang_memory.hpp"
#include "actors/planner/gangs/protection.hpp"
#include "actors/planner/walk/walk.hpp"

namespace troupe {

// Finds the first gang: the first whole gang in scheduling order that could ever fit. Works out which room to set aside
// for it, and releases the backfilled applications that have overrun and keep it waiting.
class FirstGangStep : public StepHandler {
 public:
  FirstGangStep(Draft& draft, GangMemory& memory)
      : draft_(draft), memory_(memory), earlier_(draft.model().first_gang) {}

  // Empty if no gang waits that could ever fit. It notes the gang in the model.
  std::optional<Protection> find(Time& deadline);

  Verdict consider_gang(ApplicationDraft& application) override;
  Verdict consider(ApplicationDraft& /*application*/, const WaitingAsk& /*waiting*/) override {
    return Verdict::Passed;
  }
  bool rules_out_gangs(QueueDraft& leaf, const ApplicationChunk& chunk) override;
  bool passes_over(const ApplicationOffer& application) override;
  bool is_done() const override { return protection_.has_value(); }

 private:
  Time consider_urgent_gangs(SkipCache& hopeless);
  const FutureRoom& fresh_future_room();
  bool protect_if_it_fits(ApplicationDraft& application, const WaitingGang& waiting);
  void look_ahead(ApplicationDraft& application, const std::shared_ptr<WaitingGang>& waiting);
  Time first_since(const ApplicationDraft& application) const;
  void protect(ApplicationDraft& application, Protection::Due due);

  Draft& draft_;
  GangMemory& memory_;
  FirstGang earlier_;
  FirstGang found_;
  bool has_fresh_future_room_ = false;
  std::optional<Protection> protection_;
};

}  // namespace troupe
