#pragma once

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// Whether an ask that awaits victims will still get its room and quota once all that is leaving has gone. Rules about
// other allocations are not checked, as a gang's members depend on each other for those.
bool will_get_its_room(const WaitingAsk& waiting, const ApplicationDraft& application, Draft& draft);

}  // namespace troupe
