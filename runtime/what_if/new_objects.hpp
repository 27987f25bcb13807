#pragma once

#include <cstdint>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "runtime/kubernetes/shim/store.hpp"

namespace troupe::what_if {

// Creates objects in the copy of a store, as the API server and the controllers would.
class NewObjects {
 public:
  explicit NewObjects(kube::Store& store) : store_(store) {}

  kube::Store& store() const { return store_; }
  // A UID or a resource version that no other object has.
  std::string new_id() { return "what-if-" + std::to_string(++count_); }

  // Gives the object its UID and its creation time, and a pod its defaults. Returns the UID. A pod's PriorityClass must
  // exist; otherwise this throws BadQuestion.
  std::string create(kube::Kind kind, nlohmann::json object, const std::string& ns, Time now);
  // Gives a claim a new volume that every node reaches.
  void provision(kube::Claim claim);
  // The pod that a controller creates in place of this one, which is given as it was read. Returns its UID.
  std::string replace(kube::Pod next, Time now);

 private:
  void apply_pod_defaults(nlohmann::json& spec) const;
  void renew_claims(kube::Pod& pod);
  void renew_devices(kube::Pod& pod);

  kube::Store& store_;
  std::uint64_t count_ = 0;
};

// The pod as the watch showed it, before its PodGroup was applied.
kube::Pod as_read(const kube::Pod& pod, const kube::Store& store);

}  // namespace troupe::what_if
