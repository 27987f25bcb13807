#include "runtime/kubernetes/shim/gang_marks.hpp"

#include <algorithm>

#include "runtime/kubernetes/shim/pod_terminator.hpp"

namespace troupe::kube {

// Only Dissolved still counts once its pod is bound.
GangMark gang_mark_on(const TrackedApplication& app) {
  GangMark found = GangMark::None;
  for (const TrackedPodPtr& tracked : app.real) {
    const Pod& pod = *tracked->pod;
    if (pod.terminating || (!pod.node.empty() && pod.gang_mark != GangMark::Dissolved)) continue;
    found = std::max(found, pod.gang_mark);
  }
  return found;
}

void write_gang_mark(Context& context, const TrackedPodPtr& tracked, GangMark mark, std::function<void()> then) {
  const auto make = [&context, tracked, mark] { return mark_gang(*tracked->pod, mark, context.timers.now()); };
  const auto handle_answer = [tracked, then = std::move(then)](const Answer& answer) {
    if (!status_patch_is_done(*tracked->pod, answer)) return false;
    if (then) then();
    return true;
  };
  context.writes.add(WritePriority::Change, {make, handle_answer});
}

}  // namespace troupe::kube
