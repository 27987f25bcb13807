#include "actors/partition/admissions.hpp"

#include <algorithm>

#include "messages/names.hpp"

namespace troupe {
namespace {

AdmissionPtr admission_of(const ApplicationEntry& application, const QueueIndex& queues) {
  const QueueEntry* queue = &queues.at(application.queue);
  Admission admission{.queue = queue->settings->path, .group = application.charges.group};
  for (; !queue->is_root(); queue = queues.parent_of(*queue)) {
    const QueueSettings& settings = *queue->settings;
    // Only the offer has the quota that tags have given a dynamic queue.
    admission.levels.push_back(
        {queue->offer ? queue->offer->quota : settings.quota, settings.properties, settings.dynamic()});
  }
  std::ranges::reverse(admission.levels);
  return std::make_shared<const Admission>(std::move(admission));
}

}  // namespace

Placement queue_for(const ApplicationSpec& spec, const ClusterModel& model) {
  if (!spec.refusal.empty()) return {.refusal = spec.refusal};
  if (spec.admission) return {.queue = spec.admission->queue};
  const auto lookup = [&](std::string_view path) -> std::optional<QueueFacts> {
    const QueueEntry* queue = model.queues.find(path);
    if (queue == nullptr) return std::nullopt;
    return QueueFacts{queue->settings->leaf, queue->settings->draining, queue->settings->config.get()};
  };
  // The protocol sends a forced application to the recovery queue sooner than to root.default. A shim that stores
  // admissions wants the queue that the application would get if it were new, wherever there is one.
  const bool skips_default = spec.forced && !spec.stores_admission;
  Placement placement =
      place_application(model.config->rules, {spec.queue, spec.user, spec.tags, skips_default}, lookup);
  return spec.forced && placement.queue.empty() ? Placement{.queue = std::string(recovery_queue)} : placement;
}

void add_admission(const ApplicationEntry& application, const QueueIndex& queues, std::vector<Notice>& notices) {
  AdmissionPtr admission;
  for (Notice& notice : notices) {
    auto* placed = std::get_if<Placed>(&notice);
    if (placed == nullptr) continue;
    if (!admission) admission = admission_of(application, queues);
    placed->admission = admission;
  }
}

}  // namespace troupe
