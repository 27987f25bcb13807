#include "actors/planner/gangs/overrunners.hpp"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_map.h>

namespace troupe {

std::vector<const ApplicationEntry*> overdue_borrowers(const Draft& draft, const ApplicationEntry& gang) {
  std::vector<const ApplicationEntry*> overdue;
  const ApplicationIndex& applications = draft.model().applications;
  for (const auto& [end, id] : applications.by_end()) {
    if (end >= draft.now()) break;
    const ApplicationEntry& each = applications.at(id);
    if (id != gang.id && each.offer->backfilled && !each.offer->overran) overdue.push_back(&each);
  }
  std::ranges::reverse(overdue);
  return overdue;
}

std::vector<ApplicationId> needed_among(const std::vector<const ApplicationEntry*>& overdue, const Gang& gang,
                                        std::vector<NodeSpace> spaces, std::vector<SharedQuota> quotas,
                                        const FlavorQuota& flavors, Draft& draft) {
  absl::flat_hash_map<ApplicationId, std::vector<std::pair<NodeSpace*, const Ask*>>> allocations;
  for (const ApplicationEntry* each : overdue) allocations.try_emplace(each->id);
  for (NodeSpace& space : spaces) {
    for (const AskPtr& allocation : draft.model().allocations[space.node].may_end) {
      if (const auto own = allocations.find(allocation->owner); own != allocations.end())
        own->second.emplace_back(&space, allocation.get());
    }
  }
  const auto count_as_gone = [&](const ApplicationEntry& application, int sign) {
    for (const auto& [space, allocation] : allocations.at(application.id)) space->room.add(allocation->size(), sign);
    Resources freed;
    freed.add(application.offer->resources.allocated, sign);
    for (SharedQuota& quota : quotas) {
      if (quota.applies_to(application, draft.model().queues)) quota.give_back(freed);
    }
  };
  std::vector<ApplicationId> needed;
  for (const ApplicationEntry* each : overdue) {
    count_as_gone(*each, -1);
    if (fits_all(gang.total, quotas) && Packer(draft, gang, flavors).pack(spaces, Packer::Preference::ReadyRoom))
      continue;
    count_as_gone(*each, 1);
    needed.push_back(each->id);
  }
  return needed;
}

}  // namespace troupe
