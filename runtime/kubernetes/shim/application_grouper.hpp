#pragma once

#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Whether a scheduler has given the pod a reason to wait.
bool was_told_to_wait(const Pod& pod);

// Whether a waiting pod without an ID was in the record's application, although the rules now give it `queue`, or none.
bool waited_under_other_rules(const Pod& pod, const std::string& queue, const AdmissionRecord& record);

// Whether `later` names another user, queue or gang than `first`. A queue or gang that it omits is no conflict.
bool contradicts(const ApplicationInfo& later, const ApplicationInfo& first);

// A pod that is joining an application.
struct Newcomer {
  TrackedPodPtr tracked;
  std::optional<std::string> queue;  // that it would get, once the grouper has needed it; empty if it would be rejected
};

// Decides which pods share an application, and under which name.
//
// A pod's owner is its user and groups, the queue that it asks for and the queue that it would get. Pods with an ID
// stay together in their namespace, and with those of other namespaces if they have one owner. Pods without an ID need
// one namespace and one owner. A pod with an admission record goes back to the application that the record names.
class ApplicationGrouper {
 public:
  explicit ApplicationGrouper(const Context& context) : context_(context) {}

  // The application that such pods last joined in this namespace, even if it has no pod left. Null if there is none.
  TrackedApplication* last_application_of(Newcomer& newcomer) const { return at(key_in_namespace(newcomer)); }
  // The application that a real pod is to join. Null if the pod is to start a new one.
  TrackedApplication* application_to_join(Newcomer& newcomer) const;
  // Whether the pod would join an application of its user that has real pods, whatever the placement rules say.
  bool has_live_application(Newcomer& newcomer) const;
  TrackedApplication* find(const std::string& name) const;
  // The first name that no application with real pods has: the recorded one, the ID, the ID with the namespace or user,
  // or that with a number.
  std::string free_name(const TrackedPod& tracked) const;

  // Creates an empty application for this pod. No other application may have the name.
  TrackedApplication& add(Newcomer& newcomer, std::string name);
  void drop_name(TrackedApplication& app);
  void erase(TrackedApplication& app);
  // These two update the application's real pods and their count by namespace.
  void add_real(TrackedApplication& app, Newcomer& newcomer);
  static void remove_real(TrackedApplication& app, const TrackedPodPtr& tracked);
  // In no order.
  const absl::flat_hash_set<TrackedApplicationPtr>& all() const { return applications_; }

 private:
  TrackedApplication* recorded_application(const AdmissionRecord& record) const;
  TrackedApplication* application_from_before_restart(Newcomer& newcomer) const;
  const std::string& queue_of(Newcomer& newcomer) const;
  std::string owner_of(Newcomer& newcomer) const;
  GroupingKey key_in_namespace(Newcomer& newcomer) const;
  TrackedApplication* at(const GroupingKey& key) const;
  void index_under(GroupingKey key, TrackedApplication& app);

  const Context& context_;
  absl::flat_hash_set<TrackedApplicationPtr> applications_;
  absl::node_hash_map<GroupingKey, TrackedApplication*> by_key_;
  absl::flat_hash_map<std::string, TrackedApplication*> by_name_;
};

}  // namespace troupe::kube
