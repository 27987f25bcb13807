#include "runtime/shadow/victim_judge.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe::shadow {
namespace {

std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most_named = 3;
  const auto named = std::span(names).first(std::min(names.size(), most_named));
  const std::string rest = names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "";
  return fmt::format("{}{}", fmt::join(named, ", "), rest);
}

}  // namespace

std::shared_ptr<const VictimJudge::Intent> VictimJudge::intent_of(const what_if::Outcome& outcome) {
  auto intent = std::make_shared<Intent>();
  for (const auto* list : {&outcome.started, &outcome.waiting, &outcome.failed}) {
    for (const what_if::Fate& each : *list) {
      const what_if::Subject& subject = each.subject;
      intent->applications[subject.key] = subject.application;
      intent->applications[subject.application] = subject.application;
    }
  }
  for (const what_if::Victim& victim : outcome.evicted) {
    intent->victims.insert(victim.fate.subject.key);
    if (victim.preemptor) intent->victims_for[victim.preemptor->application].push_back(victim.fate.subject.pod);
  }
  return intent;
}

void VictimJudge::take(const what_if::Outcome& outcome, std::vector<Preemption> preemptions, Differences& differences) {
  const Time now = outcome.time;
  auto before = std::exchange(running_, {});
  for (const what_if::Fate& each : outcome.running) {
    running_[each.subject.key] = each.subject.pod;
    before.erase(each.subject.key);
  }
  if (intent_) {
    for (auto& [uid, pod] : before) departures_[uid] = {std::move(pod), now, intent_};
  }
  intent_ = intent_of(outcome);

  for (Preemption& each : preemptions) unjudged_.emplace_back(now, std::move(each));
  std::erase_if(unjudged_, [&](const auto& entry) {
    const auto& [time, preemption] = entry;
    const auto departure = departures_.extract(preemption.victim);
    if (departure) judge(preemption, departure.mapped(), differences);
    return departure || time + memory < now;
  });
  absl::erase_if(departures_, [&](const auto& entry) { return entry.second.time + memory < now; });
}

// The message names the preemptor by its UID or its application, or speaks of a quota. A preemptor that came after the
// last look was unknown to Troupe, so nothing can be said of its victims.
void VictimJudge::judge(const Preemption& preemption, const Departure& departure, Differences& differences) {
  const Intent& intent = *departure.intent;
  if (intent.victims.contains(preemption.victim)) return;
  const std::string* application = nullptr;
  for (const absl::string_view word : absl::StrSplit(preemption.message, ' ', absl::SkipEmpty())) {
    const auto found = intent.applications.find(word);
    if (found != intent.applications.end() && application == nullptr) application = &found->second;
  }
  std::string text = "It was preempted for a quota, and Troupe would have spared it.";
  if (application != nullptr) {
    const auto others = intent.victims_for.find(*application);
    text = fmt::format("It was preempted for {}. Troupe would have spared it, and evicted {}.", *application,
                       others == intent.victims_for.end() ? "nobody" : some_of(others->second));
  } else if (!absl::StrContains(lower_case(preemption.message), "quota")) {
    return;
  }
  differences.add_past(Topic::Spare, departure.pod, std::move(text), departure.time);
}

}  // namespace troupe::shadow
