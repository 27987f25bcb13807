#pragma once

#include <optional>

#include "actors/planner/gangs/held_room.hpp"
#include "actors/planner/gangs/node_space.hpp"
#include "actors/planner/gangs/waiting_gang.hpp"

namespace troupe {

// Fits a whole gang into the room that is free now, in the narrowest of its preferred topologies that takes it. With
// `held`, it keeps to the room that the first gang leaves. It leaves the draft as it was.
//
// It asks the node index for each member's node, so its work does not grow with the number of nodes.
std::optional<Packing> pack_now(Draft& draft, const WaitingGang& waiting, const HeldRoom* held,
                                const FlavorQuota& flavors);

}  // namespace troupe
