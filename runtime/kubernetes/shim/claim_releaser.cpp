#include "runtime/kubernetes/shim/claim_releaser.hpp"

#include "runtime/kubernetes/devices/write_claims.hpp"
#include "runtime/kubernetes/shim/device_binder.hpp"

namespace troupe::kube {
namespace {

// Null unless the core has found the pod no node, not even one with victims or a placeholder to wait for.
const Reason* reason_to_stay_waiting(const TrackedPod& tracked) {
  if (!tracked.allocation || tracked.allocation->nominated || !tracked.allocation->reason) return nullptr;
  const Reason& reason = *tracked.allocation->reason;
  return reason.code == Reason::Code::AwaitingRelease || reason.code == Reason::Code::Next ? nullptr : &reason;
}

bool awaits_placeholders(const TrackedPod& tracked) {
  const Submission* submission = submission_of(tracked);
  return submission != nullptr && submission->stage == Submission::Stage::Reserving && !tracked.placeholder;
}

bool is_stuck(const TrackedPod& tracked) {
  return awaits_placeholders(tracked) || !tracked.setbacks->blocked_reason.empty() || tracked.life.rejected() ||
         reason_to_stay_waiting(tracked) != nullptr;
}

// The reason of a whole gang does not count nodes.
bool is_kept_off_nodes(const TrackedPod& tracked) {
  const Reason* reason = reason_to_stay_waiting(tracked);
  return reason != nullptr &&
         (reason->nodes.contains(NodeRule::ClaimReach) || (reason->gang && tracked.allocation->wants_node));
}

}  // namespace

void ClaimReleaser::reconcile(const TrackedPodPtr& tracked) {
  // A pod that is dirty again comes back in this step, with its rank among the claims' users up to date.
  if (!tracked->devices || !tracked->pod->ours() || tracked->bound() || tracked->dirty) return;
  const bool may_yet_bind = !tracked->ended() || tracked->life.bind_state() == BindState::BindSent;
  if (!tracked->life.target().empty() && may_yet_bind) return;
  DeviceRecord& record = *tracked->devices;
  record.keeps_devices |= tracked->life.backing_off();
  std::set<std::string> keys = record.written;
  keys.insert(record.used.begin(), record.used.end());
  if (!record.extended_claim.empty()) keys.insert(record.extended_claim);
  for (const std::string& key : keys) {
    if (writer_.awaits_write(key, tracked)) continue;
    const ResourceClaim* claim = cache_.claim(key);
    if (std::optional<Call> call = claim == nullptr ? std::nullopt : next_write(*tracked, *claim)) {
      record.written.insert(key);
      writer_.write({.claim = key, .call = std::move(*call), .releases = true}, tracked);
    } else if (claim == nullptr || !claim->allocation) {
      record.written.erase(key);
    }
  }
}

std::optional<Call> ClaimReleaser::next_write(const TrackedPod& tracked, const ResourceClaim& claim) const {
  const std::string& uid = tracked.pod->uid;
  const bool has_written = tracked.devices->written.contains(claim.key());
  if (claim.key() == tracked.devices->extended_claim) {
    const bool is_of_use = claim.allocation && !has_written && !is_stuck(tracked);
    const bool is_going = claim.terminating && !claim.has_finalizer();
    return claim.controller != uid || is_of_use || is_going ? std::nullopt : std::optional(discard_claim(claim));
  }
  if (!claim.allocation) return std::nullopt;
  std::vector<Consumer> others = claim.consumers;
  const bool is_reserved = std::erase_if(others, [&](const Consumer& each) { return each.uid == uid; }) > 0;
  if (others.empty() && users_.placed_users_of(claim.key()).empty() && should_clear(tracked, claim, *claim.allocation))
    return clear_allocation(claim);
  // Other pods that give the claim up with this one take their turns, and the last clears it.
  if (is_reserved && (has_written || is_stuck(tracked))) return set_consumers(claim, others);
  return std::nullopt;
}

bool ClaimReleaser::should_clear(const TrackedPod& tracked, const ResourceClaim& claim,
                                 const ClaimAllocation& allocation) const {
  const DeviceRecord& record = *tracked.devices;
  if (allocation.reach && is_kept_off_nodes(tracked)) return true;
  if (!binding_failure_of(allocation, context_.timers.now()).empty()) return true;
  // An allocation without the finalizer is not a scheduler's, and is meant to outlast its pods.
  if (!claim.has_finalizer()) return false;
  const bool has_written = record.written.contains(claim.key());
  if (is_stuck(tracked)) return has_written || claim.is_reserved_for(tracked.pod->uid);
  return has_written && (!record.keeps_devices || tracked.ended());
}

}  // namespace troupe::kube
