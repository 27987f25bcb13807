#include "runtime/kubernetes/shim/store.hpp"

#include <algorithm>
#include <tuple>

namespace troupe::kube {
namespace {

using Seniority = std::tuple<std::uint64_t, Time, bool, bool, std::string_view, std::string_view>;

// Creation times are whole seconds. Within one, a pod that defines a gang or runs is the likelier originator. Only the
// copy of a store knows in which order pods came.
Seniority seniority_of(const Pod& pod) {
  const bool defines_gang = pod.ours() && pod.app_info->gang;
  return {pod.arrival, pod.created, !defines_gang, pod.node.empty(), pod.ns, pod.name};
}

}  // namespace

std::unique_ptr<Store> Store::copy() const {
  std::unique_ptr<Store> made(new Store(*this));
  made->changes_ = {};
  made->storage_cache_.attach_to(made->changes_);
  made->device_cache_.attach_to(made->changes_, made->interners_.types);
  made->pod_groups_.attach_to(made->changes_, made->interners_,
                              [store = made.get()](Pod pod) { store->keep_pod(std::move(pod)); });
  return made;
}

template <class Object>
void Store::keep(Table<Object>& table, Kind kind, Object object) {
  std::string name = object.name;
  changes_.note(kind, name);
  table.insert_or_assign(std::move(name), std::move(object));
}

void Store::put(Kind kind, const simdjson::dom::element& object) {
  switch (kind) {
    case Kind::Pod:
      put_pod(read_pod(object, options_, interners_));
      break;
    case Kind::Node:
      put_node(read_node(object, interners_, options_.node_selector));
      break;
    case Kind::Namespace:
      put_namespace(read_namespace(object, interners_));
      break;
    case Kind::PriorityClass:
      keep(priority_classes_, kind, read_priority_class(object));
      break;
    case Kind::DisruptionBudget:
      budgets_.put(read_disruption_budget(object), pods_, changes_);
      break;
    case Kind::Acts:
      acts_ = std::make_shared<const ActMap>(read_act_map(object));
      changes_.note(kind, "");
      break;
    case Kind::PluginsPodGroup:
    case Kind::VolcanoPodGroup:
    case Kind::PodGroup:
    case Kind::Workload:
      pod_groups_.put(read_pod_group(kind, object));
      break;
    case Kind::DeviceClass:
    case Kind::ResourceSlice:
    case Kind::ResourceClaim:
    case Kind::DeviceTaintRule:
      device_cache_.put(kind, object);
      break;
    default:
      storage_cache_.put(kind, object);
  }
}

void Store::put_node(Node node) {
  const Node* before = this->node(node.name);
  if (before == nullptr || before->traits->labels != node.traits->labels) storage_cache_.note_node_change();
  keep(nodes_, Kind::Node, std::move(node));
}

// Pods that are in an application depend only on their namespace's labels.
void Store::put_namespace(Namespace ns) {
  const Namespace* before = find_namespace(ns.name);
  const Kind change = before != nullptr && before->labels == ns.labels ? Kind::NamespaceDefaults : Kind::Namespace;
  keep(namespaces_, change, std::move(ns));
}

void Store::put_pod(Pod pod) {
  pod_groups_.put_pod(pod);
  keep_pod(std::move(pod));
}

void Store::keep_pod(Pod pod) {
  const std::string uid = pod.uid;
  if (pod.finished()) succeeded_.put(pod);
  if (!pod.finished() || pod.placeholder) {
    const auto known = pods_.extract(uid);
    const Pod* before = known ? known.value().get() : nullptr;
    pod.arrival = before != nullptr ? before->arrival : next_arrival();
    budgets_.exchange(before, pods_.insert(std::make_shared<const Pod>(std::move(pod))).first->get());
  } else {
    finished_pods_.erase(uid);
    if (pod.admission_record && !pod.terminating) finished_pods_.insert(std::make_shared<const Pod>(std::move(pod)));
    if (!drop_pod(uid)) return;
  }
  changes_.note(Kind::Pod, uid);
}

bool Store::drop_pod(const std::string& uid) {
  const auto dropped = pods_.extract(uid);
  if (dropped) budgets_.exchange(dropped.value().get(), nullptr);
  return !dropped.empty();
}

void Store::remove(Kind kind, const std::string& uid, const std::string& ns, const std::string& name) {
  const auto drop = [&](auto& table, const std::string& key) {
    if (table.erase(key) > 0) changes_.note(kind, key);
  };
  switch (kind) {
    case Kind::Pod:
      finished_pods_.erase(uid);
      if (drop_pod(uid)) changes_.note(kind, uid);
      succeeded_.remove(uid);
      pod_groups_.remove_pod(uid);
      break;
    case Kind::Node:
      drop(nodes_, name);
      break;
    case Kind::Namespace:
      drop(namespaces_, name);
      break;
    case Kind::PriorityClass:
      drop(priority_classes_, name);
      break;
    case Kind::DisruptionBudget:
      budgets_.remove(key_in(ns, name), changes_);
      break;
    case Kind::Acts:
      acts_ = nullptr;
      changes_.note(kind, "");
      break;
    case Kind::PluginsPodGroup:
    case Kind::VolcanoPodGroup:
    case Kind::PodGroup:
    case Kind::Workload:
      pod_groups_.remove({kind, key_in(ns, name)});
      break;
    case Kind::DeviceClass:
    case Kind::ResourceSlice:
    case Kind::ResourceClaim:
    case Kind::DeviceTaintRule:
      device_cache_.remove(kind, ns, name);
      break;
    default:
      storage_cache_.remove(kind, ns, name);
  }
}

PodPtr Store::pod(const std::string& uid) const {
  const auto found = pods_.find(uid);
  return found == pods_.end() ? nullptr : *found;
}

void Store::begin_recording() {
  std::vector<ObjectKey> all;
  for (const auto& [name, node] : nodes_) all.emplace_back(Kind::Node, name);
  for (std::string& key : budgets_.keys()) all.emplace_back(Kind::DisruptionBudget, std::move(key));
  std::sort(all.begin(), all.end());
  all.emplace_back(Kind::Acts, "");
  std::vector<std::pair<Seniority, const Pod*>> pods;
  pods.reserve(pods_.size());
  for (const PodPtr& pod : pods_) pods.emplace_back(seniority_of(*pod), pod.get());
  std::sort(pods.begin(), pods.end());
  for (const auto& [seniority, pod] : pods) all.emplace_back(Kind::Pod, pod->uid);
  for (ObjectKey& key : pod_groups_.keys()) all.push_back(std::move(key));
  changes_.begin_with(std::move(all));
}

}  // namespace troupe::kube
