#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/volumes/inventory.hpp"

namespace troupe::kube {

using PodPtr = std::shared_ptr<const Pod>;

// The watched objects as last seen. It knows nothing of scheduling, which can be started from it at any time.
class Store {
 public:
  explicit Store(PodOptions options) : options_(std::move(options)) {}

  void put(Kind kind, const simdjson::dom::element& object);
  void remove(Kind kind, const std::string& uid, const std::string& space, const std::string& name);

  // Null if there is none. Of finished pods only placeholders are kept, as those have yet to be deleted.
  PodPtr pod(const std::string& uid) const;
  const Node* node(const std::string& name) const { return find_in(nodes_, name); }
  const Table<Node>& nodes() const { return nodes_; }
  const Namespace* space(const std::string& name) const { return find_in(spaces_, name); }
  const PriorityClass* priority_class(const std::string& name) const { return find_in(priority_classes_, name); }
  const DisruptionBudget* budget(const std::string& key) const { return find_in(budgets_, key); }
  // The keys of those that cover the pod.
  std::vector<std::string> budgets_of(const Pod& pod) const;
  Inventory& inventory() { return inventory_; }

  // Counts every node, budget and pod as changed, in an order that does not depend on how they were listed, and records
  // the changes that follow.
  void begin_recording();
  std::vector<Subject> take_changes() { return changes_.take(); }

  const PodOptions& options() const { return options_; }
  Pool& pool() { return pool_; }

 private:
  template <class Object>
  void keep(Table<Object>& table, const Subject& subject, Object object);
  void put_pod(Pod pod);
  void put_node(Node node);
  void put_budget(DisruptionBudget budget);

  PodOptions options_;
  Pool pool_;
  absl::flat_hash_map<std::string, PodPtr> pods_;
  Table<Node> nodes_;
  Table<Namespace> spaces_;
  Table<PriorityClass> priority_classes_;
  std::map<std::string, DisruptionBudget> budgets_;  // in order, so that a namespace's are together
  Changes changes_;
  Inventory inventory_{changes_};
};

}  // namespace troupe::kube
