#pragma once

#include <deque>
#include <optional>
#include <variant>
#include <vector>

#include "actors/partition/agenda.hpp"
#include "actors/partition/inspection.hpp"
#include "actors/partition/intake.hpp"
#include "actors/partition/planning/planner.hpp"
#include "actors/partition/why/survey.hpp"
#include "messages/options.hpp"

namespace troupe {

// What the partition's actor is to send next.
struct Dispatch {
  std::vector<NodeWork> node_work;
  std::optional<QueueWork> queue_work;
  Visits visits;
  Notices notices;
  std::vector<PartitionView> answers;  // to the oldest queries
  std::size_t reloads_done = 0;
};

// Runs a partition's rounds: Apply, then Plan and Commit until a plan decides nothing. Each phase is a fork and a
// join, and nothing changes outside one, so a plan always sees books that balance.
class Partition {
 public:
  // Bounds how long a round holds up the inputs behind it. One request is never split, however large.
  static constexpr std::size_t max_inputs_per_round = 8192;
  static constexpr int max_plans_per_round = 8;

  Partition(std::shared_ptr<const PartitionConfig> config, const SchedulerOptions& options,
            std::function<Time()> clock);
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  // These wait for their turn. A null configuration fails every application.
  void submit(Request request) { inputs_.emplace_back(std::move(request)); }
  void reload(std::shared_ptr<const PartitionConfig> config) { inputs_.emplace_back(std::move(config)); }
  void wake(ApplicationId application) { due_.push_back(application); }
  void inspect(Query query) { queries_.push_back(std::move(query)); }

  // The answers to what was dispatched.
  void take(NodeReport report);
  void take(QueueReport report);
  void take(NodeView view);
  void take(ApplicationView view);
  // Its actor has worked from `began` until now.
  void count_serial_time(Time began) { directory_.journal.count_serial_time(began); }
  bool awaits_answers() const { return awaited_ > 0; }

  // Goes on until there are answers to wait for, or nothing to do.
  Dispatch advance(Time now);
  // When it has something to do without a new input.
  Time deadline() const;

 private:
  enum class Phase : std::uint8_t { Between, Inspecting, Planning, Fetching, Ending };
  using Reload = std::shared_ptr<const PartitionConfig>;

  bool step(Time now);
  bool send_agenda();
  bool between_rounds(Time now);
  void begin_round();
  void take_inputs();
  void apply(const Reload& config);
  void run_timers();
  void plan();
  void post_decisions();
  void post(Decision& decision);
  void fetch_occupants();
  void end_round();
  void record_reasons();
  void inspect_slice(Time now);
  void take(ApplicationReport& report);

  Directory directory_;
  Agenda agenda_;
  Dispatch dispatch_;
  Intake intake_{directory_, agenda_, dispatch_.notices.items};
  Planner planner_;
  Survey survey_;

  std::deque<std::variant<Request, Reload>> inputs_;
  std::vector<ApplicationId> due_;
  std::deque<Query> queries_;
  std::optional<Inspection> inspection_;

  Phase phase_ = Phase::Between;
  Time now_;
  Time round_began_;
  Time commit_began_ = never;  // while the nodes have a plan's placements
  std::size_t awaited_ = 0;
  bool inspect_next_ = false;  // rounds and listings take turns
  bool unfinished_ = false;    // the last round ended with more to decide
  int plans_ = 0;
  std::size_t inputs_taken_ = 0;
  std::size_t reloads_taken_ = 0;
  Time plan_deadline_ = never;
  std::vector<Decision> decisions_;  // until the nodes have had their say
  absl::flat_hash_set<AskId> refused_;
  std::vector<ApplicationId> awaiting_pass_;
};

}  // namespace troupe
