#pragma once

#include <set>
#include <string>

#include <absl/container/btree_map.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Keeps the pods whose user's groups are still being looked up, and marks them dirty when the resolver has news.
class GroupWaits {
 public:
  explicit GroupWaits(Context& context) : context_(context) {}

  // Before the first step: looks up the users of the store's pods, and returns when to ask again, or `never` once the
  // step may be taken. Only that step restores what an earlier process had begun, so it waits a little for them.
  Time prepare_start(Time now);
  // Whether the pod has to wait for its groups. If so, it is kept, and gets the reason.
  bool holds_back(const TrackedPodPtr& tracked);
  void forget(const TrackedPodPtr& tracked);

 private:
  struct Waiting {
    PodSet pods;
    std::string failure;  // of the latest look-up
  };

  void poll_after(Duration pause);
  void poll();

  Context& context_;
  absl::btree_map<std::string, Waiting> by_user_;
  Duration pause_{};  // before the next poll
  Time next_poll_ = never;
  Time start_deadline_ = never;
  std::set<std::string> users_at_start_;  // those whose look-up has not ended
};

}  // namespace troupe::kube
