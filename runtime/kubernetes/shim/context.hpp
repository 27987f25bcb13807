#pragma once

#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "messages/requests.hpp"
#include "runtime/kubernetes/shim/event_recorder.hpp"
#include "runtime/kubernetes/shim/queue_placer.hpp"
#include "runtime/kubernetes/shim/shim.hpp"
#include "runtime/kubernetes/shim/tracked_application.hpp"
#include "runtime/kubernetes/volumes/volume_matcher.hpp"

namespace troupe::kube {

// What the shim's parts share. A part that learns something records it on a pod or an application and marks that dirty.
// Everything dirty is reconciled before the step ends.
struct Context {
  Context(Store& store, ShimOptions given)
      : store(store),
        options(std::move(given)),
        writes(timers, RateLimit(options.qps, options.burst), options.writes),
        events(writes, timers, {store.options().scheduler_names.first(), options.instance}),
        random(options.seed) {}

  void mark_dirty(const TrackedPodPtr& tracked) {
    if (!std::exchange(tracked->dirty, true)) dirty_pods.push_back(tracked);
  }
  void mark_dirty(TrackedApplication& app) {
    if (!std::exchange(app.dirty, true)) dirty_applications.push_back(app.shared_from_this());
  }
  void mark_pods_dirty(const TrackedApplication& app) {
    for (const TrackedPodPtr& tracked : app.placeholders) mark_dirty(tracked);
    for (const TrackedPodPtr& tracked : app.real) mark_dirty(tracked);
  }
  // Of the devices that a ResourceClaim has.
  void mark_pools_dirty(const std::string& key) {
    const ResourceClaim* claim = store.device_cache().claim(key);
    if (claim == nullptr || !claim->allocation) return;
    for (const DevicePick& each : claim->allocation->devices) dirty_pools.insert(each.pool);
  }
  // The next delay of a back-off that grows from one second to thirty.
  Duration back_off(std::optional<Backoff>& backoff) {
    using namespace std::chrono_literals;
    if (!backoff) backoff.emplace(1s, 30s, static_cast<std::uint32_t>(random()));
    return backoff->next();
  }

  Store& store;
  ShimOptions options;
  Timers timers;
  WriteQueue writes;
  EventRecorder events;
  std::mt19937_64 random;
  Visits visits;
  QueuePlacer placer{store};
  VolumeMatcher volume_matcher{store.storage_cache(), store.nodes()};
  std::vector<Input> node_removals;  // the core takes these only in a request of their own
  std::vector<Input> inputs;
  std::vector<TrackedPodPtr> dirty_pods;
  std::vector<TrackedApplicationPtr> dirty_applications;
  std::set<std::string> dirty_pools;
};

}  // namespace troupe::kube
