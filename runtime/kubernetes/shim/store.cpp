#include "runtime/kubernetes/shim/store.hpp"

#include <algorithm>
#include <tuple>

namespace troupe::kube {
namespace {

// Creation times are whole seconds. Within one, a pod that defines a gang or runs is the likelier originator.
auto seniority_of(const Pod& pod) {
  const bool defines_gang = pod.ours() && pod.member->gang;
  return std::tuple<Time, bool, bool, const std::string&, const std::string&>(pod.created, !defines_gang,
                                                                              pod.node.empty(), pod.space, pod.name);
}

}  // namespace

template <class Object>
void Store::keep(Table<Object>& table, const Subject& subject, Object object) {
  table.insert_or_assign(subject.second, std::move(object));
  changes_.note(subject.first, subject.second);
}

void Store::put(Kind kind, const simdjson::dom::element& object) {
  const auto by_name = [&](auto& table, auto value) {
    const Subject subject{kind, value.name};
    keep(table, subject, std::move(value));
  };
  switch (kind) {
    case Kind::Pod:
      put_pod(read_pod(object, options_, pool_));
      break;
    case Kind::Node:
      put_node(read_node(object, pool_));
      break;
    case Kind::Namespace:
      by_name(spaces_, read_namespace(object, pool_));
      break;
    case Kind::PriorityClass:
      by_name(priority_classes_, read_priority_class(object));
      break;
    case Kind::DisruptionBudget:
      put_budget(read_disruption_budget(object));
      break;
    default:
      inventory_.put(kind, object);
  }
}

void Store::put_node(Node node) {
  const Node* before = this->node(node.name);
  if (before == nullptr || before->traits->labels != node.traits->labels) inventory_.note_supply();
  const Subject subject{Kind::Node, node.name};
  keep(nodes_, subject, std::move(node));
}

// Its status changes with every pod that it covers, and that must not touch them all.
void Store::put_budget(DisruptionBudget budget) {
  const std::string key = key_in(budget.space, budget.name);
  const DisruptionBudget* before = this->budget(key);
  if (before == nullptr || before->pods != budget.pods) changes_.note(Kind::Namespace, budget.space);
  budgets_[key] = std::move(budget);
  changes_.note(Kind::DisruptionBudget, key);
}

std::vector<std::string> Store::budgets_of(const Pod& pod) const {
  std::vector<std::string> keys;
  if (budgets_.empty()) return keys;
  for (auto each = budgets_.lower_bound(key_in(pod.space, ""));
       each != budgets_.end() && each->second.space == pod.space; ++each) {
    if (const auto& selector = each->second.pods; selector && matches(*selector, *pod.labels))
      keys.push_back(each->first);
  }
  return keys;
}

void Store::put_pod(Pod pod) {
  const std::string uid = pod.uid;
  if (!pod.finished() || pod.placeholder) {
    pods_[uid] = std::make_shared<const Pod>(std::move(pod));
  } else if (pods_.erase(uid) == 0) {
    return;
  }
  changes_.note(Kind::Pod, uid);
}

void Store::remove(Kind kind, const std::string& uid, const std::string& space, const std::string& name) {
  const auto drop = [&](auto& table, const std::string& key) {
    if (table.erase(key) > 0) changes_.note(kind, key);
  };
  switch (kind) {
    case Kind::Pod:
      drop(pods_, uid);
      break;
    case Kind::Node:
      drop(nodes_, name);
      break;
    case Kind::Namespace:
      drop(spaces_, name);
      break;
    case Kind::PriorityClass:
      drop(priority_classes_, name);
      break;
    case Kind::DisruptionBudget:
      drop(budgets_, key_in(space, name));
      break;
    default:
      inventory_.remove(kind, space, name);
  }
}

PodPtr Store::pod(const std::string& uid) const {
  const auto found = pods_.find(uid);
  return found == pods_.end() ? nullptr : found->second;
}

void Store::begin_recording() {
  std::vector<Subject> all;
  for (const auto& [name, node] : nodes_) all.emplace_back(Kind::Node, name);
  for (const auto& [key, budget] : budgets_) all.emplace_back(Kind::DisruptionBudget, key);
  std::sort(all.begin(), all.end());
  std::vector<const Pod*> pods;
  pods.reserve(pods_.size());
  for (const auto& [uid, pod] : pods_) pods.push_back(pod.get());
  std::sort(pods.begin(), pods.end(),
            [](auto* left, auto* right) { return seniority_of(*left) < seniority_of(*right); });
  for (const Pod* pod : pods) all.emplace_back(Kind::Pod, pod->uid);
  changes_.begin_with(std::move(all));
}

}  // namespace troupe::kube
