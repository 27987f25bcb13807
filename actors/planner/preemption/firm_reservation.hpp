#pragma once

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// A search for victims supposes that the asks with firm reservations are placed, unless more nodes than this have some.
inline constexpr std::size_t max_nodes_with_supposed_asks = 256;

// Whether an ask that awaits victims will still get its room and quota once all that is leaving has gone. Rules about
// other allocations are not checked, as a gang's members depend on each other for those.
bool will_get_its_room(const WaitingAsk& waiting, const ApplicationDraft& application, Draft& draft);

// Whether the ask must leave the node's free room to another firm reservation that fits it, and could not win it back:
// that one came first and requires the node, or may not count on the victims that are under notice for this ask.
bool must_leave_free_room(const Ask& ask, NodeSlot node, Draft& draft);

}  // namespace troupe
