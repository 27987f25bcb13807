#include "runtime/simulator/replay.hpp"

#include <map>
#include <set>
#include <stdexcept>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "messages/support/overloaded.hpp"
#include "runtime/engine/virtual_core.hpp"
#include "runtime/records/event_log.hpp"

namespace troupe::simulator {
namespace {

// With nothing running and nothing to come, the jobs that wait for this long more will never start.
constexpr Duration give_up_after = std::chrono::hours(24);
constexpr Duration longest_replay = std::chrono::seconds(10 * max_span_seconds);

// One submission of a job, as an application of its own.
struct Submission {
  std::uint32_t job = 0;
  std::uint32_t placeholders = 0;  // that are placed
  std::uint32_t pods = 0;          // that are placed
  std::uint32_t done = 0;          // pods that have run by themselves to their end
  std::vector<std::size_t> lost;   // the task groups of the pods that are preempted at this instant
  std::uint32_t asks_sent = 0;
  bool has_sent_pods = false;
  bool is_stopped = false;
  std::optional<Duration> started;
  Duration counted_until{};
  std::map<std::string, JobOutcome::PodAttempt> lone_pods;  // that run by themselves, by key, with their planned end
};

// When a job ends or, with a key, one of its pods.
struct Ending {
  Duration time;
  std::string application;
  std::string key;

  auto operator<=>(const Ending&) const = default;
};

// An ask's serial is the place of its task group in the job.
std::size_t group_of(const Ask& ask) { return ask.serial; }

class Replay final : private NoticeSink {
 public:
  Replay(const Workload& workload, const Policy& policy, const GangStyle& gangs, const SchedulerOptions& options)
      : jobs_(workload.jobs), policy_(policy), gangs_(gangs), core_(options, *this, 1), origin_(core_.now()) {
    outcome_.job_outcomes.resize(jobs_.size());
    core_.events().configure({.enabled = false});
    core_.start_over(policy.configuration);
    for (const Machine& machine : workload.machines) {
      inputs_.emplace_back(AddNode{
          machine.name, {}, machine.capacity, false, std::make_shared<const NodeTraits>(NodeTraits{machine.labels})});
    }
  }

  Outcome run(const std::function<void(std::size_t)>& progress) {
    for (;; progress(done_)) {
      while (!endings_.empty() && endings_.begin()->time <= now()) end(Ending(*endings_.begin()));
      for (; arrived_ < jobs_.size() && jobs_[arrived_].submit <= now(); outcome_.end = now()) submit(arrived_++);
      settle();
      if (done_ == jobs_.size() || now() >= last_hope()) break;
      if (now() > longest_replay) throw std::runtime_error("the jobs take more than 100 years on these nodes");
      core_.advance_to_next_timer(next_event() - now());
    }
    // The idle time of jobs that never start is counted up to the end of the other jobs.
    for (auto& [name, submission] : live_) count_idle(submission, std::max(outcome_.end, submission.counted_until));
    return std::move(outcome_);
  }

 private:
  Duration now() const { return core_.now() - origin_; }

  Duration last_hope() const {
    const bool has_more = arrived_ < jobs_.size() || !endings_.empty();
    return has_more ? Duration::max()
                    : outcome_.end + give_up_after + std::min(gangs_.placeholder_timeout, longest_replay);
  }

  Duration next_event() const {
    return std::min({last_hope(), arrived_ < jobs_.size() ? jobs_[arrived_].submit : Duration::max(),
                     endings_.empty() ? Duration::max() : endings_.begin()->time});
  }

  // Exchanges requests and notices until neither side has more at this instant.
  void settle() {
    while (!inputs_.empty() || !notices_.empty()) {
      for (const Notice& notice : std::exchange(notices_, {})) hear(notice);
      for (const std::string& name : std::exchange(disrupted_, {})) recover(name);
      if (!inputs_.empty()) core_.submit({policy_.partition().name, std::exchange(inputs_, {})});
      core_.run();
      if (!failure_.empty()) throw std::runtime_error(failure_);
    }
  }

  void submit(std::uint32_t index) { submit(index, std::to_string(++submissions_)); }

  void submit(std::uint32_t index, std::string name) {
    const Job& job = jobs_[index];
    ApplicationSpec spec{.name = std::move(name),
                         .queue = job.queue.empty() ? policy_.default_queue : job.queue,
                         .user = job.user,
                         .tags = job.tags,
                         .hard = gangs_.hard,
                         .placeholder_timeout = gangs_.placeholder_timeout,
                         .topology = job.topology};
    if (job.is_gang) {
      GangRules rules{.minimum = {job.pods()}, .indivisible = gangs_.hard};
      for (const TaskGroup& group : job.groups) {
        spec.gang.add(*group.size, static_cast<int>(group.pods));
        rules.minimum.by_group.add(group.name, group.pods);
      }
      spec.gang_rules = std::make_shared<const GangRules>(std::move(rules));
    }
    if (policy_.assumes_limits() || (policy_.backfills && job.limit))
      spec.max_runtime = std::max(job.limit.value_or(job.run()), Duration(1));
    live_[spec.name] = {.job = index};
    inputs_.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))});
  }

  void send_asks(const std::string& name, Submission& submission, std::size_t group, std::uint32_t count,
                 bool placeholders) {
    const Job& job = jobs_[submission.job];
    const Ask model{.application = name,
                    .task_group = job.is_gang ? job.groups[group].name : "",
                    .shape = job.groups[group].size,
                    .traits = job.traits,
                    .priority = job.priority,
                    .serial = static_cast<std::uint32_t>(group),
                    .placeholder = placeholders,
                    .may_be_preempted = true,
                    .may_preempt = true};
    for (std::uint32_t number = 0; number < count; ++number) {
      auto ask = std::make_shared<Ask>(model);
      ask->key = fmt::format("{}-{}", name, submission.asks_sent++);
      ask->originator = !placeholders && !std::exchange(submission.has_sent_pods, true);
      inputs_.emplace_back(PutAllocation{std::move(ask)});
    }
  }

  void send_all(const std::string& name, Submission& submission, bool placeholders) {
    const std::vector<TaskGroup>& groups = jobs_[submission.job].groups;
    for (std::size_t group = 0; group < groups.size(); ++group)
      send_asks(name, submission, group, groups[group].pods, placeholders);
  }

  void send_pods(const std::string& name, Submission& submission) {
    if (!submission.has_sent_pods) send_all(name, submission, false);
  }

  // Does what a job's controller would: it creates the lost pods again. With no pod left, that is a new application
  // under the same ID. A job that was stopped gets a new ID, as its old pods are still being released.
  void recover(const std::string& name) {
    Submission& submission = live_.at(name);
    const std::vector<std::size_t> lost = std::exchange(submission.lost, {});
    if (submission.is_stopped) {
      submit(remove(name));
    } else if (lost.size() == jobs_[submission.job].pods()) {
      submit(remove(name), name);
    } else {
      if (!jobs_[submission.job].runs_pod_by_pod()) end_run(name, submission);
      for (const std::size_t group : lost) send_asks(name, submission, group, 1, false);
    }
  }

  void end_run(const std::string& name, Submission& submission) {
    count_idle(submission, now());
    while (!submission.lone_pods.empty())
      end_lone_pod(name, submission, std::string(submission.lone_pods.begin()->first));
    if (const auto started = std::exchange(submission.started, std::nullopt)) {
      endings_.erase({*started + jobs_[submission.job].run(), name});
      outcome_.job_outcomes[submission.job].attempts.push_back({*started, now()});
    }
  }

  void end_lone_pod(const std::string& name, Submission& submission, const std::string& key) {
    JobOutcome::PodAttempt attempt = submission.lone_pods.extract(key).mapped();
    endings_.erase({std::exchange(attempt.span.to, now()), name, key});
    outcome_.job_outcomes[submission.job].pod_attempts.push_back(attempt);
  }

  void end(const Ending& ending) {
    Submission& submission = live_.at(ending.application);
    if (ending.key.empty() || ++submission.done == jobs_[submission.job].pods()) {
      finish(ending.application);
      return;
    }
    end_lone_pod(ending.application, submission, ending.key);
    inputs_.emplace_back(ReleaseAllocation{ending.application, ending.key, Termination::StoppedByShim});
    outcome_.end = now();
  }

  void finish(const std::string& name) {
    outcome_.job_outcomes[remove(name)].finished = true;
    outcome_.end = now();
    ++done_;
  }

  // Removes the application, and returns the index of its job.
  std::uint32_t remove(const std::string& name) {
    Submission submission = live_.extract(name).mapped();
    end_run(name, submission);
    inputs_.emplace_back(RemoveApplication{name});
    return submission.job;
  }

  void count_idle(Submission& submission, Duration until) {
    const double seconds = in_seconds(until - std::exchange(submission.counted_until, until));
    if (!submission.started)
      outcome_.job_outcomes[submission.job].idle_pod_seconds += seconds * (submission.placeholders + submission.pods);
  }

  void hear(const Notice& notice) {
    const auto of_ask = [this](const auto& news) {
      const auto found = live_.find(news.ask->application);
      if (found == live_.end()) return;
      count_idle(found->second, now());
      hear(news, found->second);
    };
    std::visit(Overloaded{[&](const Placed& news) { of_ask(news); }, [&](const Released& news) { of_ask(news); },
                          [&](const ApplicationVerdict& verdict) { hear(verdict); }, [](const auto& /*other*/) {}},
               notice);
  }

  void hear(const ApplicationVerdict& verdict) {
    const auto found = live_.find(verdict.application);
    if (found == live_.end()) return;
    JobOutcome& job_outcome = outcome_.job_outcomes[found->second.job];
    job_outcome.refusal = verdict.refusal;
    if (!verdict.refusal.empty()) {
      live_.erase(found);
      ++done_;
      return;
    }
    const Job& job = jobs_[found->second.job];
    job_outcome.queue = queue_of(verdict.application, job);
    // All members exist, so a gang needs placeholders only in a queue that places them one by one.
    send_all(verdict.application, found->second, job.is_gang && !verdict.whole_gangs);
  }

  void hear(const Placed& placed, Submission& submission) {
    const Job& job = jobs_[submission.job];
    if (placed.ask->placeholder) {
      if (++submission.placeholders == job.pods()) send_pods(placed.ask->application, submission);
    } else if (job.runs_pod_by_pod()) {
      const Ask& ask = *placed.ask;
      const Duration end = now() + job.groups[group_of(ask)].run;
      submission.started = submission.started.value_or(now());
      submission.lone_pods[ask.key] = {{now(), end}, group_of(ask)};
      endings_.insert({end, ask.application, ask.key});
    } else if (++submission.pods == job.pods()) {
      submission.started = now();
      endings_.insert({now() + job.run(), placed.ask->application});
    }
  }

  void hear(const Released& released, Submission& submission) {
    const std::string& name = released.ask->application;
    JobOutcome& job_outcome = outcome_.job_outcomes[submission.job];
    const bool is_preempted = released.type == Termination::Preempted;
    job_outcome.preemptions += is_preempted ? 1 : 0;
    if (submission.is_stopped) return;
    const bool overran = released.cause == Released::Cause::Overran;
    job_outcome.overruns += overran ? 1 : 0;
    job_outcome.timeouts += released.timed_out() && !submission.has_sent_pods ? 1 : 0;
    const bool is_stopped = overran || (released.timed_out() && gangs_.hard);
    const bool loses_pod = is_preempted && !released.ask->placeholder;
    if ((is_stopped || loses_pod) && submission.lost.empty()) disrupted_.push_back(name);
    if (is_stopped) {
      submission.is_stopped = true;
      return;
    }
    inputs_.emplace_back(ReleaseAllocation{name, released.ask->key, released.type});
    if (loses_pod) {
      submission.lone_pods.contains(released.ask->key) ? end_lone_pod(name, submission, released.ask->key)
                                                       : void(--submission.pods);
      submission.lost.push_back(group_of(*released.ask));
    } else {
      submission.placeholders = 0;  // once the pods are sent, they all go at this instant
      send_pods(name, submission);
    }
  }

  // The queue in which a job is placed. It is cached by the facts that the placement rules read.
  const std::string& queue_of(const std::string& name, const Job& job) {
    std::string& queue = queues_[{job.queue, job.user.name, job.tags}];
    if (queue.empty()) {
      queue = core_.query({.partition = policy_.partition().name, .applications = {true, {{name}}}})
                  .applications.at(0)
                  ->queue;
    }
    return queue;
  }

  void take(Notices notices) override {
    std::move(notices.items.begin(), notices.items.end(), std::back_inserter(notices_));
  }
  void start_over() override {}
  void fail(const std::string& reason) override { failure_ = reason; }

  const std::vector<Job>& jobs_;
  const Policy& policy_;
  GangStyle gangs_;
  Outcome outcome_;
  std::uint32_t arrived_ = 0;
  std::size_t done_ = 0;
  std::uint64_t submissions_ = 0;
  absl::flat_hash_map<std::string, Submission> live_;
  std::set<Ending> endings_;
  std::vector<std::string> disrupted_;  // the submissions that are stopped or lose pods at this instant
  std::map<std::tuple<std::string, std::string, Tags>, std::string> queues_;
  std::vector<Input> inputs_;
  std::vector<Notice> notices_;
  std::string failure_;
  VirtualCore core_;  // after all that it writes to
  Time origin_;
};

}  // namespace

Outcome replay(const Workload& workload, const Policy& policy, const GangStyle& gangs, const SchedulerOptions& options,
               const std::function<void(std::size_t)>& progress) {
  return Replay(workload, policy, gangs, options).run(progress);
}

}  // namespace troupe::simulator
