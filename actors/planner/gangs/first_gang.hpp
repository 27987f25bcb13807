#pragma once

#include <optional>

#include "actors/planner/gangs/protection.hpp"
#include "actors/planner/walk/walk.hpp"

namespace troupe {

// Finds the first gang: the first whole gang in scheduling order that could ever fit. Works out which room to set aside
// for it, preempts for it, and releases the backfilled applications that have overrun and keep it waiting.
class FirstGangStep : public StepHandler {
 public:
  explicit FirstGangStep(Draft& draft) : draft_(draft), earlier_(draft.model().first_gang) {}

  // Empty if no gang waits that could ever fit. It notes the gang in the model.
  std::optional<Protection> find(Time& deadline);

  Verdict consider_gang(ApplicationDraft& application) override;
  Verdict consider(ApplicationDraft& /*application*/, const WaitingAsk& /*waiting*/) override {
    return Verdict::Passed;
  }
  bool passes_over(const ApplicationOffer& application) override;
  bool is_done() const override { return protection_.has_value(); }

 private:
  void protect(ApplicationDraft& application, const Gang& gang, FutureRoom future);
  void look_ahead(ApplicationDraft& application, const Gang& gang);

  Draft& draft_;
  FirstGang earlier_;
  FirstGang found_;
  bool only_earlier_ = false;
  std::optional<Protection> protection_;
};

// Places all of the application's gang, if it fits now. `protection` may be null.
bool place_whole_gang(ApplicationDraft& application, Protection* protection, Draft& draft);

}  // namespace troupe
