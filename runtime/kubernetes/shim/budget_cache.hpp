#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/objects/change_log.hpp"
#include "runtime/kubernetes/objects/cluster.hpp"
#include "runtime/kubernetes/objects/pod.hpp"
#include "runtime/kubernetes/shim/by_uid.hpp"
#include "runtime/kubernetes/shim/pod_label_index.hpp"

namespace troupe::kube {

// The part of the Store that joins pods with their PodDisruptionBudgets. Each budget is filed under one label that its
// pods must have, so that neither a new pod nor a new budget looks at all of the others.
class BudgetCache {
 public:
  // These two note the budget as changed, and the pods that it begins or ceases to cover.
  void put(DisruptionBudget budget, const PodsByUid& pods, ChangeLog& changes);
  void remove(const std::string& key, ChangeLog& changes);
  // Either may be null. A pod must stay alive while it is here.
  void exchange(const Pod* before, const Pod* after);

  // Null if there is none.
  const DisruptionBudget* find(const std::string& key) const;
  // The keys of the budgets that cover the pod, in order.
  std::vector<std::string> covering(const Pod& pod) const;
  std::vector<std::string> keys() const;
  std::uint64_t pods_visited() const { return pods_visited_; }

 private:
  struct Filed {
    DisruptionBudget budget;
    std::vector<Shelf> shelves;  // one for each value that its label may have
    bool by_label = false;
  };

  void file(Filed& filed, const PodsByUid& pods);
  void note_pods_of(const Filed& filed, ChangeLog& changes);

  Table<Filed> budgets_;
  absl::flat_hash_map<Shelf, absl::btree_set<std::string>> budgets_by_shelf_;
  PodLabelIndex<const Pod*> pods_;  // ours
  mutable std::uint64_t pods_visited_ = 0;
};

}  // namespace troupe::kube
