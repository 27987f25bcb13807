#pragma once

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// Whether an ask that awaits victims will still get its room and quota once all that is leaving has gone. Rules about
// other allocations are not checked, as a gang's members depend on each other for those.
bool will_get_its_room(const WaitingAsk& waiting, const ApplicationDraft& application, Draft& draft);

// Whether the ask must leave the node's free room to another firm reservation that fits it, and could not win it back:
// that one came first and requires the node, or may not count on the victims that are under notice for this ask.
bool must_leave_free_room(const Ask& ask, NodeSlot node, Draft& draft);

}  // namespace troupe
