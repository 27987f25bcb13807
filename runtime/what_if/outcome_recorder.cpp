#include "runtime/what_if/outcome_recorder.hpp"

#include <algorithm>
#include <tuple>

namespace troupe::what_if {
namespace {

auto place_of(const Fate& fate) { return std::tie(fate.after, fate.subject.pod, fate.subject.key); }

// A placeholder is the sandbox's own, so its name would mean nothing.
Subject preemptor_of(const Eviction& eviction) {
  const Ask& ask = *eviction.preemptor;
  return {ask.key, ask.placeholder ? "" : display_name_of(ask), ask.application, eviction.preemptor_queue};
}

}  // namespace

void OutcomeRecorder::take(const Notices& notices) {
  const Admission* last = nullptr;
  for (const Notice& notice : notices.items) {
    const auto* placed = std::get_if<Placed>(&notice);
    if (placed == nullptr || !placed->admission || placed->admission.get() == last) continue;
    last = placed->admission.get();
    queues_[placed->ask->application] = last->queue;
  }
}

void OutcomeRecorder::note_replacement(const std::string& key, const std::string& victim_key) {
  const std::size_t victim = victims_.at(victim_key);
  victims_.emplace(key, victim);
}

void OutcomeRecorder::add(std::vector<Fate>& list, Fate fate) {
  if (const auto victim = victims_.find(fate.subject.key); victim != victims_.end()) {
    outcome_.evicted[victim->second].replacement = std::move(fate);
    return;
  }
  fate.submitted = submitted_.contains(fate.subject.key);
  list.push_back(std::move(fate));
}

void OutcomeRecorder::runs(Subject subject, Shape size) {
  outcome_.running.push_back({.subject = std::move(subject), .size = std::move(size)});
}

void OutcomeRecorder::starts(Subject subject, std::string node, Time now) {
  add(outcome_.started, {.subject = std::move(subject), .node = std::move(node), .after = after(now)});
}

void OutcomeRecorder::is_evicted(Subject subject, std::string node, std::string why, const Eviction* eviction,
                                 Time now) {
  if (!victims_.emplace(subject.key, outcome_.evicted.size()).second) return;
  Victim victim;
  if (eviction != nullptr && eviction->preemptor) victim.preemptor = preemptor_of(*eviction);
  const bool submitted = submitted_.contains(subject.key);
  victim.fate = {std::move(subject), std::move(node), std::move(why), after(now), submitted};
  outcome_.evicted.push_back(std::move(victim));
}

void OutcomeRecorder::fails(Subject subject, std::string why, bool rejected, Time now) {
  add(outcome_.failed,
      {.subject = std::move(subject), .why = std::move(why), .after = after(now), .rejected = rejected});
}

void OutcomeRecorder::still_waits(Subject subject, std::string why, bool rejected) {
  add(outcome_.waiting, {.subject = std::move(subject), .why = std::move(why), .rejected = rejected});
}

Outcome OutcomeRecorder::finish(const std::vector<ApplicationSummary>& applications, Duration within) {
  for (const ApplicationSummary& each : applications) queues_.try_emplace(each.spec->name, each.queue->path);
  const auto fill_in_queue = [this](Subject& subject) {
    if (const auto found = queues_.find(subject.application); found != queues_.end()) subject.queue = found->second;
  };
  for (std::vector<Fate>* list : {&outcome_.started, &outcome_.waiting, &outcome_.failed, &outcome_.running}) {
    for (Fate& fate : *list) {
      if (!fate.rejected) fill_in_queue(fate.subject);
    }
    std::ranges::sort(*list, {}, place_of);
  }
  for (Victim& victim : outcome_.evicted) fill_in_queue(victim.fate.subject);
  std::ranges::sort(outcome_.evicted, {}, [](const Victim& victim) { return place_of(victim.fate); });
  outcome_.within = within;
  return std::move(outcome_);
}

}  // namespace troupe::what_if
