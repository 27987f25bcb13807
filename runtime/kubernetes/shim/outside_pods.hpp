#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/node_tracker.hpp"
#include "runtime/kubernetes/shim/pod_label_index.hpp"

namespace troupe::kube {

// Decides which pods on the nodes outside the node selector the core must know of, and has their nodes kept in the
// core. Those are our own pods, which count in their queues, and the pods that a required rule between pods ties to
// ours across nodes.
class OutsidePods {
 public:
  OutsidePods(Context& context, NodeTracker& nodes) : context_(context), nodes_(nodes) {}

  // Call it before each sync of a pod.
  void reconcile(const TrackedPodPtr& tracked);
  // Whether the pod is on such a node, and the core need not know of it.
  bool hides(const TrackedPodPtr& tracked) const;

 private:
  struct Place {
    std::string node;
    SharedLabels labels;
    bool matters = false;
  };

  bool matters(const Pod& pod) const;
  void note_place(const TrackedPodPtr& tracked);
  void note_sought_peers(const TrackedPod& tracked);
  void add_sought(const Selector& selector);

  Context& context_;
  NodeTracker& nodes_;
  absl::btree_map<TrackedPodPtr, Place, ByArrival> placed_;
  PodLabelIndex<TrackedPodPtr> hidden_;  // those that do not matter, as if they had one namespace
  // The labels that our waiting pods seek or shun on other nodes: those of each pod, and how many pods name each.
  absl::flat_hash_map<const TrackedPod*, std::vector<Selector>> sought_by_;
  absl::flat_hash_map<Selector, std::size_t> sought_;
};

}  // namespace troupe::kube
