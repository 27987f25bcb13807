#include "runtime/kubernetes/shim/binder.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "runtime/kubernetes/shim/admission_records.hpp"

namespace troupe::kube {
namespace {

// After this many requests with no answer, the bind of a pod that still has no node counts as failed. A gang's member
// only gets a warning.
constexpr int max_unanswered = 3;

Event bind_failure(const TrackedPod& tracked, const std::string& failure) {
  return warning("PodBindFailure", fmt::format("Could not bind to {}: {}", tracked.life.target(), failure));
}

// The node of the pod in `body`. Empty if it has none, or if its name now belongs to another pod.
std::string node_in(const std::string& body, const std::string& uid) {
  simdjson::dom::parser parser;
  const auto pod = parser.parse(body);
  std::string_view found_uid;
  std::string_view node;
  const bool has_node = pod["metadata"]["uid"].get(found_uid) == simdjson::SUCCESS && found_uid == uid &&
                        pod["spec"]["nodeName"].get(node) == simdjson::SUCCESS;
  return has_node ? std::string(node) : std::string();
}

}  // namespace

bool Binder::Attempt::wanted() const {
  return serial == tracked->life.bind_serial() && !tracked->ended() && tracked->pod->node.empty();
}

void Binder::start(const TrackedPodPtr& tracked) {
  if (is_in_roster(*tracked)) {
    if (tracked->life.apply(BindEvent::HeldForGang)) context_.mark_dirty(tracked);
  } else if (tracked->life.apply(BindEvent::ClaimsReady)) {
    send({tracked, tracked->life.bind_serial()});
  }
}

void Binder::resume(const TrackedPodPtr& tracked) {
  if (tracked->life.apply(BindEvent::GangReady)) send({tracked, tracked->life.bind_serial()});
}

void Binder::send(const Attempt& attempt) {
  const auto make = [attempt]() -> std::optional<Call> {
    if (!attempt.wanted() || !attempt.tracked->life.apply(BindEvent::Sent)) return std::nullopt;
    return bind_pod(*attempt.tracked->pod, attempt.tracked->life.target(), record_for_binding(*attempt.tracked));
  };
  context_.writes.add(WritePriority::Bind,
                      {make, [this, attempt](const Answer& answer) { return handle_answer(attempt, answer); }});
}

bool Binder::handle_answer(const Attempt& attempt, const Answer& answer) {
  const TrackedPodPtr& tracked = attempt.tracked;
  if (answer.status == 429 || answer.status == 401) {
    if (attempt.unanswered == 0) tracked->life.apply(BindEvent::TurnedAway);
    context_.mark_dirty(tracked);
    return false;
  }
  if (answer.ok()) {
    succeed(tracked);
  } else if (answer.status == 409 || answer.transient() || attempt.unanswered > 0) {
    read_back(attempt, answer.status == 0 || answer.status == 504, describe(answer));
  } else {
    fail(tracked, describe(answer));
  }
  return true;
}

void Binder::read_back(const Attempt& attempt, bool may_yet_land, const std::string& failure) {
  const auto make = [attempt]() -> std::optional<Call> {
    if (attempt.tracked->ended()) return std::nullopt;
    return get_pod(*attempt.tracked->pod);
  };
  const auto handle_answer = [this, attempt, may_yet_land, failure](const Answer& answer) {
    if (!answer.ok() && answer.status != 404) return false;
    const TrackedPodPtr& tracked = attempt.tracked;
    std::string node = answer.ok() ? node_in(answer.body, tracked->pod->uid) : "";
    if (node == tracked->life.target()) {
      succeed(tracked);
    } else if (!node.empty()) {
      tracked->life.apply(BindEvent::Confirmed, std::move(node));  // somebody else has bound it
      context_.mark_dirty(tracked);
    } else if (may_yet_land && (attempt.unanswered + 1 < max_unanswered || is_in_roster(*tracked))) {
      // A gang's member keeps its node, as the others may have started.
      if (attempt.unanswered + 1 == max_unanswered) context_.events.post(tracked->pod, bind_failure(*tracked, failure));
      const Attempt next{tracked, attempt.serial, attempt.unanswered + 1};
      context_.timers.after(context_.back_off(tracked->setbacks.edit().backoff), [this, next] { send(next); });
    } else {
      fail(tracked, failure);
    }
    return true;
  };
  context_.writes.add(WritePriority::Bind, {make, handle_answer});
}

void Binder::succeed(const TrackedPodPtr& tracked) {
  if (!tracked->life.apply(BindEvent::Confirmed, tracked->life.target())) return;
  if (tracked->placeholder) context_.mark_dirty(tracked);
  const Pod& pod = *tracked->pod;
  context_.events.post(
      tracked->pod, normal("Scheduled", fmt::format("Assigned {}/{} to {}", pod.ns, pod.name, tracked->life.target())));
  context_.events.post(tracked->pod, normal("PodBindSuccessful", "Bound to " + tracked->life.target()));
}

void Binder::fail(const TrackedPodPtr& tracked, const std::string& failure) {
  give_up(tracked, bind_failure(*tracked, failure));
}

void Binder::give_up(const TrackedPodPtr& tracked, Event event) {
  if (!tracked->life.apply(BindEvent::Failed)) return;
  tracked->setbacks.edit().last_failure = event.note;
  if (!tracked->ended()) context_.events.post(tracked->pod, std::move(event));
  context_.mark_dirty(tracked);
  context_.timers.after(context_.back_off(tracked->setbacks.edit().backoff), [this, tracked] {
    tracked->life.apply(BindEvent::BackOffOver);
    context_.mark_dirty(tracked);
  });
}

}  // namespace troupe::kube
