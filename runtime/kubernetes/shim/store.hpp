#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/devices/device_cache.hpp"
#include "runtime/kubernetes/objects/act_record.hpp"
#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/shim/budget_cache.hpp"
#include "runtime/kubernetes/shim/by_uid.hpp"
#include "runtime/kubernetes/shim/pod_group_cache.hpp"
#include "runtime/kubernetes/shim/succeeded_pods.hpp"
#include "runtime/kubernetes/volumes/storage_cache.hpp"

namespace troupe::kube {

// The cache of watched objects. It holds no scheduling state, so a Shim can be started from it at any time.
class Store {
 public:
  explicit Store(PodOptions options) : options_(std::move(options)) {}
  Store& operator=(const Store&) = delete;

  // The copy shares only immutable values with this one, so another thread may use it.
  std::unique_ptr<Store> copy() const;

  void put(Kind kind, const simdjson::dom::element& object);
  void remove(Kind kind, const std::string& uid, const std::string& ns, const std::string& name);
  void put_pod(Pod pod);
  void put_node(Node node);

  // Null if there is none. Of finished pods only placeholders are kept, as those have yet to be deleted.
  PodPtr pod(const std::string& uid) const;
  const PodsByUid& pods() const { return pods_; }
  const SucceededPods& succeeded() const { return succeeded_; }
  const Node* node(const std::string& name) const { return find_in(nodes_, name); }
  // Whether there is such a node, and the node selector does not match it.
  bool is_outside(const std::string& name) const {
    const Node* found = options_.node_selector.empty() ? nullptr : node(name);
    return found != nullptr && found->traits->outside;
  }
  const Table<Node>& nodes() const { return nodes_; }
  // The finished pods that have an admission record and are not being deleted.
  const PodsByUid& finished_pods() const { return finished_pods_; }
  const Namespace* find_namespace(const std::string& name) const { return find_in(namespaces_, name); }
  const PriorityClass* priority_class(const std::string& name) const { return find_in(priority_classes_, name); }
  const Table<PriorityClass>& priority_classes() const { return priority_classes_; }
  const DisruptionBudget* budget(const std::string& key) const { return budgets_.find(key); }
  // The keys of the disruption budgets that cover the pod.
  std::vector<std::string> budgets_of(const Pod& pod) const { return budgets_.covering(pod); }
  // How many pods were compared with budgets that came or went.
  std::uint64_t pods_visited() const { return budgets_.pods_visited(); }
  // Operators' acts. Null while their ConfigMap does not exist.
  const std::shared_ptr<const ActMap>& acts() const { return acts_; }
  StorageCache& storage_cache() { return storage_cache_; }
  DeviceCache& device_cache() { return device_cache_; }
  PodGroupCache& pod_groups() { return pod_groups_; }
  const PodGroupCache& pod_groups() const { return pod_groups_; }

  // Counts every node, budget, pod and PodGroup as changed, in an order that does not depend on how they were listed,
  // and records the changes that follow.
  void begin_recording();
  std::vector<ObjectKey> take_changes() { return changes_.take(); }

  const PodOptions& options() const { return options_; }
  Interners& interners() { return interners_; }

 private:
  Store(const Store&) = default;

  template <class Object>
  void keep(Table<Object>& table, Kind kind, Object object);
  void put_namespace(Namespace ns);
  void keep_pod(Pod pod);
  std::uint64_t next_arrival() { return changes_.is_recording() ? ++arrivals_ : 0; }
  // Returns whether there was such a pod.
  bool drop_pod(const std::string& uid);

  PodOptions options_;
  Interners interners_;
  PodsByUid pods_;
  std::uint64_t arrivals_ = 0;
  SucceededPods succeeded_;
  Table<Node> nodes_;
  Table<Namespace> namespaces_;
  PodsByUid finished_pods_;
  Table<PriorityClass> priority_classes_;
  BudgetCache budgets_;
  std::shared_ptr<const ActMap> acts_;
  ChangeLog changes_;
  StorageCache storage_cache_{changes_};
  DeviceCache device_cache_{changes_, interners_.types};
  PodGroupCache pod_groups_{changes_, interners_, [this](Pod pod) { keep_pod(std::move(pod)); }};
};

}  // namespace troupe::kube
