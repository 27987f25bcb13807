#pragma once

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

  // Takes the configuration in force, and returns whether it has changed.
  bool use(std::shared_ptr<const Registration> registration);
  UserResolver& users() const { return *registration_->users; }
  // The queue of an application that this pod starts, or why that would be rejected.
  Placement place(const Pod& pod, const ApplicationInfo& app_info, Time now) const;
  // Whether that queue places gangs whole, or the queue of `admission` if that is not null.
  bool places_gangs_whole(const Pod& pod, const Admission* admission, Time now) const;

 private:
  const Store& store_;
  std::shared_ptr<const Registration> registration_;
  const PartitionConfig* partition_ = nullptr;
  absl::flat_hash_map<std::string, const QueueConfig*> queues_;  // by path
};

}  // namespace troupe::kube
