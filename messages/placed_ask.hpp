#pragma once

#include <optional>

#include "messages/ask.hpp"

// An ask's size and traits can depend on its node, as when it asks for all devices there. So the planner grants it in
// its placed form, which has the same ID, and its application takes it back to its waiting form if it loses the node.
namespace troupe {

// Whether it has claims that are still to get devices.
inline bool needs_devices(const Ask& ask) { return ask.traits && ask.traits->constraints->devices; }

// The ask with these devices, and counted as them.
Ask with_picks(const Ask& waiting, std::shared_ptr<const DevicePicks> picks);

// A shim's update of an ask, in the form in which the ask has been placed. None if it needs no change for that.
std::optional<Ask> placed_like(const Ask& update, const Ask& placed);

// The same object if it is no placed form.
AskPtr waiting_form_of(AskPtr ask);

}  // namespace troupe
