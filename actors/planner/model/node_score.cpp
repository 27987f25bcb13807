#include "actors/planner/model/node_score.hpp"

namespace troupe {

double node_score(const NodeOrder& order, const Resources& capacity, const Resources& free) {
  double used = 0;
  double weights = 0;
  for (const auto& [type, weight] : order.weights) {
    const Amount whole = capacity[type];
    if (whole == 0 || weight == 0) continue;
    used += weight * (1 - to_double(free[type]) / to_double(whole));
    weights += weight;
  }
  const double usage = weights == 0 ? 0 : used / weights;
  return order.policy == NodePolicy::Binpacking ? -usage : usage;
}

}  // namespace troupe
