#pragma once

#include <string>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Sends each pod's Binding, and follows it until the outcome is known. The pod keeps its allocation until then.
class Binder {
 public:
  explicit Binder(Context& context) : context_(context) {}

  // Binds a pod whose claims are all bound to its target node.
  // A gang's pod waits for `resume`.
  void start(const TrackedPodPtr& tracked);
  void resume(const TrackedPodPtr& tracked);
  // Releases the pod's allocation and posts `event`. The pod asks again after a back-off.
  void give_up(const TrackedPodPtr& tracked, Event event);

 private:
  struct Attempt {
    TrackedPodPtr tracked;
    std::uint32_t serial = 0;
    int unanswered = 0;  // earlier requests that the server may still act on

    bool wanted() const;
  };

  void send(const Attempt& attempt);
  bool handle_answer(const Attempt& attempt, const Answer& answer);
  // Reads the pod to learn whether a Binding with an unclear answer was applied.
  void read_back(const Attempt& attempt, bool may_yet_land, const std::string& failure);
  void succeed(const TrackedPodPtr& tracked);
  void fail(const TrackedPodPtr& tracked, const std::string& failure);

  Context& context_;
};

}  // namespace troupe::kube
