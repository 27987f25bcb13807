#include "runtime/kubernetes/shim/status_writer.hpp"

#include "runtime/kubernetes/shim/pod_terminator.hpp"

namespace troupe::kube {
namespace {

StatusRecord& record_of(TrackedPod& tracked) {
  if (!tracked.status) tracked.status = std::make_unique<StatusRecord>();
  return *tracked.status;
}

}  // namespace

void StatusWriter::reconcile(const TrackedPodPtr& tracked) {
  if (!context_.writes.takes(WritePriority::Condition)) return;
  if (tracked->bound()) {
    end_nomination(tracked);
    return;
  }
  const std::optional<WaitStatus> status = unwritten_status(*tracked);
  if (!status) {
    if (tracked->status) tracked->status->transient_since = never;
    return;
  }
  const StatusRecord& record = record_of(*tracked);
  if (record.written && record.cause == status->cause && record.nominated_node == status->nominated_node) {
    queue_refresh(tracked);
  } else if (!status->transient || has_lasted(tracked)) {
    write(tracked);
  }
}

// Compares with the last write rather than with the pod, as a webhook that alters the status would cause endless
// writes.
std::optional<WaitStatus> StatusWriter::unwritten_status(const TrackedPod& tracked) {
  std::optional<WaitStatus> status = wait_status_of(tracked);
  if (!status) return std::nullopt;
  const bool has_written = tracked.status && tracked.status->written;
  const auto& condition = has_written ? tracked.status->written : tracked.pod->not_scheduled;
  const std::string& nominated = has_written ? tracked.status->nominated_node : tracked.pod->extras->nominated_node;
  if (condition && *condition == status->condition && nominated == status->nominated_node) return std::nullopt;
  return status;
}

bool StatusWriter::has_lasted(const TrackedPodPtr& tracked) {
  Time& since = tracked->status->transient_since;
  if (since != never) return since + transient_delay <= context_.timers.now();
  since = context_.timers.now();
  context_.timers.after(transient_delay, [this, weak = std::weak_ptr(tracked)] {
    if (const TrackedPodPtr waiting = weak.lock()) reconcile(waiting);
  });
  return false;
}

void StatusWriter::queue_refresh(const TrackedPodPtr& tracked) {
  if (std::exchange(tracked->status->in_refresh_queue, true)) return;
  refreshes_.push_back(tracked);
  write_refreshes();
}

void StatusWriter::write_refreshes() {
  for (; refreshes_left_ > 0 && !refreshes_.empty(); refreshes_.pop_front()) {
    const TrackedPodPtr tracked = refreshes_.front().lock();
    if (!tracked) continue;
    tracked->status->in_refresh_queue = false;
    if (!unwritten_status(*tracked)) continue;
    write(tracked);
    if (refreshes_left_-- < refreshes_per_second) continue;
    context_.timers.after(std::chrono::seconds(1), [this] {
      refreshes_left_ = refreshes_per_second;
      write_refreshes();
    });
  }
}

void StatusWriter::write(const TrackedPodPtr& tracked) {
  if (std::exchange(tracked->status->in_write_queue, true)) return;
  const auto sent = std::make_shared<WaitStatus>();
  const auto make = [this, tracked, sent]() -> std::optional<Call> {
    std::optional<WaitStatus> status = unwritten_status(*tracked);
    if (!status) {
      tracked->status->in_write_queue = false;
      return std::nullopt;
    }
    *sent = std::move(*status);
    return mark_not_scheduled(*tracked->pod, sent->condition, sent->nominated_node, context_.timers.now());
  };
  const auto handle_answer = [this, tracked, sent](const Answer& answer) {
    if (!status_patch_is_done(*tracked->pod, answer)) {
      // The failed write may have been applied, so compare with the pod from now on.
      tracked->status->written = nullptr;
      return false;
    }
    if (!answer.ok()) {
      context_.timers.after(pause_after_refusal, [this, tracked] {
        tracked->status->in_write_queue = false;
        reconcile(tracked);
      });
      return true;
    }
    StatusRecord& record = *tracked->status;
    if (sent->condition.reason == unschedulable && record.cause != sent->cause) {
      context_.events.post(tracked->pod, normal("PodUnschedulable", sent->condition.message));
    }
    record = {.written = context_.store.interners().conditions.share(std::move(sent->condition)),
              .nominated_node = std::move(sent->nominated_node),
              .cause = sent->cause,
              .in_refresh_queue = record.in_refresh_queue};
    reconcile(tracked);
    return true;
  };
  context_.writes.add(WritePriority::Condition, {make, handle_answer});
}

// A bind leaves the nominated node in the pod's status, though the pod may have gone to another.
void StatusWriter::end_nomination(const TrackedPodPtr& tracked) {
  const Pod& pod = *tracked->pod;
  if (!pod.ours() || pod.extras->nominated_node.empty() || tracked->ended()) return;
  if (std::exchange(record_of(*tracked).nomination_cleared, true)) return;
  const auto make = [tracked]() -> std::optional<Call> {
    if (tracked->ended()) return std::nullopt;
    return clear_nominated_node(*tracked->pod);
  };
  const auto handle_answer = [tracked](const Answer& answer) { return status_patch_is_done(*tracked->pod, answer); };
  context_.writes.add(WritePriority::Condition, {make, handle_answer});
}

}  // namespace troupe::kube
