#include "runtime/kubernetes/shim/claim_binder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"

namespace troupe::kube {
namespace {

bool is_binding_volumes(const TrackedPod& tracked, std::uint32_t serial) {
  return tracked.life.bind_state() == BindState::BindingVolumes && tracked.life.bind_serial() == serial &&
         !tracked.ended() && !tracked.bound();
}

bool reaches_all(const Node* node, const std::vector<const Volume*>& volumes) {
  return node != nullptr &&
         std::all_of(volumes.begin(), volumes.end(), [&](const Volume* each) { return passes(*node, each->affinity); });
}

}  // namespace

void ClaimBinder::start(const TrackedPodPtr& tracked, const std::string& node) {
  const PodStorage storage = storage_of(*tracked->pod, storage_cache_);
  const Node* chosen = context_.store.node(node);
  const auto bindings = storage.blocked_reason.empty() && reaches_all(chosen, storage.volumes)
                            ? context_.volume_matcher.on_node(storage.unbound_claims, *chosen)
                            : std::nullopt;
  if (!bindings || !tracked->life.apply(BindEvent::Placed, node)) {
    tracked->life.apply(CoreEvent::Invalidated);
    return;
  }
  if (bindings->empty()) {
    device_binder_.start(tracked);
    return;
  }
  const Duration timeout = context_.options.volume_bind_timeout;
  context_.timers.after(timeout,
                        [this, timeout, waiting = std::weak_ptr(tracked), serial = tracked->life.bind_serial()] {
                          if (const TrackedPodPtr late = waiting.lock(); late && is_binding_volumes(*late, serial)) {
                            fail(late, "they were not bound within " + format_duration(timeout));
                          }
                        });
  for (const ClaimBinding& binding : *bindings) commit(tracked, binding);
}

// The cache assumes at once that the write succeeds, so that no other pod is given the same volume.
void ClaimBinder::commit(const TrackedPodPtr& tracked, const ClaimBinding& binding) {
  if (binding.volume == nullptr && binding.claim->selected_node.empty()) {
    Call call = select_node(*binding.claim, tracked->life.target());
    write(tracked, std::move(call), storage_cache_.assume_selected(*binding.claim, tracked->life.target()));
  } else if (binding.volume != nullptr && binding.volume->claim.empty()) {
    Call call = prebind_volume(*binding.volume, *binding.claim);
    write(tracked, std::move(call), storage_cache_.assume_prebound(*binding.volume, *binding.claim));
  }
}

void ClaimBinder::write(const TrackedPodPtr& tracked, Call call, std::function<void()> undo) {
  const std::uint32_t serial = tracked->life.bind_serial();
  auto make = [this, tracked, serial, undo, call = std::move(call)]() -> std::optional<Call> {
    if (is_binding_volumes(*tracked, serial)) return call;
    context_.timers.after({}, undo);
    return std::nullopt;
  };
  auto handle_answer = [this, tracked, serial, undo = std::move(undo)](const Answer& answer) {
    if (answer.ok() || answer.transient()) return answer.ok();
    undo();
    if (is_binding_volumes(*tracked, serial)) fail(tracked, describe(answer));
    return true;
  };
  context_.writes.add(WritePriority::Bind, {std::move(make), std::move(handle_answer)});
}

void ClaimBinder::reconcile(const TrackedPodPtr& tracked, const PodStorage& storage) {
  if (!is_binding_volumes(*tracked, tracked->life.bind_serial())) return;
  for (const Claim* claim : storage.unbound_claims) {
    if (claim->selected_node == tracked->life.target() || storage_cache_.prebound_to(*claim) != nullptr) continue;
    // A provisioner removes the annotation to ask for another node.
    fail(tracked,
         fmt::format("the claim {} has lost the volume or the node that was chosen for it", excerpt(claim->name)));
    return;
  }
  if (!storage.unbound_claims.empty() || !storage.blocked_reason.empty()) return;
  if (reaches_all(context_.store.node(tracked->life.target()), storage.volumes)) {
    device_binder_.start(tracked);
  } else {
    fail(tracked, "one of them is bound to a volume that is out of the node's reach");
  }
}

void ClaimBinder::fail(const TrackedPodPtr& tracked, const std::string& cause) {
  binder_.give_up(tracked, warning("PodVolumesBindFailure",
                                   fmt::format("Could not bind its claims for {}: {}", tracked->life.target(), cause)));
}

}  // namespace troupe::kube
