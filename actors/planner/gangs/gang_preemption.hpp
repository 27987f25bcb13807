#pragma once

#include <vector>

#include <absl/functional/function_ref.h>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/gangs/packer.hpp"

namespace troupe {

// The nodes' room after the releases under way. With no nodes, there is no search.
using ReadySpaces = absl::FunctionRef<std::vector<NodeSpace>()>;

// Preempts within its queue's guarantee for a whole gang, but only if all of the gang will then fit. It calls `ready`
// only if the gang is entitled to preempt. Needs fresh allocation lists. Returns whether it evicted anything.
bool preempt_for(const Gang& gang, ApplicationDraft& application, ReadySpaces ready, Draft& draft);

}  // namespace troupe
