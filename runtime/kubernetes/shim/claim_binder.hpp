#pragma once

#include <string>

#include "runtime/kubernetes/shim/binder.hpp"
#include "runtime/kubernetes/volumes/pod_storage.hpp"

namespace troupe::kube {

// Gets volumes for a placed pod's open claims, and hands it to the binder once all are bound. It keeps its room
// meanwhile.
class ClaimBinder {
 public:
  ClaimBinder(Context& context, Binder& binder)
      : context_(context), binder_(binder), inventory_(context.store.inventory()) {}

  // If the node no longer suits the pod's volumes, the pod asks the core again.
  void start(const TaskPtr& task, const std::string& node);
  // For a task that was touched.
  void review(const TaskPtr& task);

 private:
  void commit(const TaskPtr& task, const Pledge& pledge);
  void write(const TaskPtr& task, Call call, std::function<void()> undo);
  void fail(const TaskPtr& task, const std::string& cause);

  Context& context_;
  Binder& binder_;
  Inventory& inventory_;
};

}  // namespace troupe::kube
