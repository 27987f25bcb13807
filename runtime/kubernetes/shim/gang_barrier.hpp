#pragma once

#include "runtime/kubernetes/shim/binder.hpp"
#include "runtime/kubernetes/shim/context.hpp"
#include "runtime/kubernetes/shim/pod_terminator.hpp"

namespace troupe::kube {

// Holds back a gang's binds until every member that exists is ready and every one to come has a bound placeholder. The
// core places them in one step, but a volume, a node or a placeholder can fail before the first bind.
class GangBarrier {
 public:
  GangBarrier(Context& context, Binder& binder, PodTerminator& terminator)
      : context_(context), binder_(binder), terminator_(terminator) {}

  // Lets the ready pods of an application with a gang bind, if they may.
  void reconcile(TrackedApplication& app);

 private:
  void check_for_stall_soon(TrackedApplication& app);
  void give_back(TrackedApplication& app);

  Context& context_;
  Binder& binder_;
  PodTerminator& terminator_;
};

}  // namespace troupe::kube
