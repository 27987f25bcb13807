#pragma once

#include <cstdint>

#include "actors/planner/draft/draft.hpp"

namespace troupe {

enum class ReservedGang : std::uint8_t { Placed, Waits, Failed };

// Places a gang that has not started and whose members have firm reservations, once all of them have room. A member
// whose own node has none yet may take another.
ReservedGang place_reserved_gang(ApplicationDraft& application, Draft& draft);

}  // namespace troupe
