#include "runtime/rest/history/run_account.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe::history {
namespace {

constexpr std::size_t most_waits = 3;
constexpr std::size_t most_evictions = 5;

std::string span_text(Duration span) { return format_duration(std::chrono::round<std::chrono::seconds>(span)); }

std::string pods_text(std::int64_t count) { return fmt::format("{} pod{}", count, count == 1 ? "" : "s"); }

std::string outcome_sentence(const Run& run) {
  if (run.outcome == "rejected") return fmt::format("It was rejected: {}.", run.cause);
  if (run.outcome == "failed") return fmt::format("It failed, as {}.", run.cause);
  if (run.outcome == "timed-out") return "It timed out and never ran: its placeholders were not used in time.";
  if (run.outcome == "never-ran") return "It never ran: its pods went before any had a node.";
  const std::string ran =
      run.started == Time() ? "" : fmt::format(" after running for {}", span_text(run.stopped - run.started));
  if (run.outcome == "cancelled") return fmt::format("It was cancelled{}.", ran.empty() ? " before it ran" : ran);
  if (run.outcome == "removed") return fmt::format("It was removed{}.", ran.empty() ? " before it ran" : ran);
  if (run.outcome == "interrupted")
    return fmt::format("It ended while the scheduler was away. It was last seen at {}.", clock_time(run.ended));
  return fmt::format("It {}{}, at {}.", run.outcome == "preempted" ? "was preempted" : "completed", ran,
                     clock_time(run.stopped));
}

void add_waits(const Run& run, Time now, std::vector<std::string>& sentences) {
  struct Wait {
    Duration length{};
    Duration longest{};
    const Stretch* example = nullptr;  // the longest
  };
  std::map<std::string, Wait> by_reason;
  for (auto each = run.timeline.begin(); each != run.timeline.end(); ++each) {
    if (each->reason.empty() && each->status != "waiting") continue;
    Wait& wait = by_reason[each->reason];
    const Duration length = (each + 1 == run.timeline.end() ? now : (each + 1)->time) - each->time;
    wait = length >= wait.longest ? Wait{wait.length + length, length, &*each}
                                  : Wait{wait.length + length, wait.longest, wait.example};
  }
  std::vector<Wait> waits;
  for (const auto& [reason, wait] : by_reason) {
    if (wait.length >= std::chrono::seconds(1)) waits.push_back(wait);
  }
  std::ranges::stable_sort(waits, std::greater{}, &Wait::length);
  waits.resize(std::min(waits.size(), most_waits));
  for (const auto& [length, longest, example] : waits) {
    const char* who = example->status == "running" ? "Some of its pods" : "It";
    sentences.push_back(example->reason.empty() ? fmt::format("It waited for {}.", span_text(length))
                                                : fmt::format("{} waited for {} ({}): {}", who, span_text(length),
                                                              example->reason, example->message));
  }
}

}  // namespace

std::string sentence_of(const EvictedPods& evicted) {
  const std::int64_t others = evicted.count - std::ssize(evicted.names);
  const PodEviction& eviction = evicted.eviction;
  return fmt::format(
      "{}{} {} preempted{}{}{}.", fmt::join(evicted.names, ", "), others > 0 ? fmt::format(" and {} more", others) : "",
      evicted.count == 1 ? "was" : "were", evicted.count == 1 ? " on " + evicted.node : "",
      evicted.time == Time() ? "" : " at " + clock_time(evicted.time),
      eviction.application.empty()
          ? ", as " + eviction.cause
          : fmt::format(" for {} of {} in queue {}", eviction.pod, eviction.application, eviction.queue));
}

std::vector<std::string> account_of(const Run& run, const std::vector<EvictedPods>& evictions,
                                    const std::map<std::string, std::int64_t>& endings, Time now) {
  std::vector<std::string> sentences;
  if (run.ended != Time()) sentences.push_back(outcome_sentence(run));
  for (const Act& act : run.acts) sentences.push_back(troupe::sentence_of(act));
  if (run.timed_out && run.started != Time()) sentences.emplace_back("Some of its placeholders timed out.");
  add_waits(run, now, sentences);
  std::int64_t untold = 0;
  for (std::size_t place = 0; place < evictions.size(); ++place) {
    if (place < most_evictions) sentences.push_back(sentence_of(evictions[place]));
    if (place >= most_evictions) untold += evictions[place].count;
  }
  if (untold > 0) sentences.push_back(fmt::format("It lost another {} to preemption.", pods_text(untold)));
  if (const auto lost = endings.find("node-removed"); lost != endings.end())
    sentences.push_back(fmt::format("It lost {} to the removal of a node.", pods_text(lost->second)));
  return sentences;
}

}  // namespace troupe::history
