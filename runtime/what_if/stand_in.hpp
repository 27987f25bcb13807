#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/shim/shim.hpp"
#include "runtime/what_if/new_objects.hpp"
#include "runtime/what_if/outcome_recorder.hpp"

namespace troupe::what_if {

// Stands in for the cluster behind the copy of a store. Every call succeeds at once, a deleted pod takes its whole
// grace period, and a controller replaces each pod that is evicted. No pod ends by itself.
class StandIn {
 public:
  StandIn(NewObjects& objects, const kube::Shim& shim, OutcomeRecorder& recorder, Time now);

  kube::Answer handle(const kube::Call& call);
  // Learns why the shim will delete pods.
  void take(const Notices& notices);
  void evict(const kube::Pod& pod, std::string why, const Eviction* eviction = nullptr);
  // Frees the claims of the pods that have gone, and returns whether there were any. Kubernetes does that only after
  // it has seen them go, so their other room is free first.
  bool release_claims();
  void advance_to(Time now) { timers_.advance_to(now); }
  Time next() const { return timers_.next(); }
  Subject subject_of(const kube::Pod& pod) const;

 private:
  void write_pod(const kube::Call& call, std::string_view subresource);
  void bind(const kube::Pod& pod, std::string node);
  // Returns the time until it is gone.
  Duration terminate(const kube::Pod& pod);
  void remove(const std::string& uid);
  const std::vector<std::string>& pods_owned_by(const std::string& uid);

  NewObjects& objects_;
  kube::Store& store_ = objects_.store();
  const kube::Shim& shim_;
  OutcomeRecorder& recorder_;
  kube::Timers timers_;
  absl::flat_hash_map<std::string, Released> releases_;  // by UID
  absl::flat_hash_set<std::string> deleted_;
  std::vector<kube::PodPtr> gone_with_claims_;
  std::optional<absl::flat_hash_map<std::string, std::vector<std::string>>> by_owner_;  // built when first needed
};

}  // namespace troupe::what_if
