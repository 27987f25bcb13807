#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/context.hpp"
#include "runtime/kubernetes/shim/pod_terminator.hpp"

namespace troupe::kube {

// Victims that are deleted only once all of them are marked. A restart then finds a gang whole, or every survivor
// marked.
struct DeletionBatch {
  std::vector<TrackedPodPtr> marked;
  std::size_t awaited = 0;  // marks, and the end of the step while more pods may join
};

// Gives victims their notice, calls it off, and evicts them. Each step is recorded on the pod, for a restart.
class Evictor {
 public:
  // A pod that the API server would not delete is no victim for this long.
  static constexpr Duration pause_after_giving_up = std::chrono::minutes(10);

  Evictor(Context& context, PodTerminator& terminator) : context_(context), terminator_(terminator) {}

  // A victim whose Binding has not been sent only loses its place. Returns whether that is so.
  bool send_back_if_unbound(const TrackedPodPtr& tracked);
  // A victim stays if its node has left the node selector, and the core gets it anew. Returns whether that is so.
  bool spare_if_outside(const TrackedPodPtr& tracked);
  void give_notice(const TrackedPodPtr& tracked, const EvictionPtr& eviction);
  void call_off(const TrackedPodPtr& tracked);
  void evict(const TrackedPodPtr& tracked, std::string_view why);
  // Call it after a step's evictions.
  void close_batches();
  // Calls off what is recorded for a pod that the core no longer counts as running in an application.
  void reconcile(const TrackedPodPtr& tracked);

 private:
  std::shared_ptr<DeletionBatch> batch_for(const TrackedPod& tracked);
  void set_mark(const TrackedPodPtr& tracked, EvictionPtr eviction);
  void write_mark(const TrackedPodPtr& tracked);
  void note_marked(const TrackedPodPtr& tracked);
  void count_down(DeletionBatch& batch);
  void give_up(const TrackedPodPtr& tracked);

  Context& context_;
  PodTerminator& terminator_;
  // Those of indivisible gangs, in this step.
  std::vector<std::shared_ptr<DeletionBatch>> open_batches_;
  absl::flat_hash_map<const TrackedApplication*, std::size_t> batch_of_gang_;
};

}  // namespace troupe::kube
