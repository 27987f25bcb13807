#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "actors/planner/model/constraints/node_rater.hpp"

namespace troupe {

// Turns ratings into points as kube-scheduler does. Each kind of preference gives 0 to 100, relative to all the nodes
// that the ask can use, and the kinds have fixed weights.
class RatingScale {
 public:
  RatingScale() = default;
  // `domains` has, for each of the rater's spreads, the number of domains that the ask can use.
  RatingScale(const NodeRater& rater, std::span<const std::size_t> domains);

  // Call this for every rating that a usable node has, before `points`.
  void include(const Rating& rating);
  // More is better.
  std::int64_t points(const Rating& rating) const;

 private:
  struct Range {
    void include(std::int64_t value) {
      min = std::min(min, value);
      max = std::max(max, value);
    }
    std::int64_t min = std::numeric_limits<std::int64_t>::max();
    std::int64_t max = std::numeric_limits<std::int64_t>::min();
  };
  struct SpreadCost {
    double per_peer = 0;
    double fixed = 0;
  };

  std::int64_t crowding(const Rating& rating) const;

  absl::InlinedVector<SpreadCost, 2> spread_costs_;
  Range taints_;
  Range affinity_;
  Range peers_;
  Range options_;
  Range crowding_;
};

}  // namespace troupe
