#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Whether `later` names another user, queue or gang than `first`. A queue or gang that it omits is no conflict.
bool contradicts(const ApplicationInfo& later, const ApplicationInfo& first);

// Decides which pods share an application, and under which name.
//
// A pod's owner is its user and groups, the queue that it asks for and the queue that it would get. Pods with an ID
// stay together in their namespace, and with those of other namespaces if they have one owner. Pods without an ID need
// one namespace and one owner.
class ApplicationGrouper {
 public:
  explicit ApplicationGrouper(const Context& context) : context_(context) {}

  // The application that such pods last joined in this namespace, even if it has no pod left. Null if there is none.
  TrackedApplication* last_application_of(const TrackedPod& tracked) const { return at(key_in_namespace(tracked)); }
  // The application that a real pod is to join. Null if the pod is to start a new one.
  TrackedApplication* application_to_join(const TrackedPod& tracked) const;
  TrackedApplication* find(const std::string& name) const;
  // The first name that no application with real pods has: the ID, the ID with the namespace or user, or that with a
  // number.
  std::string free_name(const TrackedPod& tracked) const;

  // Creates an empty application for this pod. No other application may have the name.
  TrackedApplication& add(const TrackedPod& tracked, std::string name);
  void drop_name(TrackedApplication& app);
  void erase(TrackedApplication& app);
  // These two update the application's real pods and their count by namespace.
  void add_real(TrackedApplication& app, const TrackedPodPtr& tracked);
  static void remove_real(TrackedApplication& app, const TrackedPodPtr& tracked);

 private:
  std::string queue_of(const TrackedPod& tracked) const;
  std::string owner_of(const TrackedPod& tracked) const;
  GroupingKey key_in_namespace(const TrackedPod& tracked) const;
  TrackedApplication* at(const GroupingKey& key) const;
  void index_under(GroupingKey key, TrackedApplication& app);

  const Context& context_;
  absl::flat_hash_set<TrackedApplicationPtr> applications_;
  absl::flat_hash_map<GroupingKey, TrackedApplication*> by_key_;
  absl::flat_hash_map<std::string, TrackedApplication*> by_name_;
};

}  // namespace troupe::kube
