#include "runtime/what_if/node_changes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include <fmt/format.h>

namespace troupe::what_if {
namespace {

bool stays_on_its_node(const kube::Pod& pod) { return pod.of_daemon_set || pod.is_static; }

// In the order of their names, so that an answer does not depend on that of a hash table.
std::vector<kube::PodPtr> pods_on(const std::set<std::string>& nodes, const kube::Store& store) {
  std::vector<kube::PodPtr> pods;
  for (const kube::PodPtr& pod : store.pods()) {
    if (!pod->terminating && nodes.contains(pod->node)) pods.push_back(pod);
  }
  std::ranges::sort(pods, {}, [](const kube::PodPtr& pod) { return std::tie(pod->ns, pod->name); });
  return pods;
}

kube::Node node_named(const std::string& name, const kube::Store& store) {
  const kube::Node* node = store.node(name);
  if (node == nullptr) throw unknown_node(name);
  return *node;
}

// A node with what comes with it.
struct Model {
  kube::Node node;
  std::vector<kube::ResourceSlice> slices;
  std::vector<kube::Pod> daemons;
};

void add_node_like(const Model& model, const std::string& name, NewObjects& objects) {
  kube::Store& store = objects.store();
  NodeTraits traits = *model.node.traits;
  traits.cordoned = false;
  std::erase_if(traits.taints, [](const Taint& taint) { return taint.condition.has_value(); });
  for (auto& [key, value] : traits.labels) {
    if (key == "kubernetes.io/hostname" || value == model.node.name) value = name;
  }
  kube::Node node = model.node;
  node.uid = objects.new_id();
  node.name = name;
  node.traits = std::make_shared<const NodeTraits>(std::move(traits));
  store.put_node(std::move(node));
  if (const kube::CsiNode* csi = store.storage_cache().csi_node(model.node.name))
    store.storage_cache().put(kube::CsiNode{name, csi->limits});
  for (kube::ResourceSlice slice : model.slices) {
    slice.name += '@' + name;
    slice.pool += '@' + name;
    slice.node = name;
    for (kube::SliceDevice& each : slice.devices) each.device.reach = nullptr;
    store.device_cache().put_slice(std::move(slice));
  }
  for (kube::Pod pod : model.daemons) {
    pod.uid = objects.new_id();
    pod.name += '@' + name;
    pod.node = name;
    if (!pod.extras->required_node.empty()) pod.extras.edit().required_node = name;
    pod.extras.edit().claims.clear();
    pod.extras.edit().device_uses = nullptr;
    store.put_pod(std::move(pod));
  }
}

}  // namespace

BadQuestion unknown_node(const std::string& name) { return BadQuestion{"there is no node " + excerpt(name)}; }

std::string name_of_new_node(const std::string& like, std::size_t number) {
  return fmt::format("{}-new-{}", like, number);
}

void add_nodes(const Question& question, NewObjects& objects) {
  kube::Store& store = objects.store();
  std::map<std::string, Model> models;
  std::set<std::string> names;
  for (const NewNodes& wanted : question.add_nodes) {
    if (!names.insert(wanted.like).second) continue;
    models[wanted.like] = {node_named(wanted.like, store), store.device_cache().slices_on(wanted.like)};
  }
  if (models.empty()) return;
  for (const kube::PodPtr& pod : pods_on(names, store)) {
    if (stays_on_its_node(*pod)) models.at(pod->node).daemons.push_back(as_read(*pod, store));
  }
  std::size_t number = 0;
  for (const NewNodes& wanted : question.add_nodes) {
    for (std::size_t added = 0; added < wanted.count;) {
      const std::string name = name_of_new_node(wanted.like, ++number);
      if (store.node(name) != nullptr) continue;
      add_node_like(models.at(wanted.like), name, objects);
      ++added;
    }
  }
}

void drain_nodes(const Question& question, kube::Store& store, StandIn& cluster, OutcomeRecorder& recorder) {
  if (question.drain.empty()) return;
  for (const std::string& name : question.drain) {
    kube::Node node = node_named(name, store);
    NodeTraits traits = *node.traits;
    traits.cordoned = true;
    node.traits = std::make_shared<const NodeTraits>(std::move(traits));
    store.put_node(std::move(node));
  }
  std::map<std::string, std::int32_t> by_budget;
  std::size_t foreign = 0;
  for (const kube::PodPtr& pod : pods_on({question.drain.begin(), question.drain.end()}, store)) {
    if (stays_on_its_node(*pod)) continue;
    for (const std::string& budget : store.budgets_of(*pod)) ++by_budget[budget];
    if (!pod->ours()) ++foreign;
    cluster.evict(*pod, std::string(drained_why));
  }
  for (const auto& [budget, count] : by_budget) {
    const std::int32_t allowed = store.budget(budget)->allowed;
    if (count <= allowed) continue;
    recorder.add_note(
        fmt::format("The PodDisruptionBudget {} covers {} of the drained pods and allows {} to go now, so "
                    "kubectl drain would wait for it.",
                    budget, count, allowed));
  }
  if (foreign > 0) {
    recorder.add_note(
        fmt::format("Another scheduler has {} of the drained pods. The room that their replacements "
                    "would take is not counted.",
                    foreign));
  }
}

}  // namespace troupe::what_if
