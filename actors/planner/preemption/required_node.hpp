#pragma once

#include <absl/container/flat_hash_map.h>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/walk/triggers.hpp"

namespace troupe {

// The free room that waiting asks which require a node are about to take, if their priority is at least this. They
// would evict work of that priority which took it first.
using RequiredRoom = absl::flat_hash_map<NodeSlot, Resources>;
RequiredRoom room_required_before(std::int32_t priority, Draft& draft);

// Places an ask that requires one node, such as a DaemonSet's pod, and that fits its quotas. Returns whether it was
// allocated. If the node lacks room, the ask reserves it, and evicts only if that frees enough.
bool place_on_required_node(Draft& draft, ApplicationDraft& application, const WaitingAsk& waiting,
                            const NodeFilter& filter);

// What could give the ask its node, or victims there, once it has got neither. None if that is not known.
std::optional<Triggers> await_required_node(Draft& draft, const ApplicationDraft& application,
                                            const WaitingAsk& waiting, const NodeFilter& filter);

}  // namespace troupe
