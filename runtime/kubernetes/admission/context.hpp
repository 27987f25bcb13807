#pragma once

#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/admission/policy.hpp"
#include "runtime/kubernetes/config_maps/map_pair.hpp"
#include "runtime/kubernetes/objects/scheduler_names.hpp"

namespace simdjson::dom {
class element;  // NOLINT(readability-identifier-naming)
}

namespace troupe::kube::admission {

// The scheduler that the webhook works for.
struct Scheduler {
  std::string space = "default";  // of its ConfigMaps
  SchedulerNames names;
  std::string account;  // the user name that it logs in with
};

// All that a verdict depends on, besides the request.
class ReviewContext {
 public:
  explicit ReviewContext(Scheduler scheduler) : scheduler_(std::move(scheduler)) {}

  void put_namespace(const simdjson::dom::element& object);
  void remove_namespace(const std::string& name) { spaces_.erase(name); }
  void put_priority_class(const simdjson::dom::element& object);
  void remove_priority_class(const std::string& name) { preemptible_.erase(name); }
  // Returns the faults of the webhook's own settings.
  std::vector<std::string> set_maps(MapPair maps);

  const Scheduler& scheduler() const { return scheduler_; }
  const MapPair& maps() const { return maps_; }
  const Policy& policy() const { return policy_; }
  bool is_processed(const std::string& space) const;
  bool is_labelled(const std::string& space) const;
  // Empty for a class that the watch has not yet brought.
  std::optional<bool> allows_preemption(const std::string& priority_class) const;

 private:
  // What a namespace's annotations say in place of the policy's lists.
  struct Overrides {
    std::optional<bool> processed;
    std::optional<bool> labelled;
  };

  Overrides overrides_of(const std::string& space) const;

  Scheduler scheduler_;
  MapPair maps_;
  Policy policy_;
  absl::flat_hash_map<std::string, Overrides> spaces_;
  absl::flat_hash_map<std::string, bool> preemptible_;
};

}  // namespace troupe::kube::admission
