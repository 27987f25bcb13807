#include "runtime/kubernetes/shim/pod_group_writer.hpp"

#include <fmt/format.h>

#include "runtime/base/log.hpp"

namespace troupe::kube {

void PodGroupWriter::reconcile(const ObjectKey& key) {
  const PodGroup* group = context_.store.pod_groups().find(key);
  if (group == nullptr) {
    records_.erase(key);
    return;
  }
  const std::optional<PodGroupStatus> status = unwritten_status(key, group->uid);
  if (!status) return;
  RecordPtr& record = records_[key];
  if (!record || record->uid != group->uid) record = std::make_shared<Record>(Record{key, group->uid});
  if (std::exchange(record->busy, true)) return;
  Duration delay = gathering_delay;
  if (status == record->sent) {
    // The last write was refused, or somebody has undone it and may do so again.
    delay = context_.back_off(record->backoff);
  } else {
    record->backoff.reset();
    if (status->phase != PodGroupPhase::Pending && group->status.phase == PodGroupPhase::Pending) delay = {};
  }
  context_.timers.after(delay, [this, record] { write(record); });
}

std::optional<PodGroupStatus> PodGroupWriter::unwritten_status(const ObjectKey& key, const std::string& uid) const {
  const Store& store = context_.store;
  const PodGroup* group = store.pod_groups().find(key);
  if (group == nullptr || group->uid != uid) return std::nullopt;
  const bool owns_empty = store.options().scheduler_names.has_volcano();
  const PodGroupStatus status = due_status_of(*group, store.pod_groups().counts_of(key), owns_empty);
  return status == group->status ? std::nullopt : std::optional(status);
}

void PodGroupWriter::write(const RecordPtr& record) {
  const auto make = [this, record]() -> std::optional<Call> {
    const std::optional<PodGroupStatus> status = unwritten_status(record->key, record->uid);
    if (!status) {
      record->busy = false;
      return std::nullopt;
    }
    record->sent = status;
    const PodGroupCache& groups = context_.store.pod_groups();
    return set_pod_group_status(*groups.find(record->key), groups.version_of(record->key.first), *status,
                                context_.timers.now());
  };
  context_.writes.add(WritePriority::Change,
                      {make, [this, record](const Answer& answer) { return handle_answer(record, answer); }});
}

bool PodGroupWriter::handle_answer(const RecordPtr& record, const Answer& answer) {
  if (answer.transient() || answer.status == 409) return false;
  if (!answer.ok() && answer.status != 404 && refusal_lines_.admit(context_.timers.now())) {
    log(Logger::Shim, LogLevel::Warning,
        fmt::format("cannot write the status of the PodGroup {}: {}", record->key.second, describe(answer)));
  }
  // The pause lets the watch show the write.
  context_.timers.after(gathering_delay, [this, record] {
    record->busy = false;
    reconcile(record->key);
  });
  return true;
}

}  // namespace troupe::kube
