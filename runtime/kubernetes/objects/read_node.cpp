#include <array>

#include "runtime/kubernetes/objects/amounts.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {
namespace {

// The taints that Kubernetes, Cluster Autoscaler and Karpenter set and remove by themselves.
std::optional<NodeCondition> condition_marked_by(std::string_view taint) {
  using enum NodeCondition;
  constexpr auto known = std::to_array<std::pair<std::string_view, NodeCondition>>({
      {"node.kubernetes.io/unreachable", Unreachable},
      {"node.kubernetes.io/not-ready", NotReady},
      {"node.kubernetes.io/network-unavailable", NotReady},
      {"node.kubernetes.io/out-of-service", NotReady},
      {"node.cloudprovider.kubernetes.io/uninitialized", NotReady},
      {"node.cloudprovider.kubernetes.io/shutdown", NotReady},
      {"ToBeDeletedByClusterAutoscaler", BeingRemoved},
      {"karpenter.sh/disrupted", BeingRemoved},
      {"node.kubernetes.io/unschedulable", Cordoned},
      {"node.kubernetes.io/memory-pressure", UnderPressure},
      {"node.kubernetes.io/disk-pressure", UnderPressure},
      {"node.kubernetes.io/pid-pressure", UnderPressure},
  });
  for (const auto& [key, condition] : known) {
    if (key == taint) return condition;
  }
  return std::nullopt;
}

void read_node_traits(const Field& node, NodeTraits& traits) {
  traits.labels = node["metadata"]["labels"].tags();
  traits.cordoned = node["spec"]["unschedulable"].flag();
  for (const Field& taint : node["spec"]["taints"].items()) {
    const std::string_view effect = taint["effect"].text();
    if (effect == "PreferNoSchedule")
      traits.soft_taints.push_back({taint["key"].string(), taint["value"].string(), std::string(effect)});
    if (effect != "NoSchedule" && effect != "NoExecute") continue;
    traits.taints.push_back({taint["key"].string(), taint["value"].string(), std::string(effect),
                             condition_marked_by(taint["key"].text())});
  }
}

}  // namespace

Node read_node(const simdjson::dom::element& object, Interners& interners, const Selector& usable) {
  const Field root("node", object);
  Node node;
  read_or_warn("the node's metadata", node.warnings, [&] {
    node.name = root["metadata"]["name"].string();
    node.uid = root["metadata"]["uid"].string();
  });

  Resources capacity;
  read_or_warn("all of the node's allocatable resources", node.warnings, [&] {
    std::string problem;
    capacity = offered_resources(read_amounts(root["status"]["allocatable"], problem), problem);
    throw_if_problem(problem);
  });

  NodeTraits traits;
  if (auto problem = problem_in("the node's labels and taints", [&] { read_node_traits(root, traits); })) {
    node.warnings.push_back(std::move(*problem));
    traits.taints.push_back({"unreadable node", "", "NoSchedule"});  // The unreadable part may be a taint.
  }
  traits.labels.emplace_back(keys::whole_cluster, "");
  std::sort(traits.labels.begin(), traits.labels.end());
  traits.outside = !matches(usable, traits.labels);
  node.capacity = interners.shapes.share(traits.outside ? Resources() : std::move(capacity));
  node.traits = std::make_shared<const NodeTraits>(std::move(traits));
  return node;
}

}  // namespace troupe::kube
