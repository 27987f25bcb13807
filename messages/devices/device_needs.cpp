#include "messages/devices/device_needs.hpp"

namespace troupe {
namespace {

Resources least_count_of(const DeviceOption& option) {
  Resources count;
  if (option.admin_access) return count;
  for (const ResourceType type : option.types) {
    if (option.unless_advertised.value_or(type) == type) count.set(type, option.count.value_or(1));
  }
  return count;
}

}  // namespace

Resources least_count_of(const ClaimNeeds& claim) {
  Resources total;
  for (const DeviceRequest& request : claim.requests) {
    if (request.empty()) continue;
    Resources least = least_count_of(request.front());
    for (const DeviceOption& option : request) least.lower_to(least_count_of(option));
    total += least;
  }
  return total;
}

Resources most_count_of(const DeviceNeeds& needs) {
  Resources total;
  for (const ClaimNeeds& claim : needs.claims) {
    for (const DeviceRequest& request : claim.requests) {
      Resources most;
      for (const DeviceOption& option : request) {
        for (const ResourceType type : option.types)
          most.raise_to({{type, option.count.value_or(max_devices_per_claim)}});
      }
      total += most;
    }
  }
  return total;
}

}  // namespace troupe
