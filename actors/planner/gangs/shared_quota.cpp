#include "actors/planner/gangs/shared_quota.hpp"

#include <algorithm>

namespace troupe {

bool SharedQuota::applies_to(const ApplicationEntry& application, const QueueIndex& queues) const {
  if (queue != QueueId{}) return queues.is_at_or_below(application.queue, queue);
  const std::vector<LimitId>& own = application.charges.limits;
  return std::find(own.begin(), own.end(), limit) != own.end();
}

std::vector<SharedQuota> shared_quotas_of(const ApplicationEntry& application, const ClusterModel& model) {
  std::vector<SharedQuota> quotas;
  const auto add = [&](SharedQuota quota, const Resources& usage, std::uint64_t slots, std::uint64_t running) {
    if (quota.max.empty() && slots == 0) return;
    quota.headroom = quota.max;
    quota.headroom.use_up(usage);
    if (const GangOffer* gang = application.offer->gang.with_members()) quota.give_back(gang->credit);
    quota.lacks_slot = slots > 0 && !quota.has_started(*application.offer);
    quota.free_slots = saturated(Amount{slots} - running);
    quotas.push_back(std::move(quota));
  };
  for (const QueueEntry* queue = &model.queue_of(application); queue != nullptr;
       queue = model.queues.parent_of(*queue)) {
    const QueueOffer& offer = *queue->offer;
    add({.queue = queue->id, .max = queue->is_root() ? Resources() : offer.quota.max}, offer.resources.allocated,
        offer.quota.max_applications, offer.running);
  }
  for (const LimitId id : application.charges.limits) {
    const LimitUsage& limit = model.applications.limits().at(id);
    add({.limit = id, .max = limit.max_resources}, limit.usage, limit.max_applications, limit.applications);
  }
  return quotas;
}

bool fits_all(const Resources& size, const std::vector<SharedQuota>& quotas) {
  return std::all_of(quotas.begin(), quotas.end(), [&](const SharedQuota& each) { return size.within(each.headroom); });
}

}  // namespace troupe
