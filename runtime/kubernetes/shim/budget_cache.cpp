#include "runtime/kubernetes/shim/budget_cache.hpp"

#include <algorithm>
#include <string_view>

#include "runtime/kubernetes/objects/storage.hpp"

namespace troupe::kube {
namespace {

bool covers(const DisruptionBudget& budget, const Pod& pod) {
  return budget.pods && budget.ns == pod.ns && matches(*budget.pods, pod.labels);
}

}  // namespace

// A budget's status changes with every pod that it covers, so only a new selector concerns the pods.
void BudgetCache::put(DisruptionBudget budget, const PodsByUid& pods, ChangeLog& changes) {
  const std::string key = key_in(budget.ns, budget.name);
  if (const auto known = budgets_.find(key); known != budgets_.end() && known->second.budget.pods == budget.pods) {
    known->second.budget = std::move(budget);
    changes.note(Kind::DisruptionBudget, key);
    return;
  }
  remove(key, changes);
  Filed& filed = budgets_[key] = {std::move(budget)};
  file(filed, pods);
  for (const Shelf shelf : filed.shelves) budgets_by_shelf_[shelf].insert(key);
  note_pods_of(filed, changes);
  changes.note(Kind::DisruptionBudget, key);
}

void BudgetCache::remove(const std::string& key, ChangeLog& changes) {
  const auto removed = budgets_.extract(key);
  if (!removed) return;
  for (const Shelf shelf : removed.mapped().shelves) {
    const auto found = budgets_by_shelf_.find(shelf);
    if (found != budgets_by_shelf_.end() && found->second.erase(key) > 0 && found->second.empty())
      budgets_by_shelf_.erase(found);
  }
  note_pods_of(removed.mapped(), changes);
  changes.note(Kind::DisruptionBudget, key);
}

void BudgetCache::file(Filed& filed, const PodsByUid& pods) {
  const DisruptionBudget& budget = filed.budget;
  if (!budget.pods) return;
  const auto list_ours = [&](PodLabelIndex<const Pod*>::Add add) {
    pods_visited_ += pods.size();
    for (const PodPtr& pod : pods) {
      if (pod->ours()) add(pod->ns, pod->labels, pod.get());
    }
  };
  const auto shelves = pods_.shelves_for(budget.ns, *budget.pods, list_ours, [this](Shelf shelf) {
    const auto found = budgets_by_shelf_.find(shelf);
    return found == budgets_by_shelf_.end() ? 0 : found->second.size();
  });
  filed.by_label = shelves.has_value();
  filed.shelves = shelves.value_or(std::vector{shelf_of(budget.ns)});
}

void BudgetCache::note_pods_of(const Filed& filed, ChangeLog& changes) {
  if (!filed.by_label) {
    if (filed.budget.pods) changes.note(Kind::Namespace, filed.budget.ns);
    return;
  }
  std::vector<const Pod*> covered;
  pods_.visit_items(filed.shelves, [&](const Pod* pod) {
    ++pods_visited_;
    if (covers(filed.budget, *pod)) covered.push_back(pod);
  });
  std::ranges::sort(covered, {}, &Pod::uid);
  for (const Pod* pod : covered) changes.note(Kind::Pod, pod->uid);
}

void BudgetCache::exchange(const Pod* before, const Pod* after) {
  if (before != nullptr && before->ours()) pods_.erase(before->ns, before->labels, before);
  if (after != nullptr && after->ours()) pods_.insert(after->ns, after->labels, after);
}

const DisruptionBudget* BudgetCache::find(const std::string& key) const {
  const Filed* filed = find_in(budgets_, key);
  return filed == nullptr ? nullptr : &filed->budget;
}

std::vector<std::string> BudgetCache::covering(const Pod& pod) const {
  std::vector<std::string> keys;
  if (budgets_.empty()) return keys;
  const auto look_on = [&](Shelf shelf) {
    const auto found = budgets_by_shelf_.find(shelf);
    if (found == budgets_by_shelf_.end()) return;
    for (const std::string& key : found->second) {
      if (covers(budgets_.at(key).budget, pod)) {
        keys.push_back(key);
      } else {
        ++pods_visited_;
      }
    }
  };
  look_on(shelf_of(pod.ns));
  pods_.visit_shelves(pod.ns, pod.labels, look_on);
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

std::vector<std::string> BudgetCache::keys() const {
  std::vector<std::string> keys;
  keys.reserve(budgets_.size());
  for (const auto& [key, filed] : budgets_) keys.push_back(key);
  return keys;
}

}  // namespace troupe::kube
