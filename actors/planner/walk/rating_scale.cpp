#include "actors/planner/walk/rating_scale.hpp"

#include <cmath>

namespace troupe {
namespace {

constexpr std::int64_t full = 100;
constexpr std::int64_t taint_weight = 3;
constexpr std::int64_t usual_weight = 2;

std::int64_t share_of(std::int64_t part, std::int64_t whole) { return whole <= 0 ? 0 : full * part / whole; }

}  // namespace

RatingScale::RatingScale(const NodeRater& rater, std::span<const std::size_t> domains) {
  for (std::size_t index = 0; index < domains.size(); ++index)
    spread_costs_.push_back({std::log(static_cast<double>(domains[index] + 2)), rater.spreads[index].max_skew - 1.0});
}

void RatingScale::include(const Rating& rating) {
  taints_.include(rating.taints);
  affinity_.include(rating.affinity);
  peers_.include(rating.peers);
  options_.include(rating.options);
  if (!rating.crowds.empty()) crowding_.include(crowding(rating));
}

std::int64_t RatingScale::points(const Rating& rating) const {
  std::int64_t usual = share_of(rating.affinity, affinity_.max) + share_of(rating.options, options_.max);
  if (peers_.max > peers_.min) {
    // In floating point, which rounds some shares down by one more than integers would.
    const double share = static_cast<double>(rating.peers - peers_.min) / static_cast<double>(peers_.max - peers_.min);
    usual += static_cast<std::int64_t>(full * share);
  }
  if (!rating.crowds.empty())
    usual += crowding_.max <= 0 ? full : share_of(crowding_.max + crowding_.min - crowding(rating), crowding_.max);
  return taint_weight * (full - share_of(rating.taints, taints_.max)) + usual_weight * usual;
}

std::int64_t RatingScale::crowding(const Rating& rating) const {
  double sum = 0;
  for (std::size_t index = 0; index < rating.crowds.size(); ++index)
    sum += rating.crowds[index] * spread_costs_[index].per_peer + spread_costs_[index].fixed;
  return std::llround(sum);
}

}  // namespace troupe
