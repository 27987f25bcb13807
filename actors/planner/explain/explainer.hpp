#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/explain/node_diagnosis.hpp"
#include "actors/planner/steps/flavor_demand.hpp"
#include "actors/planner/steps/tied_asks.hpp"
#include "messages/reasons.hpp"

namespace troupe {

// Finds why asks wait, by running the planner's checks on an empty draft. It is valid only until the model changes.
class Explainer {
 public:
  using Visit = absl::FunctionRef<void(const WaitingAsk&, const ReasonPtr&)>;

  // Counting obstacles looks at every node, so it is done for at most `counted_classes` classes of asks. A class is the
  // asks with one shape and one kind of filter.
  Explainer(ClusterModel& model, Time now, std::size_t counted_classes)
      : model_(model), draft_(model, now), counts_left_(counted_classes) {}

  // Visits the first `most` pending or held asks with their reasons. Asks that are replacing a placeholder are left
  // out.
  void visit_asks(const ApplicationEntry& entry, Visit visit, std::size_t most = SIZE_MAX);
  std::vector<SharedReason> reasons_of(const ApplicationEntry& entry);
  // The reasons, with their holders and advice, and the application's position in its queue.
  Explanation explain(const ApplicationEntry& entry);
  // The `maxapplications` that stops the application, or null.
  ReasonPtr count_limit_of(const ApplicationEntry& entry);
  // Whether the ask can only ever run on nodes that exist already.
  bool is_tied(const Ask& ask) { return is_tied_to_known_nodes(ask, draft_); }
  Time now() const { return draft_.now(); }
  bool can_count() const { return counts_left_ > selections_.scans(); }

 private:
  ReasonPtr pending_reason(const ApplicationDraft& application, const WaitingAsk& waiting);
  ReasonPtr too_large_a_gang(const ApplicationEntry& entry) const;
  ReasonPtr whole_gang_reason(const ApplicationDraft& application);
  ReasonPtr unless_room_is_held(const ApplicationEntry& entry, ReasonPtr reason) const;
  Time repair_deadline(const ApplicationDraft& application) const;
  Reason gang_reason(const ApplicationOffer& offer) const;
  ReasonPtr held_reason(ApplicationDraft application, const GroupOffer& group, const Ask& ask);
  ReasonPtr node_reason(const Ask& ask, const FlavorQuota& flavors = {});

  ClusterModel& model_;
  Draft draft_;
  FlavorDemand demand_{draft_};
  std::size_t counts_left_;
  SelectionDiagnosis selections_;
  std::optional<absl::flat_hash_set<AskId>> within_limits_;  // worked out when advice first needs it
  absl::flat_hash_map<std::pair<Shape, std::uint64_t>, ReasonPtr> node_reasons_;
};

}  // namespace troupe
