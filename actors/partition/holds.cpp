#include "actors/partition/holds.hpp"

#include <optional>

namespace troupe {
namespace {

// The highest held queue at or above this one, or null.
const QueueEntry* held_queue_over(const QueueEntry& leaf, const QueueIndex& queues) {
  const QueueEntry* held = nullptr;
  for (const QueueEntry* queue = &leaf; queue != nullptr; queue = queues.parent_of(*queue)) {
    if (queue->settings->draining) held = nullptr;  // what lies below it no longer follows the configuration
    if (queue->settings->is_held()) held = queue;
  }
  return held;
}

std::optional<Reason> hold_of(const ApplicationEntry& application, const QueueIndex& queues) {
  using enum Reason::Code;
  if (const Act* act = application.held_by.get())
    return Reason{.code = act->kind == Act::Kind::Cancel ? Cancelled : Held, .user = act->by};
  const QueueEntry* queue = held_queue_over(queues.at(application.queue), queues);
  return queue == nullptr ? std::nullopt : std::optional(Reason{Held, queue->settings->path});
}

}  // namespace

void update_hold(ApplicationEntry& application, const QueueIndex& queues, OutgoingWork& outgoing) {
  std::optional<Reason> hold = hold_of(application, queues);
  if (application.hold ? hold == *application.hold : !hold) return;
  application.hold = hold ? std::make_shared<const Reason>(std::move(*hold)) : nullptr;
  outgoing.post(application.id, to_application::SetHold{application.hold});
}

void make_way_for(const ApplicationEntry& application, const ApplicationOffer& next, const QueueIndex& queues,
                  OutgoingWork& outgoing) {
  const Time promoted = next.promoted();
  if (promoted == Time() || !next.is_in_line()) return;
  if (application.offer->promoted() == promoted && application.offer->is_in_line()) return;
  for (const auto& chunk : queues.at(application.queue).offer->applications[Step::Reserved]) {
    for (const RankedApplication& listed : chunk->items) {
      if (listed.rank.promoted < promoted) outgoing.post(listed.rank.id, to_application::GiveWay{});
    }
  }
}

}  // namespace troupe
