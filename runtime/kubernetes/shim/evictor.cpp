#include "runtime/kubernetes/shim/evictor.hpp"

#include <fmt/format.h>

namespace troupe::kube {
namespace {

EvictionRecord& eviction_record_of(TrackedPod& tracked) {
  if (!tracked.eviction) tracked.eviction = std::make_unique<EvictionRecord>();
  return *tracked.eviction;
}

std::optional<Call> call_to_mark(TrackedPod& tracked, Time now) {
  EvictionRecord& record = *tracked.eviction;
  const Pod& pod = *tracked.pod;
  if (tracked.life.gone()) return std::nullopt;
  if (!record.eviction) return mark_called_off(pod, record.is_target, now);
  if (!record.eviction->begun) return mark_notice(pod, *record.eviction, now);
  record.is_target = true;
  return mark_disruption_target(pod, record.eviction->why, now);
}

}  // namespace

bool Evictor::send_back_if_unbound(const TrackedPodPtr& tracked) {
  if (tracked->placeholder || tracked->bound() || tracked->life.bind_state() == BindState::BindSent) return false;
  tracked->life.apply(CoreEvent::Invalidated);
  context_.mark_dirty(tracked);
  return true;
}

bool Evictor::spare_if_outside(const TrackedPodPtr& tracked) {
  if (tracked->placeholder || !tracked->life.alive() || !context_.store.is_outside(tracked->node())) return false;
  call_off(tracked);
  tracked->life.apply(CoreEvent::Invalidated);
  context_.mark_dirty(tracked);
  return true;
}

void Evictor::give_notice(const TrackedPodPtr& tracked, const EvictionPtr& eviction) {
  // A restored notice is the one that the pod has.
  if (eviction->restored || !tracked->life.alive() || tracked->pod->terminating) return;
  const std::string note =
      fmt::format("The pod will be evicted at {}, as {}", rfc3339_text(eviction->due), eviction->why);
  context_.events.post(tracked->pod, warning("EvictionNotice", note));
  set_mark(tracked, eviction);
}

void Evictor::call_off(const TrackedPodPtr& tracked) {
  if (!tracked->eviction || !tracked->eviction->eviction || !tracked->life.alive() || tracked->pod->terminating) return;
  context_.events.post(tracked->pod, normal("EvictionCalledOff", "The pod is no longer to be evicted"));
  set_mark(tracked, nullptr);
}

void Evictor::reconcile(const TrackedPodPtr& tracked) {
  if (!tracked->eviction || tracked->ended()) return;
  const auto& counted = tracked->allocation;
  if (!counted || counted->assignment.node.empty() || !counted->assignment.application) call_off(tracked);
  if (tracked->eviction->eviction && !tracked->pod->terminating) spare_if_outside(tracked);
}

void Evictor::evict(const TrackedPodPtr& tracked, std::string_view why) {
  if (!tracked->life.apply(EndEvent::Delete)) return;
  context_.mark_dirty(tracked);
  EvictionRecord& record = eviction_record_of(*tracked);
  record.batch = batch_for(*tracked);
  ++record.batch->awaited;
  // An earlier process may have been stopped before it posted its event, so this one does even for a pod that is
  // marked.
  context_.events.post(tracked->pod, normal("Preempted", std::string(why)));
  if (record.eviction && record.eviction->begun) {
    note_marked(tracked);
  } else {
    set_mark(tracked, std::make_shared<const Eviction>(Eviction{.why = std::string(why), .begun = true}));
  }
}

std::shared_ptr<DeletionBatch> Evictor::batch_for(const TrackedPod& tracked) {
  const Submission* submission = submission_of(tracked);
  if (submission == nullptr || !submission->gang || !submission->gang->rules.indivisible) {
    return std::make_shared<DeletionBatch>();
  }
  const auto [found, is_new] = batch_of_gang_.try_emplace(tracked.app, open_batches_.size());
  if (is_new) open_batches_.push_back(std::make_shared<DeletionBatch>(DeletionBatch{.awaited = 1}));
  return open_batches_[found->second];
}

void Evictor::close_batches() {
  batch_of_gang_.clear();
  for (const auto& batch : std::exchange(open_batches_, {})) count_down(*batch);
}

void Evictor::set_mark(const TrackedPodPtr& tracked, EvictionPtr eviction) {
  EvictionRecord& record = eviction_record_of(*tracked);
  record.eviction = std::move(eviction);
  record.sent_to_core = true;
  if (!std::exchange(record.writing, true)) write_mark(tracked);
}

// A pod has one such write at a time, so that an earlier mark cannot land on top of a later one.
void Evictor::write_mark(const TrackedPodPtr& tracked) {
  const auto sent = std::make_shared<EvictionPtr>();
  const auto make = [this, tracked, sent] {
    *sent = tracked->eviction->eviction;
    std::optional<Call> call = call_to_mark(*tracked, context_.timers.now());
    if (!call) note_marked(tracked);
    return call;
  };
  const auto handle_answer = [this, tracked, sent](const Answer& answer) {
    if (!status_patch_is_done(*tracked->pod, answer)) return false;
    if (!*sent) tracked->eviction->is_target = false;
    if (*sent == tracked->eviction->eviction) {
      note_marked(tracked);
    } else {
      write_mark(tracked);
    }
    return true;
  };
  context_.writes.add(WritePriority::Change, {make, handle_answer});
}

void Evictor::note_marked(const TrackedPodPtr& tracked) {
  tracked->eviction->writing = false;
  const std::shared_ptr<DeletionBatch> batch = std::exchange(tracked->eviction->batch, nullptr);
  if (!batch) return;
  batch->marked.push_back(tracked);
  count_down(*batch);
}

void Evictor::count_down(DeletionBatch& batch) {
  if (--batch.awaited > 0) return;
  for (const TrackedPodPtr& tracked : std::exchange(batch.marked, {})) {
    if (tracked->placeholder) {
      terminator_.send_delete(tracked);
    } else {
      terminator_.send_delete(tracked, [this, tracked] { give_up(tracked); });
    }
  }
}

// The preemptor takes other victims now, so this one must not go as well when the refusal ends.
void Evictor::give_up(const TrackedPodPtr& tracked) {
  if (!tracked->life.apply(EndEvent::Spare)) return;
  tracked->setbacks.edit().refused_since = never;
  tracked->setbacks.edit().spared_until = context_.timers.now() + pause_after_giving_up;
  tracked->life.apply(CoreEvent::Invalidated);
  context_.mark_dirty(tracked);
  context_.events.post(tracked->pod, warning("EvictionCalledOff", "The API server refuses to delete the pod"));
  set_mark(tracked, nullptr);
}

}  // namespace troupe::kube
