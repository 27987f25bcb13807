#include "runtime/kubernetes/devices/extended_claim.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/kubernetes/objects/sanitize.hpp"

namespace troupe::kube {
namespace {

struct PlannedRequest {
  const ExtendedRequest* first = nullptr;  // the container that it was made for
  std::string name;
};

// An init container runs before the main ones, and after other init containers, so it can use their devices.
const PlannedRequest* smallest_to_reuse(const std::vector<PlannedRequest>& planned, const ExtendedRequest& init) {
  const PlannedRequest* best = nullptr;
  for (const PlannedRequest& each : planned) {
    const ExtendedRequest& other = *each.first;
    const bool runs_beside = other.phase == ContainerPhase::Sidecar && other.position < init.position;
    if (other.resource != init.resource || other.count < init.count || runs_beside) continue;
    if (best == nullptr || other.count < best->first->count) best = &each;
  }
  return best;
}

}  // namespace

std::string extended_claim_name(const Pod& pod) {
  return fmt::format("{}-extended-resources-{}", name_part(pod.name, 180), name_part(pod.uid, 36));
}

ExtendedPlan plan_extended_claim(const DeviceUses& uses, const ClassCache& classes) {
  std::vector<const ExtendedRequest*> backed;
  for (const ExtendedRequest& each : uses.extended) {
    if (classes.behind(each.resource) != nullptr) backed.push_back(&each);
  }
  // Init containers come last, the largest first.
  std::ranges::stable_sort(backed, std::less(), [](const ExtendedRequest* each) {
    return each->phase == ContainerPhase::Init ? std::pair(true, -each->count) : std::pair(false, std::int64_t{0});
  });
  ExtendedPlan plan;
  std::vector<PlannedRequest> planned;
  for (const ExtendedRequest* each : backed) {
    const PlannedRequest* request = each->phase == ContainerPhase::Init ? smallest_to_reuse(planned, *each) : nullptr;
    if (request == nullptr) {
      request = &planned.emplace_back(PlannedRequest{each, fmt::format("request-{}", each - uses.extended.data())});
      DeviceOption option{.name = request->name, .count = static_cast<std::size_t>(each->count)};
      if (!each->resource.starts_with(class_resource_prefix)) option.unless_advertised = each->type;
      const std::string& device_class = classes.behind(each->resource)->spec.name;
      plan.spec.text += fmt::format("{} {} {} {},", request->name, each->resource, device_class, each->count);
      plan.spec.requests.push_back({{std::move(option), device_class}});
    }
    plan.mappings.push_back({each->container, each->resource, request->name});
  }
  return plan;
}

}  // namespace troupe::kube
