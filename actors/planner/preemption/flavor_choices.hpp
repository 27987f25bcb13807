#pragma once

#include <absl/container/inlined_vector.h>

#include "actors/planner/draft/flavor_quota.hpp"

namespace troupe {

// The flavors on which an ask tries to win room. What it may evict depends on them, as its guarantee does.
struct FlavorChoice {
  Shape charge;
  FlavorQuota quota;  // keeps it to the nodes on which it is charged no more
};

using FlavorChoices = absl::InlinedVector<FlavorChoice, 1>;

// One choice for each group of nodes that the application's quotas tell apart. Without such quotas, the only one is the
// ask's size on any node.
FlavorChoices flavor_choices(const ApplicationDraft& application, const Ask& ask);
// For a gang as one ask. If there are several choices, a last one spreads it over flavors, each within what is left of
// its maximum and its guarantee.
FlavorChoices flavor_choices_of_gang(const ApplicationDraft& application, const Ask& whole);

// The charge of a choice that fits the leaf's unused guarantee or, if none does, the size.
Shape charge_within_guarantee(const QueueDraft& leaf, const Shape& size);

}  // namespace troupe
