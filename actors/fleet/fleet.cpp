#include "actors/fleet/fleet.hpp"

#include <algorithm>

namespace troupe {

std::vector<NodeWork> Fleet::sort(std::vector<NodeDecision> changes) {
  std::vector<NodeWork> batches;
  batches.reserve(std::min(changes.size(), places_.size()));
  for (NodeDecision& change : changes) {
    if (change.node >= places_.size()) places_.resize(change.node + 1);
    std::uint32_t& place = places_[change.node];
    if (place == 0) {
      batches.emplace_back().node = change.node;
      place = static_cast<std::uint32_t>(batches.size());
    }
    batches[place - 1].events.push_back(std::move(change.event));
  }
  for (const NodeWork& batch : batches) places_[batch.node] = 0;
  return batches;
}

void Fleet::await(std::size_t reports) {
  awaited_ = reports;
  report_.nodes.reserve(reports);
}

}  // namespace troupe
