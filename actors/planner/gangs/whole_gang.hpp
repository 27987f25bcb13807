#pragma once

#include "actors/planner/gangs/protection.hpp"
#include "actors/planner/gangs/waiting_gang.hpp"

// Places a gang in one step. `protection` is null if no room is held.
namespace troupe {

// A quick test: false is certain, but true may be wrong.
bool may_place_whole_gang(const ApplicationDraft& application, const WaitingGang& waiting, const Protection* protection,
                          Draft& draft);

// Adds the triggers for a gang that could not be placed. Returns false if they are not known, as it may lack only what
// is held for the first gang, or a packing.
bool await_place(const ApplicationDraft& application, const WaitingGang& waiting, Draft& draft, Triggers& triggers);
// Places all of the application's gang, if it fits now.
bool place_whole_gang(ApplicationDraft& application, const WaitingGang& waiting, Protection* protection, Draft& draft);

}  // namespace troupe
