#include "runtime/wording/preemption_sentence.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "runtime/wording/human_amounts.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

using Verdict = PreemptionReport::Verdict;

std::string counted_pods(std::size_t count) { return fmt::format("{} {}", count, count == 1 ? "pod" : "pods"); }

// Whether the pod would be a victim but for this shield.
bool protects(Shield shield) { return shield != Shield::NotBorrowed && shield != Shield::SameQueue; }

bool any_is_protected(const PreemptionReport& report) {
  return std::ranges::any_of(report.shielded, [](const auto& each) { return protects(each.first); });
}

std::string guarantee_clause(const PreemptionReport& report) {
  if (report.guarantor.empty()) return "neither its queue nor any above it has a guarantee";
  if (!report.guaranteed_flavors.empty()) {
    return fmt::format("the guarantee of {} is only on flavors that it cannot use ({})", report.guarantor,
                       to_string(report.guaranteed_flavors));
  }
  if (!report.gap) return fmt::format("the guarantee of {} names nothing that it asks for", report.guarantor);
  const Reason::Gap& gap = *report.gap;
  const std::string_view type = name_of(*gap.resource);
  const auto shown = human_amounts(type, {{gap.asked}, {gap.limit}, {gap.used}, {gap.used + gap.asked}});
  return fmt::format("it asks for {} {}, but the guarantee of {} is {}, with {} in use", shown[0], type,
                     report.guarantor, shown[1], shown[2]);
}

std::string bar_sentence(const PreemptionReport& report) {
  switch (report.bar) {
    case PreemptionBar::SwitchedOff:
      return "It does not preempt: preemption is off in this partition.";
    case PreemptionBar::NeverPreempts:
      return "It does not preempt: its preemptionPolicy is Never.";
    case PreemptionBar::Delay:
      return "";
    default:
      return fmt::format("It does not preempt: {}.", guarantee_clause(report));
  }
}

std::string shield_words(Shield shield, const PreemptionReport& report, Time until) {
  switch (shield) {
    case Shield::Disabled:
      return "preemption.policy: disabled";
    case Shield::Fence:
      return "a preemption fence";
    case Shield::Priority:
      return report.only_within_queue ? "a priority that is no lower" : "priority";
    case Shield::MinRuntime:
      return "a minimum running time, the first until " + clock_time(until);
    default:
      return "the right to evict it back";
  }
}

std::string shields_sentence(const PreemptionReport& report) {
  std::vector<std::string> parts;
  for (const auto& [shield, each] : report.shielded) {
    if (!protects(shield)) continue;
    parts.push_back(fmt::format("{} ({} {}) by {}", counted_pods(each.pods), each.pods == 1 ? "of" : "such as those of",
                                each.application, shield_words(shield, report, each.until)));
  }
  return parts.empty() ? "" : fmt::format(" Protected: {}.", fmt::join(parts, "; "));
}

std::string victims_sentence(const PreemptionReport& report) {
  std::string text;
  if (report.only_within_queue)
    text = fmt::format("It may evict only lower priorities in its own queue, as {}. ", guarantee_clause(report));
  if (report.verdict == Verdict::NotEnough) {
    text += fmt::format("The {} that it may evict would not make enough room.", counted_pods(report.victims));
  } else if (any_is_protected(report)) {
    text += "It finds no pod that it may evict.";
  } else {
    text += report.only_within_queue ? "No other job there has what it lacks."
                                     : "It finds no victim: no other queue borrows what it lacks.";
  }
  return text + shields_sentence(report);
}

std::string leaving_sentence(const PreemptionReport& report) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> names;
  for (const PreemptionReport::Leaving& each : report.leaving) {
    if (names.size() < most_named)
      names.push_back(each.application.empty() ? each.pod : fmt::format("{} of {}", each.pod, each.application));
  }
  const std::size_t more = report.victims - names.size();
  const Time last = report.leaving.front().evict_at;
  return fmt::format("It waits for {}{} to leave.{}", fmt::join(names, ", "),
                     more == 0 ? "" : fmt::format(" and {} more", more),
                     last == never ? "" : " The notice runs until " + clock_time(last) + ".");
}

std::string verdict_sentence(const PreemptionReport& report) {
  switch (report.verdict) {
    case Verdict::Barred:
      return bar_sentence(report);
    case Verdict::OverLimit:
      return fmt::format("It does not preempt: no eviction gets it past the limit {}for {}.",
                         report.limit->code == Reason::Code::MaxApplications ? "on running applications " : "",
                         limited_party(*report.limit));
    case Verdict::WillEvict:
      return fmt::format("It {} evict {}.", report.bar == PreemptionBar::Delay ? "would then" : "is about to",
                         counted_pods(report.victims));
    case Verdict::Waits:
      return leaving_sentence(report);
    default:
      return victims_sentence(report);
  }
}

}  // namespace

std::string_view code_of(const PreemptionReport& report) {
  constexpr auto bars =
      std::to_array<std::string_view>({"", "off", "never-preempts", "no-guarantee", "beyond-guarantee", "delay"});
  constexpr auto verdicts = std::to_array<std::string_view>(
      {"", "over-limit", "nobody-borrows", "not-enough", "about-to-evict", "awaiting-victims"});
  if (report.bar != PreemptionBar::None) return bars.at(static_cast<std::size_t>(report.bar));
  if (report.verdict == Verdict::NoVictim && any_is_protected(report)) return "protected";
  return verdicts.at(static_cast<std::size_t>(report.verdict));
}

std::string_view name_of(Shield shield) {
  constexpr auto names = std::to_array<std::string_view>(
      {"", "same-queue", "disabled", "fence", "priority", "not-borrowed", "min-runtime", "could-evict-back"});
  return names.at(static_cast<std::size_t>(shield));
}

std::string sentence_of(const PreemptionReport& report) {
  std::string verdict = verdict_sentence(report);
  if (report.bar != PreemptionBar::Delay) return verdict;
  std::string delay =
      fmt::format("It may not preempt before {}, when its preemption.delay ends.", clock_time(report.end_of_delay));
  if (!verdict.empty()) delay += ' ' + verdict;
  return delay;
}

}  // namespace troupe
