#pragma once

#include <string>

#include "runtime/kubernetes/shim/device_binder.hpp"
#include "runtime/kubernetes/volumes/pod_storage.hpp"

namespace troupe::kube {

// Gets volumes for a placed pod's unbound claims, and hands the pod to the DeviceBinder once all are bound. The pod
// keeps its allocation meanwhile.
class ClaimBinder {
 public:
  ClaimBinder(Context& context, Binder& binder, DeviceBinder& device_binder)
      : context_(context),
        binder_(binder),
        device_binder_(device_binder),
        storage_cache_(context.store.storage_cache()) {}

  // Starts the bind of a pod that the core has placed. If the node no longer suits the pod's volumes, the pod asks the
  // core again.
  void start(const TrackedPodPtr& tracked, const std::string& node);
  // Checks whether the claims that the pod waits for are now bound, or never will be.
  void reconcile(const TrackedPodPtr& tracked, const PodStorage& storage);

 private:
  void commit(const TrackedPodPtr& tracked, const ClaimBinding& binding);
  void write(const TrackedPodPtr& tracked, Call call, std::function<void()> undo);
  void fail(const TrackedPodPtr& tracked, const std::string& cause);

  Context& context_;
  Binder& binder_;
  DeviceBinder& device_binder_;
  StorageCache& storage_cache_;
};

}  // namespace troupe::kube
