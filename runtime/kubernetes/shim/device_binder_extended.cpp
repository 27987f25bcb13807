// The DeviceBinder's steps for a pod whose extended resources are devices.
#include <algorithm>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/devices/write_claims.hpp"
#include "runtime/kubernetes/shim/device_binder.hpp"

namespace troupe::kube {
namespace {

bool has_just(const ClaimSpec& spec, const std::vector<const ClaimOption*>& requests) {
  return spec.requests.size() == requests.size() && std::ranges::all_of(requests, [&](const ClaimOption* each) {
           const ClaimOption* found = spec.find(each->option.name);
           return found != nullptr && found->device_class == each->device_class &&
                  found->option.count == each->option.count;
         });
}

}  // namespace

ExtendedPlan DeviceBinder::extended_plan_of(const TrackedPod& tracked) const {
  return plan_extended_claim(*tracked.pod->extras->device_uses, cache_.classes());
}

// The claim has only the requests that the node does not meet with a resource of its own.
bool DeviceBinder::provide_extended_claim(const Use& use) {
  const ExtendedPlan plan = extended_plan_of(*use.tracked);
  const Node* node = context_.store.node(use.tracked->life.target());
  std::vector<const ClaimOption*> requests;
  std::size_t picked = 0;
  bool is_outdated = node == nullptr;
  for (const std::vector<ClaimOption>& request : plan.spec.requests) {
    const DeviceOption& option = request.front().option;
    if (std::ranges::count(use.picks, option.name, &DevicePick::option) > 0) {
      requests.push_back(&request.front());
      picked += option.count.value_or(0);
    } else if (node != nullptr) {
      is_outdated |= !option.unless_advertised || (*node->capacity)[*option.unless_advertised] == 0;
    }
  }
  const ResourceClaim* claim = cache_.claim(use.key);
  if (is_outdated || picked != use.picks.size()) {
    fail(use.tracked, "the node or a DeviceClass has just changed");
  } else if (claim != nullptr && !has_just(*claim->spec, requests)) {
    write(use, discard_claim(*claim));
  } else if (claim == nullptr && !requests.empty()) {
    write(use, create_extended_claim(*use.tracked->pod, requests));
  } else {
    return true;
  }
  return false;
}

bool DeviceBinder::name_extended_claim(const TrackedPodPtr& tracked) {
  using enum DeviceRecord::Naming;
  DeviceRecord& record = *tracked->devices;
  if (record.extended_claim.empty() || record.naming != Due) return record.naming != Sent;
  std::vector<RequestMapping> mappings = extended_plan_of(*tracked).mappings;
  const ResourceClaim* claim = cache_.claim(record.extended_claim);
  std::erase_if(mappings, [&](const RequestMapping& each) {
    return claim == nullptr || !claim->allocation || claim->spec->find(each.request) == nullptr;
  });
  if (mappings.empty() && !record.may_name_claim && tracked->pod->extras->device_uses->extended_claim.empty())
    return true;
  record.naming = Sent;
  record.may_name_claim = true;
  const auto is_current = [tracked, serial = tracked->life.bind_serial()] {
    return tracked->life.bind_serial() == serial && !tracked->ended() && !tracked->bound();
  };
  const auto make = [tracked, is_current, mappings]() -> std::optional<Call> {
    return is_current() ? std::optional(mark_extended_claim(*tracked->pod, mappings)) : std::nullopt;
  };
  const auto handle_answer = [this, tracked, is_current](const Answer& answer) {
    if (!is_current()) return true;
    if (answer.transient() || answer.status == 409) return false;
    tracked->devices->naming = Done;
    context_.mark_dirty(tracked);
    if (!answer.ok()) fail(tracked, "the pod's status cannot be written: " + describe(answer));
    return true;
  };
  context_.writes.add(WritePriority::Bind, {make, handle_answer});
  return false;
}

}  // namespace troupe::kube
