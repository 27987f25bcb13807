#include "actors/fleet/fleet.hpp"

#include <string>

#include <doctest/doctest.h>
#include <fmt/format.h>

namespace troupe {

TEST_CASE("the fleet makes one batch for each node, and keeps the order of its events") {
  Fleet fleet;
  const auto sorted = [&](const std::vector<NodeSlot>& slots) {
    std::vector<NodeDecision> changes;
    changes.reserve(slots.size());
    for (const NodeSlot slot : slots) changes.push_back({slot, to_node::Vacate{static_cast<AskId>(changes.size())}});
    std::string text;
    for (const NodeWork& batch : fleet.sort(std::move(changes))) {
      text += fmt::format(" n{}:", batch.node);
      for (const NodeEvent& event : batch.events)
        text += std::to_string(static_cast<int>(std::get<to_node::Vacate>(event).ask));
    }
    return text;
  };
  CHECK(sorted({7, 2, 7, 0, 2, 7}) == " n7:025 n2:14 n0:3");
  CHECK(sorted({2, 9, 2}) == " n2:02 n9:1");
}

}  // namespace troupe
