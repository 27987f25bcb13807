#include "actors/planner/preemption/evictions.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace troupe {
namespace {

// The highest queue, from the leaf upwards, whose quota timer has run out.
const QueueEntry& enforced_queue(QueueId leaf, const QueueIndex& queues, Time now) {
  const QueueEntry* found = &queues.at(leaf);
  for (const QueueEntry* queue = found; queue != nullptr; queue = queues.parent_of(*queue)) {
    if (queue->offer->quota_deadline <= now) found = queue;
  }
  return *found;
}

}  // namespace

std::string for_whom(const ApplicationEntry& application, const ClusterModel& model) {
  return fmt::format(": the room is for the application {} in the queue {}", application.spec->name,
                     model.queue_of(application).settings->path);
}

EvictionPtr eviction_for(const to_application::Evict& decision, const ClusterModel& model, Time now) {
  const QueueId leaf = decision.ask->queue;
  Eviction eviction{.decided = now, .due = later(now, model.queues.at(leaf).settings->policy.notice)};
  if (decision.preemptor) {
    eviction.why = std::string(decision.why) + for_whom(model.applications.at(decision.preemptor->owner), model);
    eviction.preemptor = decision.preemptor;
    eviction.preemptor_queue = model.queues.at(decision.preemptor->queue).settings->path;
  } else {
    eviction.why = fmt::format("{}: {}", decision.why, enforced_queue(leaf, model.queues, now).settings->path);
    eviction.for_quota = true;
  }
  return std::make_shared<const Eviction>(std::move(eviction));
}

EvictionPtr restored_eviction(Eviction reported, const QueuePolicy& policy, Time now) {
  reported.due = std::min(reported.due, later(std::min(reported.decided, now), policy.notice));
  reported.decided = now;
  reported.preemptor = nullptr;
  reported.restored = true;
  return std::make_shared<const Eviction>(std::move(reported));
}

std::int64_t notices_under(std::string_view budget, const ApplicationIndex& applications) {
  std::int64_t count = 0;
  for (const ApplicationId id : applications.under_notice()) {
    for (const NoticedAllocation& victim : applications.at(id).offer->noticed) {
      count += std::ranges::count(DisruptionBudgets::covering(*victim.ask), budget);
    }
  }
  return count;
}

void count_notices(const std::vector<Notice>& notices, DisruptionBudgets& budgets) {
  for (const Notice& each : notices) {
    const auto* notice = std::get_if<EvictionNotice>(&each);
    if (notice == nullptr || (notice->eviction && !notice->eviction->restored)) continue;
    budgets.count_eviction(*notice->ask, notice->eviction ? 1 : -1);
  }
}

}  // namespace troupe
