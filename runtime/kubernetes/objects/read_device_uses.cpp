#include "runtime/kubernetes/objects/read_device_uses.hpp"

#include <algorithm>

#include "runtime/kubernetes/objects/amounts.hpp"

namespace troupe::kube {
namespace {

bool is_extended(ResourceType type) { return name_of(type).find('/') != std::string::npos; }

void read_resource_claim_uses(const Field& object, DeviceUses& uses) {
  for (const Field& entry : object["spec"]["resourceClaims"].items()) {
    if (const Field name = entry["resourceClaimName"]) {
      uses.claims.push_back({name.string()});
      continue;
    }
    const std::vector<Field> made = object["status"]["resourceClaimStatuses"].items();
    const auto found =
        std::ranges::find(made, entry["name"].text(), [](const Field& each) { return each["name"].text(); });
    if (found == made.end()) {
      uses.awaited = entry["name"].string();
    } else if (const Field name = (*found)["resourceClaimName"]) {
      uses.claims.push_back({name.string(), true});
    }
  }
}

void read_extended_requests(const Field& spec, const Resources& size, DeviceUses& uses) {
  std::size_t position = 0;
  const auto read_container = [&](const Field& container, ContainerPhase phase) {
    std::string reported_with_the_size;
    const Amounts amounts = read_amounts(container["resources"]["requests"], reported_with_the_size);
    for (const auto& [name, amount] : amounts) {
      for (const auto& entry : size) {
        if (amount <= 0 || name_of(entry.type()) != name || !is_extended(entry.type())) continue;
        uses.extended.push_back(
            {container["name"].string(), position, phase, std::string(name), entry.type(), saturated(amount)});
      }
    }
    ++position;
  };
  for (const Field& each : spec["initContainers"].items()) {
    read_container(each, each["restartPolicy"].text() == "Always" ? ContainerPhase::Sidecar : ContainerPhase::Init);
  }
  for (const Field& each : spec["containers"].items()) read_container(each, ContainerPhase::Main);
}

}  // namespace

std::shared_ptr<const DeviceUses> read_device_uses(const Field& object, const Pod& pod) {
  DeviceUses uses{.extended_claim = object["status"]["extendedResourceClaimStatus"]["resourceClaimName"].string()};
  read_resource_claim_uses(object, uses);
  const bool may_get_devices = pod.ours() && (pod.node.empty() || pod.placeholder) && pod.size;
  if (may_get_devices && std::ranges::any_of(*pod.size, is_extended, &Resources::Entry::type)) {
    read_extended_requests(object["spec"], *pod.size, uses);
  }
  if (uses.claims.empty() && uses.awaited.empty() && uses.extended.empty() && uses.extended_claim.empty())
    return nullptr;
  return std::make_shared<const DeviceUses>(std::move(uses));
}

}  // namespace troupe::kube
