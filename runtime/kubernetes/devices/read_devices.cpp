#include "runtime/kubernetes/devices/read_devices.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "messages/quantity.hpp"
#include "runtime/kubernetes/objects/read_constraints.hpp"

namespace troupe::kube {
namespace {

std::optional<Nanos> read_nanos_if_given(const Field& quantity) {
  return quantity ? std::optional(read_nanos(quantity)) : std::nullopt;
}

NamedAmounts read_counters(const Field& counters) {
  NamedAmounts amounts;
  for (const Field& counter : counters.members()) amounts.emplace(counter.name(), read_nanos(counter["value"]));
  return amounts;
}

// None for a type that a later Kubernetes adds, such as a list.
std::optional<AttributeValue> read_attribute(const Field& attribute) {
  if (const Field value = attribute["int"]) return value.wide_integer();
  if (const Field value = attribute["bool"]) return value.flag();
  if (const Field value = attribute["string"]) return value.string();
  if (const Field value = attribute["version"]) return Version{value.string()};
  return std::nullopt;
}

DeviceCapacity read_device_capacity(const Field& written) {
  const Field policy = written["requestPolicy"];
  const Field range = policy["validRange"];
  DeviceCapacity capacity{.amount = read_nanos(written["value"]),
                          .by_default = read_nanos_if_given(policy["default"]),
                          .min = read_nanos_if_given(range["min"]),
                          .max = read_nanos_if_given(range["max"]),
                          .step = read_nanos_if_given(range["step"])};
  if (capacity.step.value_or(1) <= 0) throw Malformed("a capacity's step must be positive");
  for (const Field& value : policy["validValues"].items()) capacity.valid_values.push_back(read_nanos(value));
  std::sort(capacity.valid_values.begin(), capacity.valid_values.end());
  return capacity;
}

// None unless its effect keeps requests out.
std::optional<Taint> read_device_taint(const Field& taint) {
  const std::string effect = taint["effect"].string();
  if (effect != "NoSchedule" && effect != "NoExecute") return std::nullopt;
  return Taint{taint["key"].string(), taint["value"].string(), effect};
}

// The nodes that reach a slice or a device.
struct DeviceReach {
  explicit DeviceReach(const Field& holder) {
    if (const std::string node = holder["nodeName"].string(); !node.empty()) {
      choice = std::make_shared<const NodeChoice>(
          NodeChoice{NodeRule::ClaimReach, {{Requirement{.values = {node}, .of_name = true}}}});
      is_local = true;
    } else if (!holder["allNodes"].flag()) {
      const Field selector = holder["nodeSelector"];
      choice = std::make_shared<const NodeChoice>(read_node_terms(selector, NodeRule::ClaimReach));
      const std::vector<Field> terms = selector["nodeSelectorTerms"].items();
      if (terms.size() > 1) throw Malformed("a nodeSelector must have one term");
      if (!terms.empty()) term = terms.front().json();
    }
  }

  std::shared_ptr<const NodeChoice> choice;  // null for all
  bool is_local = false;
  std::string term;  // JSON
};

SliceDevice read_slice_device(const Field& written, const std::string& driver, const DeviceReach& reach) {
  Device device{.driver = driver,
                .name = written["name"].string(),
                .shareable = written["allowMultipleAllocations"].flag(),
                .reach = reach.choice};
  for (const Field& attribute : written["attributes"].members()) {
    if (auto value = read_attribute(attribute)) device.attributes.emplace(attribute.name(), std::move(*value));
  }
  for (const Field& each : written["capacity"].members())
    device.capacity.emplace(each.name(), read_device_capacity(each));
  for (const Field& each : written["taints"].items()) {
    if (auto taint = read_device_taint(each)) device.taints.push_back(std::move(*taint));
  }
  CounterSets consumes;
  for (const Field& set : written["consumesCounters"].items()) {
    for (const auto& [name, amount] : read_counters(set["counters"]))
      consumes[set["counterSet"].string()][name] += amount;
  }
  return {std::move(device),
          std::move(consumes),
          {.to_node = reach.is_local || written["bindsToNode"].flag(),
           .node_term = reach.term,
           .conditions = written["bindingConditions"].strings(),
           .failure_conditions = written["bindingFailureConditions"].strings()}};
}

void read_slice_spec(const Field& spec, ResourceSlice& slice) {
  slice.driver = spec["driver"].string();
  slice.pool = spec["pool"]["name"].string();
  slice.generation = spec["pool"]["generation"].wide_integer();
  slice.slices_in_pool = spec["pool"]["resourceSliceCount"].wide_integer();
  slice.node = spec["nodeName"].string();
  for (const Field& set : spec["sharedCounters"].items())
    slice.counters[set["name"].string()] = read_counters(set["counters"]);
  const DeviceReach of_slice(spec);
  const bool per_device = spec["perDeviceNodeSelection"].flag();
  for (const Field& device : spec["devices"].items()) {
    slice.devices.push_back(read_slice_device(device, slice.driver, per_device ? DeviceReach(device) : of_slice));
  }
}

}  // namespace

Nanos read_nanos(const Field& quantity) {
  const std::string text = quantity.text_or_number();
  const ParsedQuantity parsed = parse_quantity(text);
  if (parsed.fault == QuantityFault::None) return parsed.nanos;
  throw Malformed(fmt::format("the quantity {} {}", excerpt(text), quantity_problem(parsed.fault)));
}

NamedAmounts read_named_amounts(const Field& quantities) {
  NamedAmounts amounts;
  for (const Field& quantity : quantities.members()) amounts.emplace(quantity.name(), read_nanos(quantity));
  return amounts;
}

std::vector<std::string> read_device_selectors(const Field& selectors) {
  std::vector<std::string> expressions;
  for (const Field& selector : selectors.items()) {
    if (!selector["cel"]) throw Malformed("a selector is not a CEL expression");
    expressions.push_back(selector["cel"]["expression"].string());
  }
  return expressions;
}

ClassSpec read_device_class(const Field& object) {
  ClassSpec read;
  read.problem = problem_in("it", [&] {
                   read.name = object["metadata"]["name"].string();
                   read.created = object["metadata"]["creationTimestamp"].time();
                   const Field spec = object["spec"];
                   read.extended_resource = spec["extendedResourceName"].string();
                   read.selectors = read_device_selectors(spec["selectors"]);
                   for (const Field& config : spec["config"].items()) {
                     if (const Field opaque = config["opaque"]) read.config.push_back(opaque.json());
                   }
                 }).value_or("");
  return read;
}

ResourceSlice read_resource_slice(const Field& object) {
  ResourceSlice slice;
  const auto read = [&] {
    slice.name = object["metadata"]["name"].string();
    read_slice_spec(object["spec"], slice);
  };
  slice.problem = problem_in("it", read).value_or("");
  return slice;
}

// What has been read before a malformed part still counts, so such a rule taints too much rather than too little.
TaintRule read_taint_rule(const Field& object) {
  TaintRule rule;
  problem_in("it", [&] {
    rule.name = object["metadata"]["name"].string();
    const Field selector = object["spec"]["deviceSelector"];
    if (selector) rule.taint = read_device_taint(object["spec"]["taint"]);
    rule.driver = selector["driver"].string();
    rule.pool = selector["pool"].string();
    rule.device = selector["device"].string();
    rule.device_class = selector["deviceClassName"].string();
    rule.selectors = read_device_selectors(selector["selectors"]);
  });
  return rule;
}

}  // namespace troupe::kube
