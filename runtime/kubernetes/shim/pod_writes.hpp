#pragma once

#include <string>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// What the shim does to pods, binding aside. Each write is repeated until it is done or has lost its point.
class PodWrites {
 public:
  explicit PodWrites(Context& context) : context_(context) {}

  void remove(const TaskPtr& task);
  void evict(const TaskPtr& task, const std::string& why);
  // For a pod that has no node. It leaves its job.
  void fail(const TaskPtr& task, const std::string& reason, const std::string& why);
  // `PodScheduled`, by why the pod waits.
  void update_condition(const TaskPtr& task);

 private:
  bool doom(const TaskPtr& task, Task::Fate fate);
  void send_delete(const TaskPtr& task);

  Context& context_;
};

}  // namespace troupe::kube
