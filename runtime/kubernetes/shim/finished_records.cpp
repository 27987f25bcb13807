#include "runtime/kubernetes/shim/finished_records.hpp"

#include <string>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/gang_rules.hpp"

namespace troupe::kube {
namespace {

// Pods that have one namespace, and say the same of their application.
struct Siblings {
  const Pod* last_finished = nullptr;
  Newcomer* first_waiting = nullptr;
};

void lend_record(const Pod& finished, Newcomer& newcomer, Context& context) {
  TrackedPod& tracked = *newcomer.tracked;
  const Pod& pod = *tracked.pod;
  std::string problem;
  std::optional<AdmissionRecord> record =
      read_admission_record(finished, context.store.options(), context.store.interners(), problem);
  if (!record || record->terms->application != tracked.app_info->application) return;
  if (pod.created >= finished.extras->ended && pod.created > record->created) return;
  if (!tracked.app_info->has_id && tracked.app_info->workload.empty()) {
    if (!context.placer.knows_groups(*tracked.app_info, context.timers.now())) return;
    newcomer.queue = context.placer.place(pod, *tracked.app_info, context.timers.now()).queue;
    if (newcomer.queue != record->admission->queue && !waited_under_other_rules(pod, *newcomer.queue, *record)) return;
  }
  // A gang's run has ended with its last member. If one still runs, that has a record of its own.
  if (gang_rules_of(pod, context.store)) {
    record->started = never;
    record->backfilled = false;
    record->bound = Time();
  }
  tracked.record = std::make_unique<const AdmissionRecord>(std::move(*record));
}

}  // namespace

void lend_finished_records(std::vector<Newcomer>& newcomers, Context& context) {
  absl::flat_hash_map<std::pair<std::string, const ApplicationInfo*>, Siblings> all;
  for (Newcomer& newcomer : newcomers) {
    const TrackedPod& tracked = *newcomer.tracked;
    if (tracked.placeholder || tracked.bound() || !was_told_to_wait(*tracked.pod)) continue;
    Newcomer*& first = all[{tracked.pod->ns, tracked.app_info.get()}].first_waiting;
    if (first == nullptr || tracked.arrival < first->tracked->arrival) first = &newcomer;
  }
  for (const PodPtr& pod : context.store.finished_pods()) {
    const auto found = all.find({pod->ns, pod->app_info.get()});
    if (found == all.end()) continue;
    const Pod*& last = found->second.last_finished;
    if (last == nullptr || std::tie(last->extras->ended, last->uid) < std::tie(pod->extras->ended, pod->uid))
      last = pod.get();
  }
  for (const auto& [key, siblings] : all) {
    if (siblings.last_finished != nullptr) lend_record(*siblings.last_finished, *siblings.first_waiting, context);
  }
}

}  // namespace troupe::kube
