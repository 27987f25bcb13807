#pragma once

#include <functional>
#include <string>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Whether a status patch needs no retry after this answer. A refusal is logged and otherwise ignored.
bool status_patch_is_done(const Pod& pod, const Answer& answer);

// Deletes and fails pods. Each write is retried until it succeeds or is no longer needed.
class PodTerminator {
 public:
  explicit PodTerminator(Context& context) : context_(context) {}

  void remove(const TrackedPodPtr& tracked);
  // For a pod whose end has begun. `give_up`, if given, is called in place of a retry once it has been refused for
  // long.
  void send_delete(const TrackedPodPtr& tracked, std::function<void()> give_up = nullptr);
  // Sets the phase of a pod that has no node to Failed. The pod leaves its application.
  void fail(const TrackedPodPtr& tracked, const std::string& reason, const std::string& why);

 private:
  // Returns false if the shim is already ending the pod.
  bool begin(const TrackedPodPtr& tracked, EndEvent event);

  Context& context_;
};

}  // namespace troupe::kube
