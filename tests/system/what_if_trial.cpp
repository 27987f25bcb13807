#include "tests/system/what_if_trial.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "runtime/config/load.hpp"

namespace troupe::system_simulation {
namespace {

using Sentences = std::multiset<std::string>;

Sentences foretold_in(const what_if::Outcome& answer) {
  Sentences told;
  for (const what_if::Fate& each : answer.started) told.insert(each.subject.pod + " starts on " + each.node);
  for (const what_if::Fate& each : answer.waiting) told.insert(each.subject.pod + " waits");
  for (const what_if::Fate& each : answer.failed) told.insert(each.subject.pod + " fails");
  for (const what_if::Victim& each : answer.evicted) told.insert(each.fate.subject.pod + " is evicted");
  return told;
}

void add_what_happened(const Pod& pod, bool waited, Sentences& happened) {
  const std::string name = pod.job->ns + '/' + pod.name;
  if (waited && !pod.node.empty()) happened.insert(name + " starts on " + pod.node);
  if (pod.waits()) happened.insert(name + " waits");
  if (pod.ending == Ending::FailedByTroupe) happened.insert(name + " fails");
  if (pod.ending == Ending::Deleted || pod.ending == Ending::DeletedByTroupe) happened.insert(name + " is evicted");
}

void count_coverage(const what_if::Outcome& answer, Outcome& outcome) {
  ++outcome.coverage["what-if-comes-true"];
  outcome.coverage["what-if foretold a start"] += answer.started.size();
  outcome.coverage["what-if foretold a wait"] += answer.waiting.size();
  for (const what_if::Victim& each : answer.evicted) {
    if (each.preemptor) ++outcome.coverage["what-if foretold a preemption"];
    if (each.replacement && !each.replacement->node.empty()) ++outcome.coverage["what-if foretold a pod's return"];
  }
}

}  // namespace

WhatIfTrial::WhatIfTrial(const World& world)
    : world_(world), origin_(world.process().origin()), copy_(world.process().copy_cluster()) {
  for (const Pod& pod : world.pods()) {
    if (pod.ours() && !pod.placeholder && pod.active()) (pod.runs() ? ran_ : waited_).push_back(&pod);
  }
}

void WhatIfTrial::note(const CaseStep& step) {
  constexpr std::array<std::string_view, 4> order{"node", "queue", "drain", "job"};
  const auto place = std::ranges::find(order, step.verb) - order.begin();
  if (place == std::ssize(order) || place < std::exchange(last_place_, place))
    throw std::invalid_argument("a what-if takes new nodes, queues, drains and jobs, in that order");
  if (step.verb == "job") {
    note_job(world_.controllers().back().job());
  } else if (step.verb == "drain") {
    question_.drain.push_back(step.words.at(0));
  } else if (step.verb == "node") {
    question_.add_nodes.push_back({1, step.option("like")});
  } else {
    question_.configuration = load_config(world_.queues().yaml(), Platform::Kubernetes).configuration;
  }
}

void WhatIfTrial::note_job(const Job& job) {
  submitted_.push_back(&job);
  if (const auto kind = job.pod_group_kind()) {
    Json group = pod_group_manifest(job);
    group["apiVersion"] = fmt::format("{}/v1", kube::pod_group_api(*kind)->group);
    group["kind"] = "PodGroup";
    question_.manifests.push_back(group.dump());
  }
  Json pod = pod_manifest({.job = &job, .size = job.size, .needs = job.needs});
  pod["kind"] = "Pod";
  if (world_.api().gpu_kind() == GpuKind::Claimed && job.size.gpu > 0) {
    question_.manifests.push_back(Json{{"kind", "ResourceClaimTemplate"},
                                       {"metadata", {{"name", "gpus"}, {"namespace", job.ns}}},
                                       {"spec", {{"spec", claim_gpus(job.size, pod)}}}}
                                      .dump());
  }
  for (int index = 0; job.owner == Owner::Nobody && index < job.pods; ++index) {
    pod["metadata"]["name"] = fmt::format("{}-{}", job.name, index);
    question_.manifests.push_back(pod.dump());
  }
  if (job.owner == Owner::Nobody) return;
  const bool is_job = job.owner == Owner::Job;
  const Json workload{{"apiVersion", is_job ? "batch/v1" : "apps/v1"},
                      {"kind", is_job ? "Job" : "StatefulSet"},
                      {"metadata", {{"name", job.name}, {"namespace", job.ns}}},
                      {"spec", {{is_job ? "parallelism" : "replicas", job.pods}, {"template", pod}}}};
  question_.manifests.push_back(workload.dump());
}

void WhatIfTrial::tell(Trace& trace) const {
  const auto note = [&](const what_if::Fate& fate, const char* verb) {
    trace.note(fmt::format("? {} {} {} after {:.3f} s {}", fate.subject.pod, verb, fate.node,
                           std::chrono::duration<double>(fate.after).count(), fate.why));
  };
  for (const what_if::Victim& each : answer_.evicted) note(each.fate, "is evicted from");
  for (const what_if::Fate& each : answer_.started) note(each, "starts on");
  for (const what_if::Fate& each : answer_.waiting) note(each, "waits");
  for (const what_if::Fate& each : answer_.failed) note(each, "fails");
}

Duration WhatIfTrial::ask() {
  answer_ = answer_on_kubernetes(question_, origin_, std::move(copy_), [] { return true; });
  return answer_.within;
}

std::string WhatIfTrial::judge(Outcome& outcome) const {
  Sentences happened;
  for (const Pod* pod : ran_) add_what_happened(*pod, false, happened);
  for (const Pod* pod : waited_) add_what_happened(*pod, true, happened);
  for (const Job* job : submitted_) {
    int left = job->pods;
    for (const Pod& pod : world_.pods()) {
      if (pod.job == job && !pod.placeholder && left-- > 0) add_what_happened(pod, true, happened);
    }
  }
  count_coverage(answer_, outcome);
  const Sentences foretold = foretold_in(answer_);
  if (foretold == happened) return "";
  return fmt::format("the answer was: {}; but then: {}", fmt::join(foretold, ", "), fmt::join(happened, ", "));
}

}  // namespace troupe::system_simulation
