#include "runtime/kubernetes/shim/wait_status.hpp"

#include <absl/hash/hash.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/shim/gang_sentences.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe::kube {
namespace {

constexpr std::string_view skipped = "SchedulingSkipped";
constexpr std::string_view scheduler_error = "SchedulerError";

// The status for a wait that the shim causes, not the core. `cause` is the sentence without its numbers.
WaitStatus skipped_status(std::string sentence, std::string_view cause = {}) {
  const std::size_t hash = absl::Hash<std::string_view>()(cause.empty() ? sentence : cause);
  return {.condition = {std::string(skipped), std::move(sentence)}, .cause = hash, .transient = true};
}

WaitStatus status_from_core(const CoreAllocation& allocation) {
  const Reason& reason = *allocation.reason;
  std::string_view verdict = allocation.wants_node ? unschedulable : skipped;
  if (!reason.device_error.empty()) verdict = scheduler_error;
  const auto cause = std::tuple(reason.code, reason.queue, reason.user, reason.group, reason.held_for, verdict);
  return {.condition = {std::string(verdict), sentence_of(reason)},
          .nominated_node = allocation.nominated ? allocation.nominated->name : "",
          .cause = absl::Hash<decltype(cause)>()(cause)};
}

WaitStatus status_for_devices(const TrackedPod& tracked) {
  const std::string& condition = tracked.devices->awaited_condition;
  const std::string what = condition.empty() ? "to be reserved" : "to get the condition " + excerpt(condition);
  WaitStatus status = skipped_status("It waits for its devices on " + tracked.life.target() + ' ' + what + '.');
  status.nominated_node = tracked.life.target();
  status.transient = condition.empty();
  return status;
}

WaitStatus blocked_status(const TrackedPod& tracked) {
  WaitStatus status = skipped_status(tracked.setbacks->blocked_reason);
  if (tracked.devices && tracked.devices->has_flaw) status.condition.reason = scheduler_error;
  return status;
}

// The status of a real pod that has a submitted application, but no reason from the core.
std::optional<WaitStatus> status_behind_gang(const TrackedPod& tracked) {
  const Submission& submission = *tracked.app->submission;
  using enum Submission::Stage;
  if (submission.stage == Reserving) return skipped_status(reserving_sentence(*submission.gang), "gang");
  if (submission.stage == Failed) return skipped_status("It waits for the failed gang with its ID to end.");
  const bool may_be_swapping = !tracked.life.in_core() || !tracked.app_info->task_group.empty();
  if (!may_be_swapping || tracked.app->placeholders.empty()) return std::nullopt;
  return skipped_status(sentence_of({Reason::Code::AwaitingRelease}));
}

std::optional<WaitStatus> own_status(const TrackedPod& tracked) {
  const Pod& pod = *tracked.pod;
  if (!pod.ours() || tracked.ended() || tracked.bound() || pod.terminating || !tracked.life.alive()) return {};
  if (tracked.life.bind_state() == BindState::BindingVolumes) {
    WaitStatus status = skipped_status("It waits for its volumes to be bound on " + tracked.life.target() + ".");
    status.nominated_node = tracked.life.target();
    status.transient = false;
    return status;
  }
  if (tracked.life.bind_state() == BindState::BindingDevices && tracked.devices) return status_for_devices(tracked);
  if (tracked.life.bind_state() == BindState::AwaitingGang) {
    return skipped_status("It has a node, and waits until the rest of its gang is ready.");
  }
  if (!tracked.life.target().empty()) return std::nullopt;
  if (!tracked.setbacks->blocked_reason.empty()) return blocked_status(tracked);
  if (tracked.life.rejected() || tracked.life.backing_off() || tracked.life.core_state() == CoreState::Refused) {
    WaitStatus status = skipped_status(tracked.setbacks->last_failure);
    status.transient = false;
    return status;
  }
  if (tracked.life.in_core() && tracked.allocation->reason) return status_from_core(*tracked.allocation);
  if (tracked.placeholder || tracked.app == nullptr || !tracked.app->submission) return std::nullopt;
  return status_behind_gang(tracked);
}

}  // namespace

std::optional<WaitStatus> wait_status_of(const TrackedPod& tracked) {
  std::optional<WaitStatus> status = own_status(tracked);
  if (!status || tracked.placeholder || tracked.app == nullptr || !tracked.app->submission) return status;
  if (const std::string hindrance = hindrance_sentence(*tracked.app->submission); !hindrance.empty()) {
    status->condition.message += hindrance;
    ++status->cause;
  }
  return status;
}

}  // namespace troupe::kube
