#include "tests/system/simulation.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include <fmt/format.h>

#include "tests/system/checks/check.hpp"
#include "tests/system/facts/forgetting.hpp"
#include "tests/system/trace.hpp"
#include "tests/system/what_if_trial.hpp"

namespace troupe::system_simulation {
namespace {

// The last is longer than the default repair timeout.
constexpr std::array<Duration, 3> rests{short_rest, long_rest, std::chrono::seconds(320)};
// The writes that follow from one decision are closer together than this.
constexpr Duration pause = std::chrono::milliseconds(600);
constexpr int max_moments = 100'000;

// A cluster that answers at once, one that almost does, and one whose operator waits for the effects of each change.
constexpr std::array<Timing, 3> other_timings{
    Timing{{}, std::chrono::microseconds(200), std::chrono::milliseconds(1)},
    Timing{std::chrono::microseconds(10), std::chrono::microseconds(200), std::chrono::milliseconds(1)},
    Timing{.between_changes = std::chrono::milliseconds(100)}};

ProcessOptions process_options(const CaseStep& first) {
  constexpr BatchSizes small{.inputs_per_round = 2,
                             .plans_per_round = 2,
                             .decisions_per_plan = 2,
                             .chunk = 2,
                             .remembered_chunk = 1,
                             .asks_per_survey_slice = 4};
  return {.seed = std::stoull(first.option("seed", "1")),
          .batch_sizes = first.has("small-batches") ? small : BatchSizes(),
          .qps = std::stoi(first.option("qps", "1000")),
          .jitter = std::stoi(first.option("jitter", "0"))};
}

GpuKind gpu_kind_in(const CaseStep& first) {
  if (first.has("claims")) return GpuKind::Claimed;
  return first.has("extended-resources") ? GpuKind::Extended : GpuKind::Advertised;
}

// A search for victims that has failed is repeated a second later. So whether a new victim goes before its bind, and
// only waits again, depends on when in that second the process started.
bool has_lost_work(const Pod& pod) {
  return pod.ending == Ending::DeletedByTroupe && later(pod.bound, std::chrono::seconds(1)) < pod.left;
}

// One run of a script.
class Player {
 public:
  Player(const CaseStep& first, Outcome& outcome, std::ostream* trace)
      : outcome_(outcome), world_(process_options(first), gpu_kind_in(first)), paced_(first.has("twin")) {
    if (trace != nullptr) world_.add_observer(trace_.emplace(world_, *trace));
    world_.add_observer(charges_);
    world_.add_observer(gangs_);
    for (const CheckPtr& check : checks_) world_.add_observer(*check);
  }

  void set_timing(const Timing& timing) { world_.set_timing(timing); }

  void play(const CaseStep& step) {
    ++steps_;
    if (trace_) trace_->note("> " + step.text);
    if (step.verb == "wait") {
      wait(seconds_of(step.words.at(0)));
    } else if (step.verb == "settle") {
      if (what_if_) end_what_if();
      settle(long_rest);
      take_snapshot();
    } else if (step.verb == "what-if") {
      settle(rests.back());
      what_if_.emplace(world_);
      world_.process().combine_reloads();
      last_change_.clear();
    } else {
      if (what_if_) lead_up_to(step);
      world_.play(step);
      if (what_if_) what_if_->note(step);
      // Pods carry their times in whole seconds, so after a restart only steps that far apart keep their order.
      if (!paced_ || step.verb == "kill") return;
      wait(std::chrono::seconds(3));
      note_layout();
    }
  }

  void end() {
    if (trace_) trace_->note("> the faults stop, and the work ends in turns");
    world_.end_faults();
    settle(rests.back());
    take_snapshot();
    while (world_.end_running_work()) settle(long_rest);
    world_.delete_jobs();
    settle(long_rest);
  }

 private:
  // A what-if makes each kind of change once the last has had its first effects.
  void lead_up_to(const CaseStep& change) {
    if (!last_change_.empty() && last_change_ != change.verb) wait(world_.timing().between_changes);
    last_change_ = change.verb;
  }

  void end_what_if() {
    const Duration horizon = what_if_->ask();
    if (trace_) what_if_->tell(*trace_);
    wait(horizon);
    if (std::string difference = what_if_->judge(outcome_); !difference.empty())
      outcome_.unmet_answers[steps_] = std::move(difference);
    what_if_.reset();
  }

  void wait(Duration duration) {
    const Time end = world_.now() + duration;
    while (world_.now() < end) advance(end);
  }

  void settle(Duration quiet) {
    do {
      advance(std::max(world_.now(), world_.quiet_since() + quiet));
    } while (world_.now() < world_.quiet_since() + quiet);
    if (const std::string finding = world_.process().audit_totals(); !finding.empty())
      outcome_.violations.try_emplace("totals-agree", finding);
  }

  // Stops at each length of rest on the way.
  void advance(Time limit) {
    if (++moments_ > max_moments) throw std::runtime_error("the world never comes to rest");
    const Time since = world_.quiet_since();
    const auto* rest = std::ranges::upper_bound(rests, world_.now() - since);
    limit = std::min(limit, std::max(next_look(), world_.now()));
    world_.advance(rest == rests.end() ? limit : std::min(limit, since + *rest));
    if (world_.now() >= next_look()) look();
    if (paced_ && std::exchange(last_kill_, world_.last_kill()) != world_.last_kill())
      has_forgotten_ |= restart_may_forget(world_, charges_, gangs_);
    if (rest == rests.end() || world_.quiet_since() != since || world_.now() < since + *rest) return;
    if (trace_) trace_->note_waiting_pods();
    const std::vector<WaitingWork> waiting = waiting_work(world_, charges_, gangs_);
    for (const CheckPtr& check : checks_) check->at_rest(*rest, waiting);
  }

  Time next_look() const {
    const Time last_news = std::max({world_.api().last_write(), world_.last_step(), world_.undisturbed_since()});
    Time due = last_news >= scene_.time ? last_news : scene_.next_change;
    for (const CheckPtr& check : checks_) due = std::min(due, check->deadline());
    return std::max({due, later(last_news, pause), world_.api().last_victim() + nomination_delay});
  }

  void look() {
    const Scene before = std::exchange(scene_, Scene(world_, charges_, gangs_));
    for (const CheckPtr& check : checks_) check->look(before, scene_);
  }

  void note_layout() {
    Layout& layout = outcome_.layouts.emplace_back(Layout{.snapshots_before = outcome_.snapshots.size()});
    for (const Pod& pod : world_.pods()) {
      if (!pod.ours() || !pod.runs()) continue;
      layout.jobs.insert(pod.job->name);
      layout.places.emplace(pod.job->name, pod.node);
    }
  }

  void take_snapshot() {
    if (has_forgotten_ || restart_has_rounded_a_clock(world_, charges_)) return;
    std::string& text = outcome_.snapshots.emplace_back();
    for (const Controller& each : world_.controllers()) {
      const auto count = [&](auto test) {
        return std::ranges::count_if(world_.pods(),
                                     [&](const Pod& pod) { return is_member_of(pod, each.job()) && test(pod); });
      };
      text += fmt::format("{} has {} running, {} waiting and {} evicted; ", each.job().name,
                          count(std::mem_fn(&Pod::runs)), count(std::mem_fn(&Pod::waits)), count(has_lost_work));
    }
  }

  Outcome& outcome_;
  World world_;
  bool paced_;
  std::size_t steps_ = 0;
  int moments_ = 0;
  Time last_kill_{};
  bool has_forgotten_ = false;
  std::optional<Trace> trace_;
  std::optional<WhatIfTrial> what_if_;  // from its step to the next `settle`
  std::string last_change_;             // the verb of the latest step that was put to it
  Charges charges_{world_};
  GangRuns gangs_{world_, charges_};
  Scene scene_{world_, charges_, gangs_};  // at the last look
  std::vector<CheckPtr> checks_ = all_checks({world_, charges_, gangs_, outcome_});
};

// Plays the script to the step that ends a what-if. The timing changes once the copy is taken, so the answer is the
// same.
bool comes_true_with(const Timing& timing, const Script& script, std::size_t end, std::ostream* trace) {
  std::size_t start = end;
  while (script[start].verb != "what-if") --start;
  Outcome outcome;
  Player player(script.at(0), outcome, trace);
  for (std::size_t index = 1; index <= end; ++index) {
    player.play(script[index]);
    if (index == start) player.set_timing(timing);
  }
  return !outcome.unmet_answers.contains(end);
}

// Where the future depends on how fast others act, no answer is the only true one. It must be one of the futures.
void judge_unmet_answers(const Script& script, Outcome& outcome, std::ostream* trace) {
  for (const auto& unmet : outcome.unmet_answers) {
    const auto comes_true = [&](const Timing& timing) { return comes_true_with(timing, script, unmet.first, trace); };
    if (std::ranges::any_of(other_timings, comes_true)) {
      ++outcome.coverage["what-if came true only with another timing"];
    } else {
      outcome.violations.try_emplace("what-if-comes-true", unmet.second);
    }
  }
}

Outcome play_once(const Script& script, std::ostream* trace) {
  Outcome outcome;
  try {
    Player player(script.at(0), outcome, trace);
    std::for_each(std::next(script.begin()), script.end(), [&](const CaseStep& step) { player.play(step); });
    player.end();
    judge_unmet_answers(script, outcome, trace);
  } catch (const std::exception& failure) {
    outcome.violations.try_emplace("runs-to-its-end", failure.what());
  }
  return outcome;
}

// Tries the script without each of a step's options, and without each of its flags.
void drop_needless_options(Script& script, std::size_t index, const std::function<bool(const Script&)>& fails) {
  const CaseStep step = script[index];
  const auto attempt = [&](const auto& change) {
    Script simpler = script;
    change(simpler[index]);
    if (fails(simpler)) script = std::move(simpler);
  };
  for (const auto& option : step.options) attempt([&](CaseStep& each) { each.options.erase(option.first); });
  const bool has_name = step.verb == "job" || step.verb == "queue" || step.verb == "node";
  if (!has_name && step.verb != "simulate" && step.verb != "kill") return;
  std::for_each(step.words.begin() + (has_name ? 1 : 0), step.words.end(),
                [&](const std::string& word) { attempt([&](CaseStep& each) { std::erase(each.words, word); }); });
}

// Binds land in any order, so after a kill the same pods may run on other nodes. All that follows may then differ.
void drop_snapshots_after_nodes_differ(Outcome& outcome, const Outcome& twin) {
  const auto [with, without] =
      std::ranges::mismatch(outcome.layouts, twin.layouts, {}, &Layout::places, &Layout::places);
  if (with == outcome.layouts.end() || without == twin.layouts.end() || with->jobs != without->jobs) return;
  ++outcome.coverage["a restart changed only the nodes"];
  outcome.snapshots.resize(std::min(outcome.snapshots.size(), with->snapshots_before));
}

}  // namespace

Outcome play(const Script& script, std::ostream* trace) {
  Outcome outcome = play_once(script, trace);
  if (!script.at(0).has("twin") || !outcome.violations.empty()) return outcome;
  Script without_kills = script;
  std::erase_if(without_kills, [](const CaseStep& step) { return step.verb == "kill"; });
  const Outcome twin = play_once(without_kills, trace);
  outcome.violations = twin.violations;
  drop_snapshots_after_nodes_differ(outcome, twin);
  if (outcome.snapshots.size() == twin.snapshots.size()) ++outcome.coverage["restart-changes-nothing"];
  const auto [with, without] = std::ranges::mismatch(outcome.snapshots, twin.snapshots);
  if (with != outcome.snapshots.end() && without != twin.snapshots.end()) {
    outcome.violations.try_emplace("restart-changes-nothing", *with + "but without a kill, " + *without);
  }
  return outcome;
}

std::string shrunk(Script script, const std::string& rule) {
  const auto fails = [&](const Script& each) { return play(each).violations.contains(rule); };
  for (std::string before; before != script_of(script);) {
    before = script_of(script);
    script = without_needless_steps(std::move(script), fails);
    for (std::size_t index = 0; index < script.size(); ++index) drop_needless_options(script, index, fails);
  }
  return fmt::format("# {}: {}\n{}", rule, play(script).violations.at(rule), script_of(script));
}

}  // namespace troupe::system_simulation
