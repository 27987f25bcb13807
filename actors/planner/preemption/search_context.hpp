#pragma once

#include <optional>

#include "actors/planner/preemption/claim.hpp"
#include "actors/planner/preemption/failed_preemptions.hpp"
#include "actors/planner/preemption/headroom_search.hpp"
#include "actors/planner/preemption/winnable_room.hpp"

namespace troupe {

// What a search for victims works with, whether for an ask or for a gang. All allocation lists are fresh.
struct SearchContext {
  Draft& draft;
  const Claim& claim;
  HeadroomSearch& headroom;
  FailedPreemptions& failures;
  FailedPreemptions::Key key;
  const Rival* first_gang = nullptr;  // set if room or quota is held for it against this claim
  // Either the few nodes that an ask may use, or what each node of the cluster could give.
  const SelectedNodes* few_nodes = nullptr;
  const WinnableRoom* without_victims = nullptr;
  const WinnableRoom* with_victims = nullptr;
  bool shares_nodes = true;  // with firm reservations
  Time outdated = never;     // from when time alone may make a failed search succeed

  // Whether the node's coming room is kept for a rival that the claim does not go before. The claim may then take that
  // room only together with victims, or in their place.
  bool must_yield(NodeSlot node);
  // Whether the claim may look at the node at all.
  bool may_use(NodeSlot node) const;
};

}  // namespace troupe
