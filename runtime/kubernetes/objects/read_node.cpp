#include "runtime/kubernetes/objects/amounts.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/placement.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {
namespace {

void read_node_traits(const Field& node, NodeTraits& traits) {
  traits.labels = node["metadata"]["labels"].tags();
  traits.cordoned = node["spec"]["unschedulable"].flag();
  for (const Field& taint : node["spec"]["taints"].items()) {
    const std::string_view effect = taint["effect"].text();
    if (effect != "NoSchedule" && effect != "NoExecute") continue;
    traits.taints.push_back({taint["key"].string(), taint["value"].string(), std::string(effect)});
  }
}

}  // namespace

Node read_node(const simdjson::dom::element& object, Pool& pool) {
  const Field root("node", object);
  Node node;
  read_or_warn("the node's metadata", node.warnings, [&] {
    node.name = root["metadata"]["name"].string();
    node.uid = root["metadata"]["uid"].string();
  });

  Resources capacity;
  read_or_warn("all of the node's allocatable resources", node.warnings, [&] {
    std::string flaw;
    capacity = offered_resources(read_amounts(root["status"]["allocatable"], flaw), flaw);
    refuse_flaw(flaw);
  });
  node.capacity = pool.shapes.share(std::move(capacity));

  NodeTraits traits;
  if (auto flaw = flaw_in("the node's labels and taints", [&] { read_node_traits(root, traits); })) {
    node.warnings.push_back(std::move(*flaw));
    traits.taints.push_back({"unreadable node", "", "NoSchedule"});  // It may have been meant to keep pods out.
  }
  traits.labels.emplace_back(keys::whole_cluster, "");
  std::sort(traits.labels.begin(), traits.labels.end());
  node.traits = std::make_shared<const NodeTraits>(std::move(traits));
  return node;
}

DisruptionBudget read_disruption_budget(const simdjson::dom::element& object) {
  const Field root("budget", object);
  DisruptionBudget budget;
  flaw_in("the budget", [&] {  // If so it covers no pod.
    budget.space = root["metadata"]["namespace"].string();
    budget.name = root["metadata"]["name"].string();
    budget.allowed = root["status"]["disruptionsAllowed"].integer();
    if (const Field selector = root["spec"]["selector"]) budget.pods = read_label_selector(selector);
  });
  return budget;
}

PriorityClass read_priority_class(const simdjson::dom::element& object) {
  PriorityClass result;
  // An annotation that cannot be read is not `false`, which is all that matters.
  flaw_in("the priority class", [&] {
    const Field metadata = Field("priority class", object)["metadata"];
    result.name = metadata["name"].string();
    result.allow_preemption = metadata["annotations"][keys::allow_preemption].text() != "false";
  });
  return result;
}

}  // namespace troupe::kube
