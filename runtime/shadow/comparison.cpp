#include "runtime/shadow/comparison.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <simdjson.h>

namespace troupe::shadow {

void Comparison::take(Snapshot snapshot, const what_if::Origin& origin, Look look,
                      const what_if::KeepGoing& keep_going) {
  if (!snapshot.verdicts.rejected.empty()) judge_rejections(snapshot, origin, keep_going);
  if (configuration_ != origin.registration.configuration || acts_ != snapshot.cluster.store->acts())
    victims_.forget_intent();
  configuration_ = origin.registration.configuration;
  acts_ = snapshot.cluster.store->acts();
  look.settings = std::move(snapshot.settings);
  look.outcome = answer_on_kubernetes({.lists_running = true}, origin, std::move(snapshot.cluster), keep_going);
  const what_if::Outcome& outcome = look.outcome;
  differences_.take(sightings_in(look), origin.time);
  std::vector<Preemption> preemptions = std::move(snapshot.verdicts.preemptions);
  if (look.incumbent) std::ranges::move(look.incumbent->preemptions, std::back_inserter(preemptions));
  victims_.take(outcome, std::move(preemptions), differences_);
  looked_ = origin.time;
  pods_ = outcome.running.size() + outcome.started.size() + outcome.waiting.size() + outcome.failed.size();
}

// The rejected pods are offered to Troupe as if they were new, on a cluster with no others.
void Comparison::judge_rejections(const Snapshot& snapshot, const what_if::Origin& origin,
                                  const what_if::KeepGoing& keep_going) {
  const kube::Store& whole = *snapshot.cluster.store;
  what_if::ClusterCopy empty{whole.copy(), snapshot.cluster.shim};
  kube::Store& store = *empty.store;
  for (const kube::PodPtr& pod : whole.pods()) store.remove(kube::Kind::Pod, pod->uid, pod->ns, pod->name);
  simdjson::dom::parser parser;
  for (const std::string& text : snapshot.verdicts.rejected) {
    kube::Pod pod = read_pod(parser.parse(text).value(), store.options(), store.interners());
    pod.phase = kube::Phase::Pending;
    pod.terminating = false;
    pod.not_scheduled = nullptr;
    store.put_pod(std::move(pod));
  }
  const what_if::Outcome outcome =
      answer_on_kubernetes({.within = std::chrono::seconds(1)}, origin, std::move(empty), keep_going);
  for (const auto* list : {&outcome.started, &outcome.waiting}) {
    for (const what_if::Fate& each : *list) {
      if (each.rejected || each.subject.queue.empty()) continue;
      differences_.add_past(
          Topic::Admission, each.subject.pod,
          fmt::format("It was rejected, and Troupe would have admitted it to {}.", each.subject.queue), origin.time);
    }
  }
}

void Comparison::fill(Report& report) const {
  report.looked = looked_;
  report.pods = pods_;
  report.differences = differences_.list();
  report.totals = differences_.totals();
}

}  // namespace troupe::shadow
