#include "runtime/kubernetes/shim/budget_cache.hpp"

#include <algorithm>
#include <limits>
#include <string_view>
#include <tuple>

#include "runtime/kubernetes/objects/storage.hpp"

namespace troupe::kube {
namespace {

std::size_t shelf_of(std::string_view ns, std::string_view key = {}, std::string_view value = {}) {
  const std::tuple label(ns, key, value);
  return absl::Hash<decltype(label)>()(label);
}

bool covers(const DisruptionBudget& budget, const Pod& pod) {
  return budget.pods && budget.ns == pod.ns && matches(*budget.pods, *pod.labels);
}

template <class Shelves, class Item>
void take_off(Shelves& shelves, std::size_t shelf, const Item& item) {
  const auto found = shelves.find(shelf);
  if (found != shelves.end() && found->second.erase(item) > 0 && found->second.empty()) shelves.erase(found);
}

}  // namespace

// A budget's status changes with every pod that it covers, so only a new selector concerns the pods.
void BudgetCache::put(DisruptionBudget budget, const Pods& pods, ChangeLog& changes) {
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
  for (const Shelf shelf : removed.mapped().shelves) take_off(budgets_by_shelf_, shelf, key);
  note_pods_of(removed.mapped(), changes);
  changes.note(Kind::DisruptionBudget, key);
}

// Chooses the label that the fewest pods have.
void BudgetCache::file(Filed& filed, const Pods& pods) {
  const DisruptionBudget& budget = filed.budget;
  if (!budget.pods) return;
  filed.shelves = {shelf_of(budget.ns)};
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (const Requirement& each : *budget.pods) {
    if (each.test != Requirement::Test::In) continue;
    index_by(each.key, pods);
    if (!indexed_keys_.contains(each.key)) continue;
    std::vector<Shelf> shelves;
    std::size_t count = 0;
    for (const std::string& value : each.values) {
      const auto found = pods_by_shelf_.find(shelves.emplace_back(shelf_of(budget.ns, each.key, value)));
      count += found == pods_by_shelf_.end() ? 0 : found->second.size();
    }
    if (count >= fewest) continue;
    fewest = count;
    filed.shelves = std::move(shelves);
    filed.by_label = true;
  }
}

void BudgetCache::index_by(const std::string& label_key, const Pods& pods) {
  if (indexed_keys_.size() == max_indexed_keys || !indexed_keys_.insert(label_key).second) return;
  for (const auto& [uid, pod] : pods) {
    const std::string* value = pod->ours() ? find_label(*pod->labels, label_key) : nullptr;
    if (value != nullptr) pods_by_shelf_[shelf_of(pod->ns, label_key, *value)].insert(pod.get());
  }
}

void BudgetCache::note_pods_of(const Filed& filed, ChangeLog& changes) const {
  if (!filed.by_label) {
    if (filed.budget.pods) changes.note(Kind::Namespace, filed.budget.ns);
    return;
  }
  std::vector<const Pod*> covered;
  for (const Shelf shelf : filed.shelves) {
    const auto found = pods_by_shelf_.find(shelf);
    if (found == pods_by_shelf_.end()) continue;
    std::ranges::copy_if(found->second, std::back_inserter(covered),
                         [&](const Pod* pod) { return covers(filed.budget, *pod); });
  }
  std::ranges::sort(covered, {}, &Pod::uid);
  for (const Pod* pod : covered) changes.note(Kind::Pod, pod->uid);
}

void BudgetCache::exchange(const Pod* before, const Pod* after) {
  const auto visit_shelves = [this](const Pod* pod, const auto& visit) {
    if (pod == nullptr || !pod->ours() || indexed_keys_.empty()) return;
    for (const auto& [key, value] : *pod->labels) {
      if (indexed_keys_.contains(key)) visit(shelf_of(pod->ns, key, value));
    }
  };
  visit_shelves(before, [&](Shelf shelf) { take_off(pods_by_shelf_, shelf, before); });
  visit_shelves(after, [&](Shelf shelf) { pods_by_shelf_[shelf].insert(after); });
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
    std::ranges::copy_if(found->second, std::back_inserter(keys),
                         [&](const std::string& key) { return covers(budgets_.at(key).budget, pod); });
  };
  look_on(shelf_of(pod.ns));
  for (const auto& [key, value] : *pod.labels) look_on(shelf_of(pod.ns, key, value));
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
