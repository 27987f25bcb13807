#pragma once

#include <memory>
#include <string>
#include <vector>

#include "actors/application/gang_keeper.hpp"
#include "actors/application/holdings.hpp"
#include "messages/lifecycle.hpp"
#include "messages/options.hpp"
#include "messages/work.hpp"

namespace troupe {

// One application's asks, allocations, state and timers. Events and the time go in; an offer, notices and changes to
// nodes come out.
class Application {
 public:
  Application(ApplicationId id, ApplicationSpecPtr spec, std::string queue, const SchedulerOptions& options, Time now);

  ApplicationReport apply(ApplicationWork work);
  // When it next needs a RunTimers event.
  Time deadline() const {
    return std::min({placeholder_deadline_, completing_deadline_, gang_ ? gang_->deadline() : never});
  }
  ApplicationView view() const;

 private:
  using Kind = EventRecord::Kind;

  // A run lasts from the first allocation until the application has no allocations and no asks.
  struct Run {
    Time started = never;
    bool backfilled = false;
    bool overran = false;
    bool over = false;  // its gang has no member left, so the next allocation begins a new run
  };

  // application.cpp: the shim's requests and the planner's decisions.
  void handle(to_application::Admit& event);
  void handle(to_application::Put& event);
  void handle(to_application::Release& event);
  void handle(to_application::Remove& event);
  void handle(to_application::LosePartition& event);
  void handle(to_application::LoseNode& event);
  void handle(to_application::Grant& event);
  void handle(to_application::Reserve& event);
  void handle(to_application::Suspend& event);
  void handle(to_application::BackOff& event);
  void handle(to_application::Backfill& /*event*/) { current_run().backfilled = true; }
  void handle(to_application::WantScaleUp& event);
  void handle(to_application::EndPlanning& event);
  Run& current_run() { return run_.over ? run_ = {} : run_; }
  void add(WaitingAsk waiting, NodeRef running_on);
  void update(AllocationEntry& entry, const Ask& given, NodeRef running_on);
  void resize(AllocationEntry& entry, Shape shape);
  void relabel(AllocationEntry& entry, TraitsPtr traits);
  void lose_node(const to_application::LoseNode& event);
  void unreserve(AllocationEntry& entry);
  void return_to_waiting(AllocationEntry& entry);
  void run_on(AllocationEntry& entry, NodeRef node) const;
  void note_allocated(AllocationEntry& entry, bool by_shim = false);
  // Fills in the release's ask and type.
  void begin_release(AllocationEntry& entry, Allocation::Stage stage, Released release);
  Cause free(AllocationEntry& entry, Kind how, std::string_view echo);
  Cause free_all(Kind how, std::string_view echo);
  AllocationEntry& entry_of(const AskPtr& ask) const;

  // eviction.cpp
  void handle(to_application::Evict& event);
  void handle(to_application::CallOff& event);
  void give_notice(AllocationEntry& victim, const EvictionPtr& eviction);
  void call_off(AllocationEntry& victim);
  void evict(AllocationEntry& victim, const EvictionPtr& eviction);
  void restore_eviction(std::string_view key, const EvictionPtr& eviction);
  void keep_gang_whole();

  // acts.cpp
  void handle(to_application::TakeAct& event);
  void handle(to_application::SetHold& event);
  void handle(to_application::GiveWay& /*event*/) { give_way(); }
  void give_way();
  void cancel();
  // Whether members run or are taking their placeholders' places. A hold lets such a gang become whole.
  bool gang_has_begun() const;
  void review_hold();

  // recharging.cpp
  void handle(to_application::Recharge& event);

  // replacement.cpp
  void handle(to_application::Replace& event);
  void match_placeholders();
  void match(TaskGroup& group, AllocationEntry& real);
  void begin_replacement(AllocationEntry& placeholder, AllocationEntry& real, AskPtr placed, NodeRef other_node);
  void begin_relocation(AllocationEntry& real, AskPtr placed, NodeRef node, AskId chosen);
  void finish_replacement(AllocationEntry& placeholder, Kind how);
  void cancel_replacement(AllocationEntry& either);
  void name_successor(AllocationEntry& placeholder);

  // gang.cpp
  void handle(to_application::SetGang& event);
  void handle(to_application::MoveVacancy& event);
  void handle(to_application::EndVacancy& event);
  void handle(to_application::SparePlaceholders& event);
  void handle(to_application::GiveUpRepair& event);
  void set_gang(GangRulesPtr rules);
  void release_as_spare(const std::vector<AllocationEntry*>& placeholders);
  void cancel_swaps();
  void review_gang();

  // states.cpp: transitions and the timers that drive them.
  void handle(to_application::RunTimers& event);
  void handle(to_application::Overrun& event);
  // Takes every transition that applies. It must follow each change that could affect the state.
  void update_state(Cause cause = Cause::None);
  void enter(const Transition& transition);
  void complete_now();
  void time_out_placeholders();
  void time_out(AllocationEntry& entry, std::string_view why, Released::Cause cause = {},
                const EvictionPtr& eviction = nullptr);
  ApplicationOfferPtr offer();

  // tracking.cpp: event records and the resource history.
  void record(Kind kind, const AllocationEntry& entry, std::optional<Duration> waited = {});
  void record_arrival(const Ask& ask);
  void record_charge(const Ask& ask);
  void count_unreplaced(const AllocationEntry& placeholder, Kind how);
  void record_resize(const AllocationEntry& entry, const Resources& size);
  void forget(AllocationEntry& entry, Kind how);
  Duration waited_since(Time time) const;

  ApplicationId id_;
  ApplicationSpecPtr spec_;
  std::string queue_;
  Duration completing_timeout_;
  Duration placeholder_timeout_;  // of the next placeholders
  Time now_;
  Time since_;
  Time backoff_until_;
  Time placeholder_deadline_ = never;
  Time completing_deadline_ = never;
  ApplicationState state_ = ApplicationState::New;
  bool has_started_ = false;
  bool revived_ = false;
  bool completing_timeout_over_ = false;
  bool holds_user_slot_ = false;
  bool gang_formed_ = false;  // the gang was complete once, so later placeholders need not add up to its total
  bool suspended_ = false;
  bool placeholder_timer_paused_ = false;  // by a hold
  bool removed_ = false;
  bool pods_have_deadlines_ = spec_->first_pod_has_deadline;  // every one so far
  RuntimeRules runtime_rules_;
  Run run_;
  ActsPtr acts_;
  ReasonPtr hold_;  // null unless it is held
  std::string refusal_;
  std::vector<std::pair<Time, ApplicationState>> state_log_;
  ResourceHistory resource_history_;
  Holdings holdings_;
  std::unique_ptr<GangKeeper> gang_;                       // null unless it has GangRules
  std::vector<to_application::LoseNode> deferred_losses_;  // of this batch
  EvictionPtr member_eviction_;  // of this batch, if it has evicted a member of an indivisible gang
  ApplicationReport report_;
};

}  // namespace troupe
