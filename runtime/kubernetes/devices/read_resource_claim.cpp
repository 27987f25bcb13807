#include <algorithm>

#include "messages/names.hpp"
#include "runtime/kubernetes/devices/read_devices.hpp"
#include "runtime/kubernetes/objects/read_constraints.hpp"

namespace troupe::kube {
namespace {

ClaimOption read_claim_option(const Field& written, std::string name) {
  DeviceOption option{.name = std::move(name),
                      .admin_access = written["adminAccess"].flag(),
                      .capacity = read_named_amounts(written["capacity"]["requests"]),
                      .tolerations = read_tolerations(written["tolerations"])};
  if (const std::string_view mode = written["allocationMode"].text(); mode.empty() || mode == "ExactCount") {
    const std::int64_t count = written["count"].wide_integer(1);
    if (count < 1) throw Malformed("count must be at least 1");
    option.count = static_cast<std::size_t>(count);
  } else if (mode != "All") {
    throw Malformed("the allocationMode " + excerpt(mode) + " is unknown");
  }
  return {std::move(option), written["deviceClassName"].string(), read_device_selectors(written["selectors"]),
          written["tolerations"].json()};
}

void read_claim_spec(const Field& devices, ClaimSpec& spec) {
  for (const Field& request : devices["requests"].items()) {
    const std::string name = request["name"].string();
    std::vector<ClaimOption>& options = spec.requests.emplace_back();
    if (const Field exactly = request["exactly"]) options.push_back(read_claim_option(exactly, name));
    for (const Field& each : request["firstAvailable"].items()) {
      options.push_back(read_claim_option(each, name + '/' + each["name"].string()));
    }
    if (options.empty()) throw Malformed("the request " + excerpt(name) + " has neither exactly nor firstAvailable");
  }
  for (const Field& rule : devices["constraints"].items()) {
    const bool distinct = static_cast<bool>(rule["distinctAttribute"]);
    const Field attribute = rule[distinct ? "distinctAttribute" : "matchAttribute"];
    if (!attribute) throw Malformed("a constraint has neither matchAttribute nor distinctAttribute");
    spec.rules.push_back({rule["requests"].strings(), attribute.string(), distinct});
  }
}

void read_claim_metadata(const Field& metadata, ResourceClaim& claim) {
  claim.name = metadata["name"].string();
  claim.ns = metadata["namespace"].string();
  claim.uid = metadata["uid"].string();
  claim.version = metadata["resourceVersion"].string();
  claim.finalizers = metadata["finalizers"].strings();
  claim.terminating = static_cast<bool>(metadata["deletionTimestamp"]);
  for (const Field& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) claim.controller = owner["uid"].string();
  }
}

// Whether the driver has reported this condition of the device in `result` as true.
bool is_reported(const Field& status, const Field& result, std::string_view type) {
  for (const Field& device : status["devices"].items()) {
    const auto differs = [&](std::string_view key) { return device[key].text() != result[key].text(); };
    if (differs("driver") || differs("pool") || differs("device") || (device["shareID"] && differs("shareID")))
      continue;
    for (const Field& condition : device["conditions"].items()) {
      if (condition["type"].text() == type && condition["status"].text() == "True") return true;
    }
  }
  return false;
}

void read_binding_conditions(const Field& status, const Field& result, ClaimAllocation& allocation) {
  for (const Field& type : result["bindingConditions"].items()) {
    if (allocation.awaited_condition.empty() && !is_reported(status, result, type.text()))
      allocation.awaited_condition = type.string();
  }
  for (const Field& type : result["bindingFailureConditions"].items()) {
    if (allocation.failed_condition.empty() && is_reported(status, result, type.text()))
      allocation.failed_condition = type.string();
  }
}

void read_claim_status(const Field& status, ResourceClaim& claim) {
  for (const Field& each : status["reservedFor"].items()) {
    claim.consumers.push_back(
        {each["apiGroup"].string(), each["resource"].string(), each["name"].string(), each["uid"].string()});
  }
  const Field written = status["allocation"];
  if (!written) return;
  ClaimAllocation& allocation = claim.allocation.emplace();
  const std::vector<Field> results = written["devices"]["results"].items();
  // The devices come first, as they are taken even if the rest cannot be read.
  for (const Field& result : results) {
    allocation.devices.push_back({.option = result["request"].string(),
                                  .pool = pool_key(result["driver"].string(), result["pool"].string()),
                                  .hold = {.claim = claim.key(), .device = result["device"].string()},
                                  .admin_access = result["adminAccess"].flag()});
  }
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Field& result = results[index];
    if (result["shareID"]) allocation.devices[index].hold.share = read_named_amounts(result["consumedCapacity"]);
    read_binding_conditions(status, result, allocation);
  }
  if (const Field selector = written["nodeSelector"])
    allocation.reach = read_node_terms(selector, NodeRule::ClaimReach);
  if (const Field time = written["allocationTimestamp"]) allocation.time = time.time();
}

}  // namespace

const ClaimOption* ClaimSpec::find(std::string_view name) const {
  for (const std::vector<ClaimOption>& options : requests) {
    for (const ClaimOption& each : options) {
      if (each.option.name == name) return &each;
    }
  }
  return nullptr;
}

ResourceClaim read_resource_claim(const Field& object, Interner<ClaimSpec>& specs) {
  ResourceClaim claim;
  const auto attempt = [&](std::string_view part, const auto& read) {
    if (auto problem = problem_in(part, read); problem && claim.problem.empty()) claim.problem = std::move(*problem);
  };
  attempt("its metadata", [&] { read_claim_metadata(object["metadata"], claim); });
  attempt("its status", [&] { read_claim_status(object["status"], claim); });
  attempt("its spec", [&] {
    const Field devices = object["spec"]["devices"];
    claim.spec = specs.share({.text = devices["requests"].json() + ' ' + devices["constraints"].json()},
                             [&](ClaimSpec& spec) { read_claim_spec(devices, spec); });
    for (const Field& config : devices["config"].items()) {
      if (const Field opaque = config["opaque"]) claim.config.push_back({config["requests"].strings(), opaque.json()});
    }
  });
  if (!claim.spec) claim.spec = specs.share({});
  return claim;
}

}  // namespace troupe::kube
