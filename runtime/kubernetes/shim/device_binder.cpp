#include "runtime/kubernetes/shim/device_binder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "runtime/kubernetes/devices/write_claims.hpp"

namespace troupe::kube {
namespace {

// The notices of two pods that share a claim can come in either order, and only one has the picks.
constexpr Duration wait_for_picker = std::chrono::seconds(1);

bool is_binding_devices(const TrackedPod& tracked) {
  return tracked.life.bind_state() == BindState::BindingDevices && tracked.life.in_core() && !tracked.ended() &&
         !tracked.bound();
}

std::vector<DevicePick> picks_for(const TrackedPod& tracked, const std::string& claim) {
  std::vector<DevicePick> picks;
  if (!tracked.devices->picks) return picks;
  std::ranges::copy_if(tracked.devices->picks->devices, std::back_inserter(picks),
                       [&](const DevicePick& each) { return each.hold.claim == claim; });
  return picks;
}

Consumer consumer_of(const Pod& pod) { return {"", "pods", pod.name, pod.uid}; }

}  // namespace

std::string binding_failure_of(const ClaimAllocation& allocation, Time now) {
  if (!allocation.failed_condition.empty()) return "a device has the condition " + excerpt(allocation.failed_condition);
  if (allocation.awaited_condition.empty() || later(allocation.time, binding_conditions_timeout) > now) return "";
  return fmt::format("a device did not get the condition {} within {}", excerpt(allocation.awaited_condition),
                     format_duration(binding_conditions_timeout));
}

void DeviceBinder::note_placement(TrackedPod& tracked, const Ask& placed) const {
  if (!tracked.devices) return;
  DeviceRecord& record = *tracked.devices;
  record.picks = placed.traits->picks;
  record.placed = context_.timers.now();
  record.awaited_condition.clear();
  record.naming = DeviceRecord::Naming::Due;
  record.reserved.clear();
  record.keeps_devices = false;
}

void DeviceBinder::start(const TrackedPodPtr& tracked) {
  const DeviceRecord* record = tracked->devices.get();
  if (record == nullptr || (!record->demand.claims && record->extended_claim.empty())) {
    binder_.start(tracked);
  } else if (tracked->life.apply(BindEvent::HeldForDevices)) {
    context_.mark_dirty(tracked);
  }
}

void DeviceBinder::reconcile(const TrackedPodPtr& tracked) {
  if (!tracked->devices || tracked->bound() || tracked->ended()) return;
  DeviceRecord& record = *tracked->devices;
  if (const BindState state = tracked->life.bind_state();
      state == BindState::AwaitingGang || state == BindState::BindQueued) {
    const auto has_it = [&](const std::string& key) {
      const ResourceClaim* claim = cache_.claim(key);
      return claim != nullptr && claim->is_reserved_for(tracked->pod->uid);
    };
    if (!std::ranges::all_of(record.reserved, has_it)) ask_again(tracked);
  }
  if (!is_binding_devices(*tracked)) return;
  const DeviceDemand& demand = record.demand;
  record.awaited_condition.clear();
  record.reserved.clear();
  bool is_ready = true;
  for (std::size_t index = 0; index < demand.uids.size() && is_binding_devices(*tracked); ++index) {
    const std::string& key = demand.claims->ids[index];
    const bool has_needs = demand.needs && index < demand.needs->claims.size();
    is_ready &= advance({tracked, key, demand.uids[index], has_needs ? &demand.needs->claims[index] : nullptr,
                         picks_for(*tracked, key)});
  }
  if (!is_ready || !name_extended_claim(tracked)) return;
  record.picks = nullptr;
  binder_.start(tracked);
  context_.mark_dirty(tracked);
}

bool DeviceBinder::advance(const Use& use) {
  const TrackedPodPtr& tracked = use.tracked;
  if (writer_.awaits_write(use.key, tracked)) return false;
  const bool is_ours_to_create = use.uid.empty();
  if (is_ours_to_create && !provide_extended_claim(use)) return false;
  if (is_ours_to_create && use.picks.empty()) return true;
  const ResourceClaim* claim = cache_.claim(use.key);
  if (claim == nullptr || (!is_ours_to_create && claim->uid != use.uid) ||
      (claim->allocation ? !reaches(*tracked, *claim->allocation) : use.needs == nullptr)) {
    // Somebody else has won the race, so the allocation is not this pod's to take back.
    if (claim != nullptr && !claim->is_reserved_for(tracked->pod->uid)) tracked->devices->written.erase(use.key);
    ask_again(tracked);
  } else if (!claim->allocation) {
    use.picks.empty() && !claim->spec->requests.empty() ? await_allocation(use) : allocate(use, *claim);
  } else if (!claim->has_finalizer() && use.key == tracked->devices->extended_claim) {
    write(use, set_claim_finalizer(*claim, true));
  } else if (!claim->is_reserved_for(tracked->pod->uid)) {
    reserve(use, *claim);
  } else {
    tracked->devices->reserved.push_back(use.key);
    return has_ready_devices(use, *claim->allocation);
  }
  return false;
}

void DeviceBinder::allocate(const Use& use, const ResourceClaim& claim) {
  if (const std::string conflict = conflict_of(use.picks, *claim.spec); !conflict.empty()) {
    fail(use.tracked, conflict);
  } else if (!claim.has_finalizer()) {
    write(use, set_claim_finalizer(claim, true));
  } else if (!writer_.awaits_fences(use.tracked)) {
    const NewAllocation allocation{use.picks, use.tracked->life.target(), consumer_of(*use.tracked->pod),
                                   context_.timers.now()};
    write(use, allocate_claim(claim, allocation, cache_, context_.random), use.picks);
  }
}

void DeviceBinder::await_allocation(const Use& use) {
  const Time now = context_.timers.now();
  const auto has_picks = [&](const TrackedPodPtr& user) {
    return user->life.is_preparing() && !picks_for(*user, use.key).empty();
  };
  if (now < use.tracked->devices->placed + wait_for_picker ||
      std::ranges::any_of(users_.placed_users_of(use.key), has_picks)) {
    look_again_at(now + wait_for_picker, use.tracked);
  } else {
    ask_again(use.tracked);
  }
}

// One write serves all the pods that wait for it, as a gang's members may share the claim.
void DeviceBinder::reserve(const Use& use, const ResourceClaim& claim) {
  std::vector<Consumer> consumers = claim.consumers;
  consumers.push_back(consumer_of(*use.tracked->pod));
  for (const TrackedPodPtr& user : users_.placed_users_of(use.key)) {
    if (user == use.tracked || consumers.size() >= max_claim_consumers || !is_binding_devices(*user)) continue;
    if (claim.is_reserved_for(user->pod->uid) || !claim.allocation || !reaches(*user, *claim.allocation)) continue;
    consumers.push_back(consumer_of(*user->pod));
    user->devices->written.insert(use.key);
  }
  write(use, set_consumers(claim, consumers));
}

bool DeviceBinder::has_ready_devices(const Use& use, const ClaimAllocation& allocation) {
  if (const std::string failure = binding_failure_of(allocation, context_.timers.now()); !failure.empty()) {
    use.tracked->devices->written.insert(use.key);
    fail(use.tracked, failure);
    return false;
  }
  if (allocation.awaited_condition.empty()) return true;
  use.tracked->devices->awaited_condition = allocation.awaited_condition;
  look_again_at(later(allocation.time, binding_conditions_timeout), use.tracked);
  return false;
}

// Another scheduler may have taken a device since the core last heard of its pool, and the API server does not check.
std::string DeviceBinder::conflict_of(const std::vector<DevicePick>& picks, const ClaimSpec& spec) const {
  std::map<std::string, std::vector<DeviceHold>> holds;  // by pool
  for (const DevicePick& pick : picks) {
    const auto about = [&](std::string_view what) {
      return fmt::format("the device {} of the pool {} {}", excerpt(pick.hold.device), excerpt(pick.pool), what);
    };
    const Pool* pool = cache_.pool(pick.pool);
    const Device* device = pool == nullptr ? nullptr : pool->device(pick.hold.device);
    const ClaimOption* option = spec.find(pick.option);
    if (device == nullptr || option == nullptr || cache_.classes().find(option->device_class) == nullptr)
      return about("is no longer offered");
    const auto is_tolerated = [&](const Taint& taint) { return tolerates(option->option.tolerations, taint); };
    if (!std::ranges::all_of(device->taints, is_tolerated)) return about("has just been tainted");
    if (pick.admin_access) continue;
    const auto [held, is_new] = holds.try_emplace(pick.pool);
    if (is_new) {
      held->second = writer_.holds_in(pick.pool);
      std::erase_if(held->second, [&](const DeviceHold& each) { return each.claim == pick.hold.claim; });
    }
    if (!pool->has_room_for(pick.hold, held->second)) return about("has just been taken");
    held->second.push_back(pick.hold);
  }
  return "";
}

bool DeviceBinder::reaches(const TrackedPod& tracked, const ClaimAllocation& allocation) const {
  const Node* node = context_.store.node(tracked.life.target());
  return node != nullptr && (!allocation.reach || matches(*allocation.reach, *node->traits, node->name));
}

void DeviceBinder::write(const Use& use, Call call, std::vector<DevicePick> picks) {
  const TrackedPodPtr& tracked = use.tracked;
  const auto is_current = [tracked, serial = tracked->life.bind_serial()] {
    return is_binding_devices(*tracked) && tracked->life.bind_serial() == serial;
  };
  auto wanted = [this, is_current, picks, key = use.key] {
    return is_current() && (picks.empty() || conflict_of(picks, *cache_.claim(key)->spec).empty());
  };
  auto refused = [this, is_current, tracked, key = use.key](const std::string& cause) {
    if (is_current()) fail(tracked, fmt::format("the ResourceClaim {} cannot be written: {}", key, cause));
  };
  tracked->devices->written.insert(use.key);
  writer_.write({use.key, std::move(call), std::move(picks), std::move(wanted), std::move(refused)}, tracked);
}

void DeviceBinder::look_again_at(Time time, const TrackedPodPtr& tracked) {
  const Time now = context_.timers.now();
  Time& timer = tracked->devices->timer;
  if (time == never || (timer > now && timer <= time)) return;
  timer = time;
  context_.timers.after(time - now, [this, weak = std::weak_ptr(tracked)] {
    if (const TrackedPodPtr waiting = weak.lock(); waiting && is_binding_devices(*waiting))
      context_.mark_dirty(waiting);
  });
}

void DeviceBinder::ask_again(const TrackedPodPtr& tracked) {
  tracked->life.apply(CoreEvent::Invalidated);
  context_.mark_dirty(tracked);
}

void DeviceBinder::fail(const TrackedPodPtr& tracked, const std::string& cause) {
  binder_.give_up(tracked, warning("PodDevicesBindFailure",
                                   fmt::format("Could not get its devices on {}: {}", tracked->life.target(), cause)));
}

}  // namespace troupe::kube
