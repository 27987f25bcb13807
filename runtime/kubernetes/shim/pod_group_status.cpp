#include "runtime/kubernetes/shim/pod_group_status.hpp"

#include <algorithm>

namespace troupe::kube {
namespace {

bool has_its_minimum(const PodGroup& group, const MemberCounts& counts) {
  return counts.placed + counts.succeeded >= std::max<std::int64_t>(group.spec.minimum.members, 1);
}

// Volcano's Job controller may restart a job whose phase is Unknown, so a gang that is being bound or deleted is not.
PodGroupPhase due_phase_of(const PodGroup& group, const MemberCounts& counts) {
  using enum PodGroupPhase;
  const PodGroupPhase present = group.status.phase;
  const std::int64_t ended = counts.succeeded + counts.failed;
  if (counts.placed == 0) {
    const bool all_ended = present == Completed || (ended > 0 && ended >= group.spec.minimum.members);
    return counts.waiting == 0 && all_ended ? Completed : Inqueue;
  }
  if (has_its_minimum(group, counts)) return Running;
  if (present != Running && present != Unknown) return Inqueue;
  return counts.refused > 0 ? Unknown : present;
}

}  // namespace

MemberCounts MemberCounts::of(const Pod& pod) {
  if (!pod.ours()) return {.foreign = 1};
  if (pod.phase == Phase::Succeeded) return {.ours = 1, .succeeded = 1};
  if (pod.phase == Phase::Failed) return {.ours = 1, .failed = 1};
  if (!pod.node.empty()) return {.ours = 1, .placed = 1, .running = pod.phase == Phase::Running ? 1 : 0};
  const bool is_refused = pod.not_scheduled && pod.not_scheduled->reason != "SchedulingGated";
  return {.ours = 1, .waiting = 1, .refused = is_refused ? 1 : 0};
}

void MemberCounts::add(const MemberCounts& other, std::int64_t times) {
  using Counts = MemberCounts;
  for (const auto field : {&Counts::foreign, &Counts::ours, &Counts::waiting, &Counts::refused, &Counts::placed,
                           &Counts::running, &Counts::succeeded, &Counts::failed}) {
    this->*field += times * other.*field;
  }
}

PodGroupStatus due_status_of(const PodGroup& group, const MemberCounts& counts, bool owns_empty) {
  using Scheduled = PodGroupStatus::Scheduled;
  if (counts.ours == 0 && (counts.foreign > 0 || !owns_empty)) return group.status;
  if (group.kind == Kind::VolcanoPodGroup) {
    return {due_phase_of(group, counts), counts.running, counts.succeeded, counts.failed};
  }
  if (group.kind != Kind::PodGroup || group.status.scheduled == Scheduled::True) return group.status;
  if (group.spec.error.empty() && has_its_minimum(group, counts)) return {.scheduled = Scheduled::True};
  return counts.refused > 0 ? PodGroupStatus{.scheduled = Scheduled::False} : group.status;
}

}  // namespace troupe::kube
