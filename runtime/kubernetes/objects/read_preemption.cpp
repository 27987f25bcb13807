#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/read.hpp"
#include "runtime/kubernetes/objects/read_constraints.hpp"

// The objects that say which pods may be preempted.
namespace troupe::kube {

DisruptionBudget read_disruption_budget(const simdjson::dom::element& object) {
  const Field root("budget", object);
  DisruptionBudget budget;
  problem_in("the budget", [&] {  // A malformed budget covers no pod.
    budget.ns = root["metadata"]["namespace"].string();
    budget.name = root["metadata"]["name"].string();
    budget.allowed = root["status"]["disruptionsAllowed"].integer();
    if (const Field selector = root["spec"]["selector"]) budget.pods = read_label_selector(selector);
  });
  return budget;
}

PriorityClass read_priority_class(const simdjson::dom::element& object) {
  PriorityClass result;
  // Only the value `false` forbids preemption, so a malformed annotation is ignored.
  problem_in("the priority class", [&] {
    const Field root("priority class", object);
    const Field metadata = root["metadata"];
    result.name = metadata["name"].string();
    result.value = root["value"].integer();
    result.is_default = root["globalDefault"].flag();
    result.may_preempt = root["preemptionPolicy"].text() != "Never";
    result.allow_preemption = metadata["annotations"][keys::allow_preemption].text() != "false";
  });
  return result;
}

}  // namespace troupe::kube
