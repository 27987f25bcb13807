#include "actors/planner/explain/leaving_pods.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

namespace troupe {
namespace {

// The highest queue above the application that lacks the quota for its reservations until some work has left. Null if
// there is none.
const QueueEntry* queue_that_must_shrink(const ApplicationEntry& entry, const ClusterModel& model) {
  const QueueEntry* found = nullptr;
  for (const QueueEntry* queue = &model.queue_of(entry); !queue->is_root(); queue = model.queues.parent_of(*queue)) {
    if (!entry.offer->resources.awaiting.within(queue->offer->headroom)) found = queue;
  }
  return found;
}

}  // namespace

std::optional<PreemptionReport> pods_awaited_by(const ApplicationEntry& entry, const ClusterModel& model,
                                                Time /*now*/) {
  absl::flat_hash_set<NodeSlot> reserved;
  for (const auto& chunk : entry.offer->asks[Step::Reserved]) {
    for (const WaitingAsk& each : chunk->items) {
      if (each.reservation.awaits_victims) reserved.insert(each.reservation.node->slot);
    }
  }
  const QueueEntry* full = queue_that_must_shrink(entry, model);
  PreemptionReport report{.verdict = PreemptionReport::Verdict::Waits};
  for (NodeSlot node = 0; node < model.nodes.slot_count(); ++node) {
    for (const Allocation& each : model.allocations[node].leaving) {
      const Ask& ask = *each.ask;
      const bool frees_quota = full != nullptr && !ask.foreign && model.queues.is_at_or_below(ask.queue, full->id);
      if (!frees_quota && !reserved.contains(node)) continue;
      const Time evict_at = each.stage == Allocation::Stage::Noticed ? each.eviction->due : never;
      report.leaving.push_back({display_name_of(ask), ask.application, model.nodes[node].node->name, evict_at});
    }
  }
  if (report.leaving.empty()) return std::nullopt;
  const auto due = [](const PreemptionReport::Leaving& each) {
    return each.evict_at == never ? Time::min() : each.evict_at;
  };
  std::ranges::sort(report.leaving, [&](const auto& left, const auto& right) {
    return due(left) != due(right) ? due(left) > due(right) : left.pod < right.pod;
  });
  report.victims = report.leaving.size();
  report.leaving.resize(std::min(report.victims, PreemptionReport::most_listed));
  return report;
}

}  // namespace troupe
