#include "runtime/simulator/results.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe::simulator {
namespace {

// The usual bound of "bounded slowdown", which keeps very short jobs from dominating the mean slowdown.
constexpr double shortest_run_seconds = 10;

double share_of(const Resources& held, ResourceType type, const Resources& capacity) {
  return capacity[type] == 0 ? 0 : to_double(held[type]) / to_double(capacity[type]);
}

// Calls `visit(from, to, held)` for each time that the job or one of its pods ran.
template <class Visit>
void visit_use(const Job& job, const JobOutcome& job_outcome, const Visit& visit) {
  for (const auto& [span, group] : job_outcome.pod_attempts) visit(span.from, span.to, *job.groups[group].size);
  if (job.runs_pod_by_pod()) return;
  Resources held;
  for (const TaskGroup& group : job.groups) held.add(*group.size, static_cast<int>(group.pods));
  for (const auto& [from, to] : job_outcome.attempts) visit(from, to, held);
}

// Adds up the outcomes of some jobs.
struct Tally {
  void add(const Job& job, const JobOutcome& job_outcome, const Resources& capacity) {
    ++sums.jobs;
    sums.preemptions += static_cast<double>(job_outcome.preemptions);
    sums.timeouts += static_cast<double>(job_outcome.timeouts);
    sums.overruns += static_cast<double>(job_outcome.overruns);
    sums.idle += job_outcome.idle_pod_seconds;
    visit_use(job, job_outcome, [&](Duration from, Duration to, const Resources& held) {
      sums.cpu_use += in_seconds(to - from) * share_of(held, ResourceType::Vcore, capacity);
      sums.memory_use += in_seconds(to - from) * share_of(held, ResourceType::Memory, capacity);
      sums.gpu_use += in_seconds(to - from) * share_of(held, gpu_type(), capacity);
      sums.makespan = std::max(sums.makespan, in_seconds(to));
    });
    if (!job_outcome.finished) {
      ++(job_outcome.refusal.empty() ? sums.unfinished : sums.rejected);
      return;
    }
    const double wait = waits.emplace_back(in_seconds(job_outcome.attempts.back().to - job.run() - job.submit));
    const double run = in_seconds(job.run());
    sums.slowdown += std::max(1.0, (wait + run) / std::max(run, shortest_run_seconds));
  }

  Figures figures(double seconds) {
    Figures result = sums;
    for (double* use : {&result.cpu_use, &result.memory_use, &result.gpu_use}) *use = seconds > 0 ? *use / seconds : 0;
    if (waits.empty()) return result;
    std::sort(waits.begin(), waits.end());
    result.finished = static_cast<double>(waits.size());
    const auto at_rank = [&](std::size_t percent) { return waits[(waits.size() * percent + 99) / 100 - 1]; };
    result.mean_wait = std::accumulate(waits.begin(), waits.end(), 0.0) / result.finished;
    result.median_wait = at_rank(50);
    result.p95_wait = at_rank(95);
    result.max_wait = waits.back();
    result.slowdown /= result.finished;
    return result;
  }

  Figures sums;
  std::vector<double> waits;
};

void add_span(Series& series, Duration from, Duration to, Duration end, double level) {
  if (end <= Duration()) return;
  const double first = in_seconds(from) / in_seconds(end) * time_slices;
  const double last = in_seconds(std::min(to, end)) / in_seconds(end) * time_slices;
  for (auto slice = static_cast<std::size_t>(first); static_cast<double>(slice) < last; ++slice) {
    const auto begins = static_cast<double>(slice);
    series.at(slice) += level * (std::min(last, begins + 1) - std::max(first, begins));
  }
}

void add_to_series(RunResult& result, const Job& job, const JobOutcome& job_outcome, const Resources& capacity,
                   Duration end) {
  Duration waits_from = job.submit;
  for (const auto& [from, to] : job_outcome.attempts)
    add_span(result.waiting, std::exchange(waits_from, to), from, end, 1);
  visit_use(job, job_outcome, [&](Duration from, Duration to, const Resources& held) {
    for (auto& [type, series] : result.use) add_span(series, from, to, end, share_of(held, type, capacity));
  });
  if (!job_outcome.finished && job_outcome.refusal.empty()) add_span(result.waiting, waits_from, end, end, 1);
}

std::vector<std::string> notes_on(const Workload& workload, const Policy& policy, const Outcome& outcome) {
  std::vector<std::string> notes = workload.notes;
  notes.insert(notes.end(), policy.notes.begin(), policy.notes.end());
  const std::vector<Job>& jobs = workload.jobs;
  const auto unlimited = std::count_if(jobs.begin(), jobs.end(), [](const Job& job) { return !job.limit; });
  if (policy.assumes_limits() && unlimited > 0) {
    notes.push_back(
        fmt::format("{} of {} jobs have no requested time, so their run times were taken as their limits. "
                    "Real limits are less exact.",
                    unlimited, jobs.size()));
  }
  const auto note_first = [&](const char* form, const auto& holds) {
    const auto job_outcome = std::find_if(outcome.job_outcomes.begin(), outcome.job_outcomes.end(), holds);
    if (job_outcome == outcome.job_outcomes.end()) return;
    notes.push_back(fmt::format(fmt::runtime(form), excerpt(jobs[job_outcome - outcome.job_outcomes.begin()].name),
                                job_outcome->refusal));
  };
  note_first("The first job to be rejected was {}: {}.",
             [](const JobOutcome& job_outcome) { return !job_outcome.refusal.empty(); });
  note_first("Some jobs never finished, the first being {}: they fit no node or quota, or hold each other's room.",
             [](const JobOutcome& job_outcome) { return !job_outcome.finished && job_outcome.refusal.empty(); });
  return notes;
}

std::string with_commas(double number) {
  std::string digits = fmt::format("{:.0f}", number);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(static_cast<std::size_t>(at), ",");
  return digits;
}

}  // namespace

std::string Measure::text(const Figures& figures) const {
  if (!is_known(figures)) return "-";
  const double value = figures.*figure;
  if (unit == Unit::Share) return fmt::format("{:.1f}%", value * 100);
  if (unit == Unit::Ratio) return fmt::format("{:.2f}", value);
  return with_commas(value) + (unit == Unit::Seconds ? " s" : "");
}

std::vector<Measure> measures_for(const Resources& capacity) {
  using enum Measure::Unit;
  std::vector<Measure> measures{
      {"jobs", "Jobs", Count, &Figures::jobs},
      {"jobs_finished", "Finished", Count, &Figures::finished},
      {"jobs_rejected", "Rejected", Count, &Figures::rejected},
      {"jobs_unfinished", "Never finished", Count, &Figures::unfinished},
      {"mean_wait_s", "Mean wait", Seconds, &Figures::mean_wait, true},
      {"median_wait_s", "Median wait", Seconds, &Figures::median_wait, true},
      {"p95_wait_s", "95th percentile wait", Seconds, &Figures::p95_wait, true},
      {"max_wait_s", "Longest wait", Seconds, &Figures::max_wait, true},
      {"mean_slowdown", "Mean bounded slowdown", Ratio, &Figures::slowdown, true},
      {"cpu_utilisation", "CPU utilisation", Share, &Figures::cpu_use},
      {"memory_utilisation", "Memory utilisation", Share, &Figures::memory_use},
      {"gpu_utilisation", "GPU utilisation", Share, &Figures::gpu_use},
      {"preemptions", "Preemptions", Count, &Figures::preemptions},
      {"gang_timeouts", "Gang timeouts", Count, &Figures::timeouts},
      {"overruns", "Stopped for overrunning", Count, &Figures::overruns},
      {"placeholder_idle_s", "Placeholder idle time", Seconds, &Figures::idle},
      {"makespan_s", "Last job ended after", Seconds, &Figures::makespan},
  };
  std::erase_if(measures, [&](const Measure& each) {
    return (each.figure == &Figures::memory_use && capacity[ResourceType::Memory] == 0) ||
           (each.figure == &Figures::gpu_use && capacity[gpu_type()] == 0);
  });
  return measures;
}

RunResult sum_up(const Workload& workload, const Policy& policy, const Outcome& outcome, bool by_user) {
  const Resources capacity = workload.capacity();
  RunResult result{.name = policy.name, .end = outcome.end, .notes = notes_on(workload, policy, outcome)};
  for (const auto& each : capacity) result.use[each.type()] = {};
  Tally overall;
  std::map<std::string, Tally> queues;
  std::map<std::string, Tally> users;
  for (std::size_t index = 0; index < workload.jobs.size(); ++index) {
    const Job& job = workload.jobs[index];
    const JobOutcome& job_outcome = outcome.job_outcomes[index];
    overall.add(job, job_outcome, capacity);
    if (!job_outcome.queue.empty()) queues[job_outcome.queue].add(job, job_outcome, capacity);
    if (by_user) users[job.user.name].add(job, job_outcome, capacity);
    add_to_series(result, job, job_outcome, capacity, outcome.end);
  }
  result.overall = overall.figures(in_seconds(outcome.end));
  result.waits = std::move(overall.waits);
  for (auto& [path, tally] : queues) result.queues[path] = tally.figures(in_seconds(outcome.end));
  for (auto& [name, tally] : users) result.users[name] = tally.figures(in_seconds(outcome.end));
  return result;
}

}  // namespace troupe::simulator
