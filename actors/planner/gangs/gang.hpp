#pragma once

#include <span>
#include <vector>

#include "actors/planner/draft/flavor_quota.hpp"

namespace troupe {

// Waiting asks of one application that are placed together or not at all.
struct Gang {
  // Members with one size, one set of constraints and one required node.
  using Run = std::vector<const WaitingAsk*>;

  Gang(const ApplicationEntry& application, std::span<const WaitingAsk* const> members);

  // The gang as one ask, with the latest creation time and the lowest priority of its members. It may preempt only if
  // all may.
  Ask as_one_ask() const;

  const ApplicationEntry& entry;
  Resources total;
  std::vector<Run> runs;  // those that require a node first, then the largest
};

// The asks that an application must have placed together: the members that its gang offers, or else its waiting
// placeholders.
Gang gang_of(const ApplicationDraft& application);
// That gang's total, found without building it.
Resources gang_total(const ApplicationOffer& offer);
// The part of that total for which it needs free quota.
Resources gang_quota(const ApplicationOffer& offer);
// What it may use of each flavor, with the quota that it holds already.
FlavorQuota flavor_quota_of_gang(const ApplicationDraft& application);

}  // namespace troupe
