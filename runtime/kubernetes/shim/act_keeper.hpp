#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/act_book.hpp"
#include "runtime/kubernetes/shim/application_grouper.hpp"
#include "runtime/kubernetes/shim/pod_tracker.hpp"

namespace troupe::kube {

// Gives each application the acts that are about it, from operators' records and from its pods' annotations, and tells
// the core those that are in force.
class ActKeeper {
 public:
  ActKeeper(Context& context, const PodTracker& pods, const ApplicationGrouper& grouper)
      : context_(context), pods_(pods), grouper_(grouper) {}

  void handle_map_change();
  // Call it when a pod has joined its application, or has changed.
  void handle_pod(TrackedApplication& app, const TrackedPodPtr& tracked);
  // Call it after a submission, and before the application's pods are sent.
  void reconcile(TrackedApplication& app);

 private:
  TrackedApplication* application_of(const ActRecord& record) const;
  void attach(const std::string& key, TrackedApplication& app);
  void update(TrackedApplication& app);
  void send(const TrackedApplication& app, const std::optional<Act>& act, std::optional<Act>& sent);
  void keep_carrier(TrackedApplication& app);
  void annotate(const TrackedPodPtr& tracked);

  Context& context_;
  const PodTracker& pods_;
  const ApplicationGrouper& grouper_;
  ActBook book_{context_};
  absl::flat_hash_map<std::string, std::vector<std::weak_ptr<TrackedApplication>>> applications_by_key_;
  PodSet being_annotated_;
};

}  // namespace troupe::kube
