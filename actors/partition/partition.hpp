#pragma once

#include <deque>
#include <optional>
#include <variant>
#include <vector>

#include "actors/partition/intake.hpp"
#include "actors/partition/outgoing_work.hpp"
#include "actors/partition/reason_scanner.hpp"
#include "actors/partition/running_query.hpp"
#include "actors/planner/planner.hpp"
#include "messages/options.hpp"

namespace troupe {

// What the partition's actor is to send next.
struct Dispatch {
  FleetGrants grants;  // these go ahead of all else that is for the nodes
  FleetWork fleet_work;
  FleetQuery fleet_query;
  std::optional<QueueWork> queue_work;
  std::vector<ApplicationId> application_views;
  Notices notices;
  std::vector<PartitionView> answers;  // to the waiting queries, oldest first
  std::size_t reloads_done = 0;
  bool plans_next = false;  // the partition awaits nothing: it has paused so that the nodes can work beside its plan
};

// Runs a partition's rounds. A round takes a batch of inputs and schedules what it can: Apply, then Plan and Commit in
// turn until a plan decides nothing, then Report. Each phase waits for the answers to all that it has sent, and nothing
// changes outside a round, so every plan sees consistent totals.
class Partition {
 public:
  // Sends the root queue a slice of a plan that is still being made. The answer counts as awaited.
  using SliceSender = std::function<void(QueueWork)>;

  Partition(std::shared_ptr<const PartitionConfig> config, const SchedulerOptions& options, std::function<Time()> clock,
            SliceSender send_slice);
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;

  // These queue their argument for a later round or query. A null configuration fails every application.
  void submit(Request request) { inputs_.emplace_back(std::move(request)); }
  void reload(std::shared_ptr<const PartitionConfig> config) { inputs_.emplace_back(std::move(config)); }
  void wake(ApplicationId application) { due_.push_back(application); }
  void submit_query(Query query) { queries_.push_back(std::move(query)); }

  // The answers to what was dispatched.
  void take(FleetReport report);
  void take(QueueReport report);
  void take(Occupants occupants);
  void take(NodeView view);
  void take(ApplicationView view);
  // Counts the time since `began` as spent in the partition's actor.
  void count_serial_time(Time began) { recorder_.count_serial_time(began); }
  bool awaits_answers() const { return awaited_ > 0; }

  // Runs phases until there are answers to wait for, or nothing to do.
  Dispatch advance(Time now);
  // When a round is next due, if no input arrives first.
  Time deadline() const;

 private:
  enum class Phase : std::uint8_t {
    Idle,
    Apply,  // inputs and timers go to the nodes and applications
    Plan,
    Commit,   // a plan's decisions go to the nodes, and then to the applications
    Fetch,    // the nodes send the lists of allocations that the next plan needs
    Report,   // the round's reasons and totals go out
    Prepare,  // the nodes send the lists of allocations that the next query needs
    Query,    // between rounds, a slice of the actors answers a query
  };
  using Reload = std::shared_ptr<const PartitionConfig>;

  bool step(Time now);
  bool send_outgoing_work();
  bool leave_idle(Time now);
  void begin_apply();
  void take_inputs();
  void take_reload(const Reload& config);
  void match_flavors_anew();
  void recharge(const std::vector<AskPtr>& asks, NodeSlot node);
  void run_timers();
  void make_plan();
  void commit_slice(std::span<Decision> so_far);
  void begin_commit(Plan plan);
  void keep_grants(std::vector<NodeDecision> commits);
  bool sends_grants() const;
  void post_decisions();
  void post(Decision& decision);
  void fetch_allocation_lists();
  void report_round();
  void record_reasons();
  void begin_query_slice(Time now);
  void end_query_slice();
  void take(NodeReport& report);
  void take(ApplicationReport& report);

  ClusterModel model_;
  PlannerMemory planner_memory_;
  PlannerOptions planner_options_;
  SliceSender send_slice_;
  bool decides_;
  RoundRecorder recorder_;
  EndedApplications ended_;
  OutgoingWork outgoing_{model_};
  PastUseDesk past_use_{model_, outgoing_};
  Dispatch dispatch_;
  Intake intake_{model_, outgoing_, past_use_, recorder_, ended_.rejected, dispatch_.notices.items};
  ReasonScanner reason_scanner_;

  std::deque<std::variant<Request, Reload>> inputs_;
  std::vector<ApplicationId> due_;
  std::deque<Query> queries_;
  std::optional<RunningQuery> running_query_;

  Phase phase_ = Phase::Idle;
  Phase after_commit_ = Phase::Plan;
  Time now_;
  Time round_began_;
  Time commit_began_ = never;  // while a plan's placements are being committed
  std::size_t awaited_ = 0;
  bool query_next_ = false;     // rounds and query slices take turns
  bool unfinished_ = false;     // the last round ended with more to decide
  bool awaits_sequel_ = false;  // the shim's last request has one, so nothing is planned yet
  int plans_ = 0;
  std::size_t inputs_taken_ = 0;
  std::size_t reloads_taken_ = 0;
  Time plan_deadline_ = never;
  std::vector<Decision> decisions_;   // kept back until the nodes have accepted or refused the placements
  std::size_t decisions_posted_ = 0;  // of the current plan
  FleetGrants grants_;                // kept back until the nodes can take them beside a plan
  absl::flat_hash_set<AskId> refused_;
  std::vector<ApplicationId> awaiting_planning_;
};

}  // namespace troupe
