#include "runtime/kubernetes/shim/claim_binder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"

namespace troupe::kube {
namespace {

bool is_claiming(const Task& task, std::uint32_t serial) {
  return task.bind == Task::Bind::Claiming && task.bind_serial == serial && !task.ended() && !task.bound();
}

bool reaches_all(const Node* node, const std::vector<const Volume*>& volumes) {
  return node != nullptr &&
         std::all_of(volumes.begin(), volumes.end(), [&](const Volume* each) { return passes(*node, each->affinity); });
}

}  // namespace

void ClaimBinder::start(const TaskPtr& task, const std::string& node) {
  const Storage storage = storage_of(*task->pod, inventory_);
  const Node* chosen = context_.store.node(node);
  const auto pledges = storage.hold.empty() && reaches_all(chosen, storage.volumes)
                           ? context_.supply.on_node(storage.open_claims, *chosen)
                           : std::nullopt;
  if (!pledges) {
    task->entry->stale = true;
    return;
  }
  if (pledges->empty()) {
    binder_.start(task, node);
    return;
  }
  task->bind = Task::Bind::Claiming;
  task->target = node;
  const Duration timeout = context_.options.volume_bind_timeout;
  context_.timers.after(timeout, [this, timeout, waiting = std::weak_ptr(task), serial = ++task->bind_serial] {
    if (const TaskPtr late = waiting.lock(); late && is_claiming(*late, serial)) {
      fail(late, "they were not bound within " + format_duration(timeout));
    }
  });
  for (const Pledge& pledge : *pledges) commit(task, pledge);
}

// The inventory takes each write for done at once, so that no other pod is given the same volume.
void ClaimBinder::commit(const TaskPtr& task, const Pledge& pledge) {
  if (pledge.volume == nullptr && pledge.claim->selected_node.empty()) {
    Call call = select_node(*pledge.claim, task->target);
    write(task, std::move(call), inventory_.assume_selected(*pledge.claim, task->target));
  } else if (pledge.volume != nullptr && pledge.volume->claim.empty()) {
    Call call = promise_volume(*pledge.volume, *pledge.claim);
    write(task, std::move(call), inventory_.assume_promised(*pledge.volume, *pledge.claim));
  }
}

void ClaimBinder::write(const TaskPtr& task, Call call, std::function<void()> undo) {
  const std::uint32_t serial = task->bind_serial;
  auto make = [this, task, serial, undo, call = std::move(call)]() -> std::optional<Call> {
    if (is_claiming(*task, serial)) return call;
    context_.timers.after({}, undo);
    return std::nullopt;
  };
  auto settles = [this, task, serial, undo = std::move(undo)](const Answer& answer) {
    if (answer.ok() || answer.transient()) return answer.ok();
    undo();
    if (is_claiming(*task, serial)) fail(task, describe(answer));
    return true;
  };
  context_.writes.add(Lane::Bind, {std::move(make), std::move(settles)});
}

void ClaimBinder::review(const TaskPtr& task) {
  if (!is_claiming(*task, task->bind_serial)) return;
  const Storage storage = storage_of(*task->pod, inventory_);
  for (const Claim* claim : storage.open_claims) {
    if (claim->selected_node == task->target || inventory_.promised_to(*claim) != nullptr) continue;
    // A provisioner removes the annotation to ask for another node.
    fail(task,
         fmt::format("the claim {} has lost the volume or the node that was chosen for it", excerpt(claim->name)));
    return;
  }
  if (!storage.open_claims.empty() || !storage.hold.empty()) return;
  if (reaches_all(context_.store.node(task->target), storage.volumes)) {
    binder_.start(task, task->target);
  } else {
    fail(task, "one of them is bound to a volume that is out of the node's reach");
  }
}

void ClaimBinder::fail(const TaskPtr& task, const std::string& cause) {
  binder_.give_up(
      task, warning("PodVolumesBindFailure", fmt::format("Could not bind its claims for {}: {}", task->target, cause)));
}

}  // namespace troupe::kube
