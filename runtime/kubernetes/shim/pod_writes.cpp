#include "runtime/kubernetes/shim/pod_writes.hpp"

#include "messages/names.hpp"
#include "runtime/core/log.hpp"
#include "runtime/why/wording.hpp"

namespace troupe::kube {
namespace {

constexpr const char* unschedulable = "Unschedulable";

bool is_cluster_size(const Reason& reason) {
  return reason.code == Reason::Code::QueueMax && reason.queue == root_queue;
}

// An autoscaler acts on `Unschedulable`, so that is taken back once a limit is what holds the pod.
std::optional<NotScheduled> condition_due(const Task& task) {
  if (!task.booked() || !task.node().empty()) return std::nullopt;
  const bool is_marked = task.pod->not_scheduled && task.pod->not_scheduled->reason == unschedulable;
  const bool is_limited = task.reason && task.reason->is_limit() && !is_cluster_size(*task.reason);
  if (is_limited ? !is_marked : is_marked || !task.wants_nodes) return std::nullopt;
  return NotScheduled{is_limited ? "SchedulingSkipped" : unschedulable,
                      task.reason ? sentence_of(*task.reason) : "No node that it may use has room for it."};
}

// For a patch that the pod's fate does not hang on.
bool is_over(const Task& task, const Answer& answer) {
  if (answer.transient() || answer.status == 409) return false;
  if (!answer.ok() && answer.status != 404) {
    log(Logger::Shim, LogLevel::Warning,
        "cannot set a condition of " + task.pod->space + '/' + task.pod->name + ": " + describe(answer));
  }
  return true;
}

}  // namespace

bool PodWrites::doom(const TaskPtr& task, Task::Fate fate) {
  if (task->fate != Task::Fate::None) return false;
  task->fate = fate;
  context_.touch(task);
  return true;
}

void PodWrites::remove(const TaskPtr& task) {
  if (doom(task, Task::Fate::Deleted)) send_delete(task);
}

void PodWrites::send_delete(const TaskPtr& task) {
  const auto make = [task]() -> std::optional<Call> {
    if (task->gone) return std::nullopt;
    return delete_pod(*task->pod);
  };
  const auto settles = [](const Answer& answer) { return answer.ok() || answer.status == 404 || answer.status == 409; };
  context_.writes.add(Lane::Change, {make, settles});
}

void PodWrites::evict(const TaskPtr& task, const std::string& why) {
  if (!doom(task, Task::Fate::Deleted)) return;
  context_.events.post(task->pod, normal("Preempted", why));
  const auto make = [this, task, why]() -> std::optional<Call> {
    if (task->gone) return std::nullopt;
    return mark_disruption_target(*task->pod, why, context_.timers.now());
  };
  const auto settles = [this, task](const Answer& answer) {
    if (!is_over(*task, answer)) return false;
    send_delete(task);
    return true;
  };
  context_.writes.add(Lane::Change, {make, settles});
}

void PodWrites::fail(const TaskPtr& task, const std::string& reason, const std::string& why) {
  if (!doom(task, Task::Fate::Failed)) return;
  context_.events.post(task->pod, warning("ApplicationFailed", reason + ": " + why));
  const auto make = [task, reason, why]() -> std::optional<Call> {
    if (task->gone || task->bound()) return std::nullopt;
    return mark_failed(*task->pod, reason, why);
  };
  const auto settles = [](const Answer& answer) { return answer.ok() || answer.status == 404 || answer.status == 422; };
  context_.writes.add(Lane::Change, {make, settles});
}

void PodWrites::update_condition(const TaskPtr& task) {
  const auto due = condition_due(*task);
  if (!due) return;
  if (due->reason == unschedulable) context_.events.post(task->pod, normal("PodUnschedulable", due->message));
  const auto make = [this, task]() -> std::optional<Call> {
    const auto condition = condition_due(*task);
    if (!condition) return std::nullopt;
    return mark_not_scheduled(*task->pod, *condition, context_.timers.now());
  };
  context_.writes.add(Lane::Condition, {make, [task](const Answer& answer) { return is_over(*task, answer); }});
}

}  // namespace troupe::kube
