#pragma once

#include <optional>

#include <absl/container/flat_hash_set.h>

#include "actors/planner/draft/flavor_quota.hpp"
#include "actors/planner/preemption/failed_preemptions.hpp"
#include "actors/planner/walk/walk.hpp"

namespace troupe {

// Places a reserved ask on its own node or, failing that, on any other. Ends the reservations that are of no more use.
class ReservedStep : public StepHandler {
 public:
  // `smallest_skipped` bounds the sizes of the asks that wait for room, and that the walk may pass over.
  ReservedStep(Draft& draft, FailedPreemptions& failures, std::optional<Resources> smallest_skipped)
      : draft_(draft), failures_(failures), smallest_without_room_(std::move(smallest_skipped)) {}

  Verdict consider(ApplicationDraft& application, const WaitingAsk& waiting) override;
  // Its members name the triggers.
  Verdict consider_gang(ApplicationDraft& /*application*/) override {
    set_triggers(Triggers());
    return Verdict::Passed;
  }

 private:
  Verdict consider_member(ApplicationDraft& application, const WaitingAsk& waiting);
  bool is_of_no_use(const ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter);
  bool has_only_lost_room(const WaitingAsk& waiting, const NodeFilter& filter) const;
  void note_no_quota(const ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter);
  void note_no_node(const ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter,
                    const FlavorQuota& flavors);
  void note_lack_of_room(const Ask& ask);
  void note_waiting_member(const ApplicationDraft& application, const WaitingAsk& waiting);
  void end(const WaitingAsk& waiting);

  Draft& draft_;
  FailedPreemptions& failures_;
  absl::flat_hash_set<ApplicationId> gangs_seen_;
  std::optional<Resources> smallest_without_room_;
};

}  // namespace troupe
