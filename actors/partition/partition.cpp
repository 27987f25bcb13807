#include "actors/partition/partition.hpp"

#include "actors/partition/admissions.hpp"
#include "actors/partition/holds.hpp"
#include "actors/planner/preemption/evictions.hpp"
#include "messages/lifecycle.hpp"
#include "messages/placed_ask.hpp"
#include "messages/support/append.hpp"

namespace troupe {
namespace {

// Whether the planner knows all that the node would answer. Only the node knows whether devices are free.
bool needs_no_answer(const NodeDecision& change) {
  const auto* commit = std::get_if<to_node::Commit>(&change.event);
  return commit != nullptr && !needs_devices(*commit->allocation.ask);
}

// Whether its application may hear of it before the rest of the plan. After each batch an application reviews its gang
// and pairs placeholders, which could cross the decisions that are yet to come.
bool may_go_ahead(const Decision& decision, const ClusterModel& model) {
  const auto* grant = std::get_if<to_application::Grant>(&decision.event);
  return grant != nullptr && grant->ask->task_group.empty() && !needs_devices(*grant->ask) &&
         !model.applications.at(decision.application).offer->gang.life;
}

}  // namespace

Partition::Partition(std::shared_ptr<const PartitionConfig> config, const SchedulerOptions& options,
                     std::function<Time()> clock, SliceSender send_slice)
    : model_{.config = std::move(config), .batch_sizes = options.batch_sizes},
      planner_options_{options.reservations, clock, [this](std::span<Decision> so_far) { commit_slice(so_far); }},
      send_slice_(std::move(send_slice)),
      decides_(options.decides),
      recorder_(std::move(clock)) {}

Dispatch Partition::advance(Time now) {
  if (model_.started == Time()) {
    model_.started = now_ = now;
    unfinished_ = true;  // forces a first round, which reports the queues
    take_reload(Reload(model_.config));
  }
  while (!awaits_answers() && !dispatch_.plans_next && step(now)) {
  }
  if (sends_grants()) dispatch_.grants = std::exchange(grants_, {});
  dispatch_.notices.partition = model_.config->name;
  if (!dispatch_.notices.items.empty() || recorder_.has_ended_a_round())
    dispatch_.notices.round_records = recorder_.take();
  return std::exchange(dispatch_, {});
}

Time Partition::deadline() const {
  return std::min({plan_deadline_, reason_scanner_.deadline(), model_.queues.next_removal(),
                   ended_.finished.next_expiry(), ended_.rejected.next_expiry()});
}

// Returns whether it did anything.
bool Partition::step(Time now) {
  if (send_outgoing_work()) return true;
  switch (phase_) {
    case Phase::Idle:
      return leave_idle(now);
    case Phase::Apply:
    case Phase::Fetch:
      phase_ = Phase::Plan;
      break;
    case Phase::Plan:
      now_ = now;
      dispatch_.plans_next = plans_ == 0 && !grants_.commits.empty();
      if (!dispatch_.plans_next) make_plan();
      break;
    case Phase::Commit:
      if (commit_began_ != never) recorder_.note_timing(Timing::Of::Commit, std::exchange(commit_began_, never));
      phase_ = after_commit_;
      if (phase_ == Phase::Fetch) fetch_allocation_lists();
      break;
    case Phase::Report:
      report_round();
      break;
    case Phase::Prepare:
      begin_query_slice(now);
      break;
    case Phase::Query:
      end_query_slice();
      break;
  }
  return true;
}

// Sends the nodes' work or, if there is none, the queue tree's. The answers of either may make new work for the other.
// Returns whether it sent any.
bool Partition::send_outgoing_work() {
  dispatch_.fleet_work = outgoing_.take_fleet_work();
  if (dispatch_.fleet_work.empty()) {
    post_decisions();
    dispatch_.queue_work = outgoing_.take_queue_work(now_);
    if (!dispatch_.queue_work) return false;
  }
  ++awaited_;
  return true;
}

bool Partition::leave_idle(Time now) {
  const bool round_due = !inputs_.empty() || !due_.empty() || unfinished_ || deadline() <= now;
  const bool query_due = running_query_ || !queries_.empty();
  if (query_due && (query_next_ || !round_due)) {
    begin_query_slice(now);
  } else if (round_due) {
    now_ = now;
    begin_apply();
  }
  return round_due || query_due;
}

void Partition::begin_apply() {
  phase_ = Phase::Apply;
  round_began_ = recorder_.clock();
  plans_ = 0;
  query_next_ = true;
  // Only a change can free room, so an idle partition lets the order of users age.
  const bool has_news = !inputs_.empty() || !due_.empty();
  run_timers();
  take_inputs();
  if (has_news) past_use_.wake_aged_leaves(now_);
}

void Partition::run_timers() {
  for (const ApplicationId id : std::exchange(due_, {})) {
    if (model_.applications.find(id) != nullptr) outgoing_.post(id, to_application::RunTimers{});
  }
  while (QueueEntry* queue = model_.queues.due_for_removal(now_)) {
    outgoing_.work_for(queue->id).retire = true;
    const auto kind =
        queue->settings->dynamic() ? EventRecord::Kind::DynamicQueueRemoved : EventRecord::Kind::QueueRemoved;
    recorder_.add(now_, {.kind = kind, .place = queue->settings->path});
    past_use_.note_removed(*queue, now_);
    model_.queues.erase(*queue);
  }
  for (History* history : {&ended_.finished, &ended_.rejected}) {
    while (const ApplicationViewPtr record = history->take_expired(now_)) {
      // The shim would mistake the expiry for that of a live application with the same name.
      if (model_.applications.find(record->spec->name) != nullptr) continue;
      const Transition& expiry = *next_transition(record->state, {.cause = Cause::Expiry});
      dispatch_.notices.items.emplace_back(StateChange{record->spec->name, expiry.to, now_, expiry.message});
      recorder_.add(now_, {EventRecord::Kind::Expired}, nullptr,
                    std::make_shared<const EventSubject>(EventSubject{record->spec->name}));
    }
  }
}

// A reload has a round to itself, so that every input sees one configuration, whole.
void Partition::take_inputs() {
  if (!inputs_.empty() && std::holds_alternative<Reload>(inputs_.front())) {
    take_reload(std::get<Reload>(inputs_.front()));
    inputs_.pop_front();
    ++reloads_taken_;
    return;
  }
  intake_.begin_round(now_);
  for (; !inputs_.empty() && inputs_taken_ < model_.batch_sizes.inputs_per_round; inputs_.pop_front()) {
    auto* request = std::get_if<Request>(&inputs_.front());
    if (request == nullptr || !intake_.take(*request)) break;
    if (!request->is_of_shim) continue;
    inputs_taken_ += request->inputs.size();
    awaits_sequel_ = request->has_sequel;
  }
  intake_.end_round();
}

void Partition::take_reload(const Reload& config) {
  if (!config) {
    for (const ApplicationEntry* each : model_.applications.all())
      outgoing_.post(each->id, to_application::LosePartition{});
    return;
  }
  model_.config = config;
  model_.nodes.set_order(config->node_order);
  for (const QueueEntry* queue : model_.queues.configure(config, now_)) {
    outgoing_.work_for(queue->id).settings = queue->settings;
    if (queue->offer) continue;
    recorder_.add(now_, {.kind = EventRecord::Kind::QueueAdded, .place = queue->settings->path});
    past_use_.note_added(*queue);
  }
  for (const auto& [application, before] : model_.applications.charge_anew(model_.queues)) {
    recorder_.note_regrouped(now_, before, *application,
                             model_.flavors.plain_part(application->offer->resources.allocated));
  }
  for (const ApplicationEntry* each : model_.applications.all()) {
    update_hold(model_.applications.at(each->id), model_.queues, outgoing_);
    const bool cut_off = model_.queues.is_cut_off(model_.queue_of(*each));
    if (std::exchange(model_.applications.at(each->id).suspended, cut_off) == cut_off) continue;
    outgoing_.post(each->id, to_application::Suspend{cut_off});
  }
  if (model_.flavors.configure(config->flavors)) match_flavors_anew();
  model_.comebacks = {};
  model_.repeated_plans = {};
  planner_memory_.note_reload();
}

void Partition::match_flavors_anew() {
  for (const auto& [node, room] : model_.nodes.slots()) {
    if (!node) continue;
    model_.match_flavors(*node, room.traits);
    outgoing_.post(node->slot, to_node::SetFlavors{model_.flavors.of(node->slot)});
  }
}

void Partition::make_plan() {
  recorder_.note_capacity(now_, model_.nodes.capacity());
  const Time began = recorder_.clock();
  Plan made = decides_ && !awaits_sequel_ ? plan(model_, planner_memory_, now_, planner_options_) : Plan();
  recorder_.note_plan(now_, began, made, model_.queues);
  plan_deadline_ = made.deadline;
  unfinished_ = made.decided() || made.wants_allocation_lists;
  if (!unfinished_ || made.full(model_.batch_sizes) || ++plans_ >= model_.batch_sizes.plans_per_round) {
    after_commit_ = Phase::Report;
  } else {
    after_commit_ = made.wants_allocation_lists ? Phase::Fetch : Phase::Plan;
  }
  begin_commit(std::move(made));
}

void Partition::commit_slice(std::span<Decision> so_far) {
  for (; decisions_posted_ < so_far.size() && may_go_ahead(so_far[decisions_posted_], model_); ++decisions_posted_)
    post(so_far[decisions_posted_]);
  std::optional<QueueWork> slice = outgoing_.take_queue_work(now_);
  if (!slice) return;
  ++awaited_;
  send_slice_(std::move(*slice));
}

void Partition::begin_commit(Plan plan) {
  phase_ = Phase::Commit;
  if (!plan.node_changes.empty()) commit_began_ = recorder_.clock();
  if (std::ranges::all_of(plan.node_changes, needs_no_answer)) {
    keep_grants(std::move(plan.node_changes));
  } else {
    for (NodeDecision& change : plan.node_changes) outgoing_.post(change.node, std::move(change.event));
  }
  for (const EnforcedQuota& enforced : plan.quotas_enforced) outgoing_.work_for(enforced.queue).quota_enforced = true;
  decisions_ = std::move(plan.decisions);
  send_outgoing_work();
}

void Partition::keep_grants(std::vector<NodeDecision> commits) {
  for (const NodeDecision& commit : commits)
    planner_memory_.note_node(commit.node, model_.nodes[commit.node].room, false);
  append(grants_.commits, std::move(commits));
}

// Grants wait for the next round's plan, beside which the nodes cost no time, unless the nodes are needed before or
// there is nothing else to do.
bool Partition::sends_grants() const {
  return !awaits_answers() || !dispatch_.fleet_work.empty() || !dispatch_.fleet_query.empty();
}

void Partition::post_decisions() {
  for (Decision& decision : std::span(decisions_).subspan(std::exchange(decisions_posted_, 0))) post(decision);
  decisions_ = {};
  refused_.clear();
  record_reasons();
}

void Partition::post(Decision& decision) {
  const auto* grant = std::get_if<to_application::Grant>(&decision.event);
  if (grant != nullptr && !refused_.empty() && refused_.contains(grant->ask->id)) {
    // The node refused, so the ask waits again with no reservation.
    decision.event = to_application::Reserve{grant->ask};
  } else if (grant != nullptr) {
    reason_scanner_.note_grant(model_, grant->ask);
  } else if (auto* evict = std::get_if<to_application::Evict>(&decision.event)) {
    if (!evict->eviction) evict->eviction = eviction_for(*evict, model_, now_);
  } else if (auto* overrun = std::get_if<to_application::Overrun>(&decision.event)) {
    const ApplicationEntry* gang = model_.applications.find(model_.first_gang.id);
    if (gang != nullptr) overrun->for_whom = for_whom(*gang, model_);
  }
  outgoing_.post(decision.application, std::move(decision.event));
}

void Partition::record_reasons() {
  for (const ReasonChange& change : reason_scanner_.take_changes()) {
    recorder_.note_reason(now_, change.application, change.ask.get(), change.before, change.after);
  }
  for (const auto& [application, reason] : reason_scanner_.take_first_reasons())
    recorder_.add(now_, {EventRecord::Kind::Waits}, nullptr, application, reason);
}

void Partition::fetch_allocation_lists() {
  dispatch_.fleet_query.occupants = model_.allocations.stale();
  awaited_ = dispatch_.fleet_query.occupants.size();
}

void Partition::report_round() {
  if (!awaiting_planning_.empty()) {
    for (const ApplicationId id : std::exchange(awaiting_planning_, {})) {
      if (model_.applications.find(id) != nullptr) outgoing_.post(id, to_application::EndPlanning{});
    }
    return;
  }
  reason_scanner_.run(model_, now_, dispatch_.notices.items);
  record_reasons();
  const ResourceTotals& resources = model_.queues.root().offer->resources;
  PartitionTotals totals{model_.started, model_.nodes.capacity(), resources.allocated, resources.pending};
  model_.applications.fill(totals);
  recorder_.end_round(round_began_, inputs_taken_, std::move(totals));
  dispatch_.notices.inputs_done += std::exchange(inputs_taken_, 0);
  dispatch_.reloads_done += std::exchange(reloads_taken_, 0);
  phase_ = Phase::Idle;
}

void Partition::begin_query_slice(Time now) {
  if (!running_query_ && queries_.front().in_depth && !model_.allocations.all_fresh()) {
    fetch_allocation_lists();
    phase_ = Phase::Prepare;
    return;
  }
  if (!running_query_) {
    running_query_.emplace(queries_.front(), model_, ended_, now, planner_options_.reservations);
    if (queries_.front().past_use) running_query_->take(past_use_.table());
    queries_.pop_front();
  }
  ViewRequests requests = running_query_->next_view_requests(model_, now);
  awaited_ = requests.size();
  dispatch_.fleet_query.views = std::move(requests.nodes);
  dispatch_.application_views = std::move(requests.applications);
  query_next_ = false;
  phase_ = Phase::Query;
}

void Partition::end_query_slice() {
  if (running_query_->complete()) {
    dispatch_.answers.push_back(running_query_->finish());
    running_query_.reset();
  }
  phase_ = Phase::Idle;
}

void Partition::take(FleetReport report) {
  --awaited_;
  reason_scanner_.note_change(now_);
  for (NodeReport& node : report.nodes) take(node);
}

void Partition::take(NodeReport& report) {
  if (!report.removed) {
    refused_.insert(report.refused.begin(), report.refused.end());
    recharge(report.mischarged, report.node);
    const bool grew = model_.update_node(report);
    planner_memory_.note_node(report.node, model_.nodes[report.node].room, grew);
    return;
  }
  model_.forget_node(report.removed);
  planner_memory_.note_node_removed();
  for (AskPtr& ask : report.lost) {
    if (ask->foreign) {
      intake_.forget_foreign(*ask);
    } else {
      const ApplicationId owner = ask->owner;
      outgoing_.post(owner, to_application::LoseNode{std::move(ask), report.removed});
    }
  }
}

// These follow the plan's decisions, which may be what puts the asks on the node.
void Partition::recharge(const std::vector<AskPtr>& asks, NodeSlot node) {
  for (const AskPtr& ask : asks) {
    if (model_.applications.find(ask->owner) == nullptr) continue;
    decisions_.push_back({ask->owner, to_application::Recharge{ask, model_.nodes[node].node, model_.flavors.of(node)}});
  }
}

void Partition::take(QueueReport report) {
  --awaited_;
  reason_scanner_.note_change(now_);
  for (const QueueOfferPtr& offer : report.offers) {
    const QueueOfferPtr before = model_.queues.take(offer);
    if (before) planner_memory_.note_queue(*before, *offer);
    past_use_.note_offer(before.get(), *offer);
    recorder_.note_queue(now_, before.get(), *offer);
  }
  std::size_t notices = dispatch_.notices.items.size();
  std::size_t node_changes = 0;
  for (const ApplicationReport& application : report.applications) {
    notices += application.notices.size();
    node_changes += application.node_changes.size();
  }
  outgoing_.reserve_for_nodes(node_changes);
  dispatch_.notices.items.reserve(notices);
  for (ApplicationReport& application : report.applications) take(application);
}

void Partition::take(ApplicationReport& report) {
  ApplicationEntry& application = model_.applications.at(report.offer->id);
  planner_memory_.note_application(*application.offer, *report.offer);
  recorder_.add(std::move(report.event_batch), application, *report.offer);
  if (!application.offer->noticed.empty() || !report.offer->noticed.empty()) {
    count_notices(report.notices, model_.disruption_budgets);
  }
  make_way_for(application, *report.offer, model_.queues, outgoing_);
  model_.applications.take(application, std::move(report.offer));
  if (application.spec->stores_admission) add_admission(application, model_.queues, report.notices);
  std::move(report.notices.begin(), report.notices.end(), std::back_inserter(dispatch_.notices.items));
  for (NodeChange& change : report.node_changes) {
    if (model_.nodes.has(change.node)) outgoing_.post(change.node->slot, std::move(change.event));
  }
  if (report.awaits_planning) awaiting_planning_.push_back(application.id);
  if (report.record) {
    const bool rejected = report.record->state == ApplicationState::Rejected;
    if (!rejected) recorder_.note_finished(report.record);
    (rejected ? ended_.rejected : ended_.finished).add(std::move(report.record));
  }
  if (report.ended) {
    model_.queues.remove_application(application.queue, now_);
    reason_scanner_.forget(application.id);
    model_.applications.erase(application);
  }
}

void Partition::take(Occupants occupants) {
  --awaited_;
  model_.allocations.take(std::move(occupants));
}

void Partition::take(NodeView view) {
  --awaited_;
  running_query_->take(std::make_shared<const NodeView>(std::move(view)));
}

void Partition::take(ApplicationView view) {
  --awaited_;
  running_query_->take(std::move(view), model_);
}

}  // namespace troupe
