#pragma once

#include <map>
#include <memory>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "actors/partition/queue_placement.hpp"
#include "runtime/engine/gateway.hpp"
#include "runtime/kubernetes/shim/store.hpp"

namespace troupe::kube {

// Predicts a pod's queue with the core's placement rules, to tell which pods may share an application. It sees only the
// configured queues, so that the answer is the same after a restart.
class QueuePlacer {
 public:
  explicit QueuePlacer(const Store& store) : store_(store) {}

  // Begins a step with the configuration in force, and returns whether that has changed.
  bool use(std::shared_ptr<const Registration> registration);
  // Whether the resolver has to give these pods their groups.
  bool needs_groups(const ApplicationInfo& app_info) const;
  // The resolver's answer, which is the same throughout a step, however its look-ups go meanwhile.
  const UserGroups& groups_of(const std::string& user, Time now) const;
  // The queue of such pods cannot be told until this is true.
  bool knows_groups(const ApplicationInfo& app_info, Time now) const;
  // Fills in the groups, or the refusal.
  void resolve(ApplicationSpec& spec, Time now) const;
  // The queue of an application that this pod starts, or why that would be rejected.
  Placement place(const Pod& pod, const ApplicationInfo& app_info, Time now) const;
  // Whether that queue places gangs whole, or the queue of `admission` if that is not null.
  bool places_gangs_whole(const Pod& pod, const Admission* admission, Time now) const;
  // Whether any queue has, or would get, a `preemption.minRuntime`.
  bool has_min_runtime() const { return has_min_runtime_; }

 private:
  const Store& store_;
  std::shared_ptr<const Registration> registration_;
  const PartitionConfig* partition_ = nullptr;
  bool has_min_runtime_ = false;
  absl::flat_hash_map<std::string, const QueueConfig*> queues_;  // by path
  mutable std::map<std::string, UserGroups> groups_;             // by user, for this step
};

}  // namespace troupe::kube
