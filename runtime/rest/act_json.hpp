#pragma once

#include "messages/act.hpp"
#include "runtime/base/json_writer.hpp"

namespace troupe {

// The fields of one item of `acts`.
void put_act(JsonWriter& json, const Act& act);
// An application's `acts`, the oldest first. Nothing if it has none.
void put_acts(JsonWriter& json, const ActsPtr& acts);

}  // namespace troupe
