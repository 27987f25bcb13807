#pragma once

#include <optional>

#include "actors/partition/planning/draft.hpp"
#include "messages/reasons.hpp"

// Which limit is behind a refusal by the planner's checks. Each is empty if the check passes.
namespace troupe {

std::optional<Reason> diagnose_counts(const ApplicationDraft& application, const Directory& directory);
std::optional<Reason> diagnose_allowances(const ApplicationDraft& application, const Resources& size,
                                          const Directory& directory);
// The root's maximum is the cluster, and comes into it only if no other queue's is in the way.
std::optional<Reason> diagnose_queues(const QueueDraft& leaf, const Resources& size);

// The applications that hold the most of what a reason names.
std::vector<Holder> largest_holders(const Reason& reason, Directory& directory);

}  // namespace troupe
