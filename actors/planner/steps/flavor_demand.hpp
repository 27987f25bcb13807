#pragma once

#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/draft/flavor_quota.hpp"

namespace troupe {

// What asks would be charged if there were any number of nodes like those that they can use. So it tells an ask that
// only lacks room from one that lacks quota on every flavor. It is valid until the nodes change.
class FlavorDemand {
 public:
  explicit FlavorDemand(Draft& draft) : draft_(draft) {}

  // On flavors that `quota` allows, if there are any. Otherwise the charge exceeds it.
  Resources charge_of(const Ask& ask, const FlavorQuota& quota);
  // The same for the asks that the application must have placed together, beyond the quota that it holds for them. It
  // has only flavored types.
  Resources charge_of_gang(const ApplicationDraft& application);

 private:
  // Judging a class of asks may visit every node. Any further ones are taken to suit every group.
  static constexpr std::size_t max_judged_classes = 256;

  // The groups with a node that the ask could use if that were empty, those with the fewest flavors first.
  const std::vector<FlavorsPtr>& groups_for(const Ask& ask);
  std::vector<FlavorsPtr> find_groups(const Ask& ask, const NodeFilter& filter, bool judges) const;

  Draft& draft_;
  absl::flat_hash_map<std::pair<Shape, std::uint64_t>, std::vector<FlavorsPtr>> groups_;
};

}  // namespace troupe
