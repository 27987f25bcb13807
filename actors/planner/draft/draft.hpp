#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "actors/planner/draft/application_draft.hpp"
#include "actors/planner/draft/plan.hpp"
#include "actors/planner/draft/undo_log.hpp"
#include "actors/planner/model/cluster_model.hpp"

namespace troupe {

// A plan in the making, and the only way in which the planner changes the model. Each decision is charged here as it is
// taken, so the next one sees its result, and a batch comes out as one decision at a time would.
class Draft {
 public:
  // The state to which a rollback returns.
  struct Checkpoint {
    std::size_t changes = 0;
    std::size_t decisions = 0;
    std::size_t node_changes = 0;
    std::size_t quotas_enforced = 0;
    bool stopped = false;
  };

  Draft(ClusterModel& model, Time now) : model_(model), now_(now) {}

  // Makes the quota that is held for asks that await victims count as free. Call it first.
  void forget_awaiting() { holds_quota_ = false; }

  Time now() const { return now_; }
  const ClusterModel& model() const { return model_; }
  const NodeIndex& nodes() const { return model_.nodes; }
  // It keeps a member of a gang to the gang's required domain.
  NodeFilter filter_for(const Ask& ask);
  NodeFilter filter_within(GangDomain domain, const Ask& ask);
  // What the ask's queues and limits still allow, with the quota that is held for it not counted as used. A type that
  // is absent has no limit. Asks of its application that are supposed placed in a form of their own count as used.
  Resources quota_left(const Ask& ask);
  // The ask as it would be on the node. Null if that is the ask as it is.
  AskPtr placed_form(const Ask& ask, NodeSlot node, const AssumedGone& gone = {});
  // What quotas would count the size as on the node.
  Resources charge_on(NodeSlot node, const Resources& size) const { return charge_of(size, model_.flavors.of(node)); }
  void keep_to_flavors(NodeFilter& filter, const FlavorRule& rule, Resources for_devices) {
    model_.constraints.keep_to_flavors(filter, model_.flavors, rule, std::move(for_devices));
  }
  // None if no preference touches the ask.
  std::optional<NodeRater> rater_for(const Ask& ask, const NodeFilter& filter) const {
    return model_.constraints.rater_for(ask, filter);
  }
  NodeGroupCache& node_groups() const { return model_.node_groups; }
  // The ask's application, if that has a topology and the ask is a member of its gang. Otherwise null.
  const ApplicationEntry* gang_with_topology(const Ask& ask) const;
  // The node of a member that is placed, by this plan or before. Null if there is none.
  const NodeIndex::Entry* anchor_of(const ApplicationEntry& gang) const;
  // The anchor's domain under the required topology. Empty if there is no anchor, topology or label.
  GangDomain required_domain(const ApplicationEntry& gang) const;
  // The anchor's domains under the preferred topologies, narrowest first, each within the required domain.
  std::vector<GangDomain> preferred_domains(const ApplicationEntry& gang) const;
  // For an application that no walk has listed.
  ApplicationDraft application(const ApplicationEntry& entry);
  QueueDraft& root() { return queue(model_.queues.root().id); }
  QueueDraft& queue(QueueId id);
  ApplicationDraft application(const RankedApplication& listed, QueueDraft& leaf);
  // The allocations on a node that could be evicted, the best victim first. The node's allocation list must be fresh.
  std::span<Evictable> evictable_on(NodeSlot node) { return model_.allocations.candidates_on(node); }
  // The same for all nodes, in no order: those that `accepts` takes and that are not victims yet. All lists must be
  // fresh.
  template <class Accepts>
  std::vector<Evictable*> evictable_anywhere(const Accepts& accepts) {
    return model_.allocations.select(accepts);
  }
  bool is_in_running_gang(const Ask& allocation) const;
  // The running gang that the allocation is part of, or null. If there is one, all allocation lists must be fresh.
  RunningGang* running_gang_of(const Ask& allocation);

  // Checkpoints nest. Each must end in `rollback` or `keep`, the latest first. An ApplicationDraft that is changed
  // meanwhile must live until then.
  Checkpoint checkpoint();
  void rollback(const Checkpoint& checkpoint);
  void keep();
  // Lets the constraints of other asks see this one on the node. Only for use after a checkpoint that will be rolled
  // back.
  void suppose_placed(const Ask& ask, NodeSlot node, const AssumedGone& gone = {});
  // The same, and it takes the room too.
  void suppose_granted(const Ask& ask, NodeSlot node);
  // Makes filters see as free the devices of all allocations so far, for a look at the future. Only after such a
  // checkpoint, or on a draft that decides nothing.
  void suppose_devices_free();
  // Lets no ask's picks grow beyond its size to more than this. Only after such a checkpoint.
  void suppose_device_ceiling(Resources ceiling);
  // Counts the victim as gone in its queues and disruption budgets. Only for use after such a checkpoint, too.
  void suppose_evicted(Evictable& victim);
  void suppose_evicted(RunningGang& gang, QueueId leaf);

  // Decisions.
  void grant(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node);
  // Places a held ask on a node other than its placeholder's. No quota is charged, as the placeholder has used it.
  void relocate(ApplicationDraft& application, const AskPtr& ask, NodeSlot node);
  // The held ask takes the room of the placeholder.
  void replace(ApplicationDraft& application, const AskPtr& ask, const IdlePlaceholder& placeholder);
  // The replacement takes the vacancy's room, whoever has reserved the node.
  void fill(ApplicationDraft& application, const WaitingAsk& waiting, const Vacancy& vacancy);
  // The vacancy takes its quota if it has none yet, and room on the node. With no node, it gives up its room.
  void move(ApplicationDraft& application, const Vacancy& vacancy, std::optional<NodeSlot> node);
  // Evicts what is left of a gang.
  void give_up_repair(const ApplicationDraft& application);
  // Reserves the node, moving any reservation that the ask has. For an ask that awaits victims, quota is held too.
  void reserve(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node, bool awaits_victims = false);
  void end_reservation(const AskPtr& ask, NodeSlot node);
  // Ends the reservation that keeps the ask off the node, if there is one.
  void open_to(const Ask& ask, NodeSlot node);
  // The same before a firm reservation. It opens the node to nobody else, so the plan goes on.
  void displace(const Ask& ask, NodeSlot node);
  void evict(Evictable& victim, std::string_view why, AskPtr preemptor = nullptr);
  void tell(ApplicationId application, ApplicationEvent event);
  // Not for use after a checkpoint.
  void note_comebacks(const Ask& preemptor, std::span<Evictable* const> victims);
  void note_plan(const Ask& preemptor) { model_.repeated_plans.note(preemptor, now_); }
  void set_first_gang(const FirstGang& first);
  void note_quota_enforced(EnforcedQuota quota) { plan_.quotas_enforced.push_back(std::move(quota)); }
  void note_victim_search(Duration took) { plan_.victim_searches.push_back(took); }

  // Ends this plan, because a skipped ask may now fit and no later ask may overtake it. The next plan starts from the
  // top.
  void stop() { stopped_ = true; }
  void stop_for_allocation_lists() { stopped_ = plan_.wants_allocation_lists = true; }
  // Whether every node's list of allocations is fresh. If not, this plan stops for them.
  bool has_allocation_lists() {
    if (!model_.allocations.all_fresh()) stop_for_allocation_lists();
    return model_.allocations.all_fresh();
  }
  bool stopped() const { return stopped_ || plan_.full(model_.batch_sizes); }
  bool decided() const { return plan_.decided(); }
  // How often a node's room has changed, by a grant or its rollback.
  std::size_t room_changes() const { return room_changes_; }
  // The nodes on which a reservation has ended.
  const std::vector<NodeSlot>& opened_nodes() const { return opened_nodes_; }
  void count_ask_visit() { ++model_.ask_visits; }
  // Whether a peer, a port or a node has changed since the last plan, so that a constraint may now be met.
  bool take_constraint_retry() { return model_.constraints.take_retry_due(); }

  // Notes that the ask being considered may get another answer from `time` on.
  void retry_at(Time time) { retry_ = std::min(retry_, time); }
  // Whether `time` has come; if not, the ask is retried when it does.
  bool has_come(Time time) {
    if (time > now_) retry_at(time);
    return time <= now_;
  }
  Time take_retry() { return std::exchange(retry_, never); }

  // The follower must outlive the draft.
  void set_follower(const PlanFollower& follower) { follower_ = &follower; }
  // Call this where the plan could end. It calls the follower once for each slice of a full plan.
  void update_follower();

  Plan finish(Time deadline);

 private:
  NodeFilter with_devices(NodeFilter filter, const Ask& ask);
  bool has_quota_set_aside(const Ask& ask);
  Resources device_limit(const Ask& ask);
  const KeptDevices& kept_devices();
  AskPtr as_placed(const AskPtr& ask, NodeSlot node, const AssumedGone& gone = {});
  // Returns the placed form, or null.
  AskPtr suppose_form(const Ask& ask, NodeSlot node, const AssumedGone& gone);
  void commit(const AskPtr& ask, NodeSlot node, Allocation::Stage stage);
  void put_traits(NodeSlot node, AllocationTraits allocation);
  void open(NodeSlot node, AskId ask);
  void count_eviction(Evictable& victim, bool evicted);
  void count_eviction(RunningGang& gang, QueueId leaf, bool evicted);
  void note_gang_evicted(const Evictable& part);

  // These write to the undo log, if a checkpoint is open.
  template <class Value>
  void save(Value& value);
  void save_with_queues(ApplicationDraft& application);
  void save_room(NodeSlot node);
  void save_traits(NodeSlot node, AskId ask);
  void take_back(undo::Entry& entry);

  ClusterModel& model_;
  Time now_;
  absl::node_hash_map<QueueId, QueueDraft> queues_;
  absl::node_hash_map<LimitId, LimitDraft> limits_;
  absl::node_hash_map<ApplicationId, RunningGang> running_gangs_;  // all are gathered when one is first needed
  absl::node_hash_map<ApplicationId, NodeRef> anchors_;            // of the gangs that had none before this plan
  absl::node_hash_map<ApplicationId, undo::Supposed> supposed_;
  undo::DeviceView device_view_;
  std::optional<KeptDevices> kept_devices_;  // worked out when first needed
  Plan plan_;
  const PlanFollower* follower_ = nullptr;
  std::size_t decisions_followed_ = 0;
  std::vector<undo::Entry> undo_log_;
  std::size_t open_checkpoints_ = 0;
  const ApplicationDraft* last_saved_ =
      nullptr;  // since the latest checkpoint; a large gang is too costly to save twice
  Time retry_ = never;
  std::size_t room_changes_ = 0;
  bool holds_quota_ = true;
  bool stopped_ = false;
  std::vector<NodeSlot> opened_nodes_;
};

// A checkpoint that is rolled back at the end of its scope, unless it is kept.
class Trial {
 public:
  explicit Trial(Draft& draft) : draft_(draft), checkpoint_(draft.checkpoint()) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() {  // NOLINT(bugprone-exception-escape): a model that is only half rolled back must end the process
    if (!kept_) draft_.rollback(checkpoint_);
  }

  void keep() {
    draft_.keep();
    kept_ = true;
  }

 private:
  Draft& draft_;
  Draft::Checkpoint checkpoint_;
  bool kept_ = false;
};

}  // namespace troupe
