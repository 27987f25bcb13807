#include "runtime/kubernetes/shim/pod_terminator.hpp"

#include "runtime/base/log.hpp"
#include "runtime/kubernetes/shim/leaving.hpp"

namespace troupe::kube {
namespace {

// An admission webhook that is down gives 500. An API server that is away or overloaded would delete no other pod
// either.
bool is_refusal(const Answer& answer) { return !answer.transient() || answer.status == 500; }

}  // namespace

bool status_patch_is_done(const Pod& pod, const Answer& answer) {
  if (answer.transient() || answer.status == 409) return false;
  if (!answer.ok() && answer.status != 404) {
    log(Logger::Shim, LogLevel::Warning,
        "cannot write the status of " + pod.ns + '/' + pod.name + ": " + describe(answer));
  }
  return true;
}

bool PodTerminator::begin(const TrackedPodPtr& tracked, EndEvent event) {
  if (!tracked->life.apply(event)) return false;
  context_.mark_dirty(tracked);
  return true;
}

void PodTerminator::remove(const TrackedPodPtr& tracked) {
  if (begin(tracked, EndEvent::Delete)) send_delete(tracked);
}

void PodTerminator::send_delete(const TrackedPodPtr& tracked, std::function<void()> give_up) {
  const auto make = [tracked]() -> std::optional<Call> {
    if (tracked->life.gone()) return std::nullopt;
    return delete_pod(*tracked->pod);
  };
  const auto handle_answer = [this, tracked, give_up = std::move(give_up)](const Answer& answer) {
    if (answer.ok() || answer.status == 404 || answer.status == 409) return true;
    if (!is_refusal(answer) || tracked->pod->terminating) return false;
    const Time now = context_.timers.now();
    tracked->setbacks.edit().refused_since = std::min(tracked->setbacks->refused_since, now);
    context_.mark_dirty(tracked);
    if (!give_up || later(tracked->setbacks->refused_since, overdue_after) > now) return false;
    give_up();
    return true;
  };
  context_.writes.add(WritePriority::Change, {make, handle_answer});
}

void PodTerminator::fail(const TrackedPodPtr& tracked, const std::string& reason, const std::string& why) {
  if (!begin(tracked, EndEvent::Fail)) return;
  context_.events.post(tracked->pod, warning("ApplicationFailed", reason + ": " + why));
  const auto make = [tracked, reason, why]() -> std::optional<Call> {
    if (tracked->life.gone() || tracked->bound()) return std::nullopt;
    return mark_failed(*tracked->pod, reason, why);
  };
  const auto handle_answer = [](const Answer& answer) {
    return answer.ok() || answer.status == 404 || answer.status == 422;
  };
  context_.writes.add(WritePriority::Change, {make, handle_answer});
}

}  // namespace troupe::kube
