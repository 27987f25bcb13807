#include "actors/partition/partition.hpp"

#include "messages/lifecycle.hpp"
#include "messages/prefetch.hpp"

namespace troupe {

Partition::Partition(std::shared_ptr<const PartitionConfig> config, const SchedulerOptions& options,
                     std::function<Time()> clock)
    : directory_{.config = std::move(config), .journal = Journal(std::move(clock))},
      planner_(directory_, options.reservations) {}

Dispatch Partition::advance(Time now) {
  if (directory_.started == Time()) {
    directory_.started = now_ = now;
    unfinished_ = true;  // so that a first round tells of the queues
    apply(Reload(directory_.config));
  }
  while (!awaits_answers() && step(now)) {
  }
  dispatch_.notices.partition = directory_.config->name;
  Journal& journal = directory_.journal;
  if (!dispatch_.notices.items.empty() || journal.has_ended_a_round()) dispatch_.notices.chronicle = journal.take();
  return std::exchange(dispatch_, {});
}

Time Partition::deadline() const {
  return std::min({plan_deadline_, survey_.deadline(), directory_.queues.next_removal(),
                   directory_.finished.next_expiry(), directory_.rejected.next_expiry()});
}

// Returns whether it did anything.
bool Partition::step(Time now) {
  if (send_agenda()) return true;
  switch (phase_) {
    case Phase::Between:
      return between_rounds(now);
    case Phase::Inspecting:
      if (inspection_->complete()) {
        dispatch_.answers.push_back(inspection_->finish());
        inspection_.reset();
      }
      phase_ = Phase::Between;
      break;
    case Phase::Planning:
      now_ = now;
      plan();
      break;
    case Phase::Fetching:
      fetch_occupants();
      break;
    case Phase::Ending:
      end_round();
      break;
  }
  return true;
}

// Nodes and the queue tree take turns until neither has left anything for the other.
bool Partition::send_agenda() {
  dispatch_.node_work = agenda_.take_node_work();
  awaited_ = dispatch_.node_work.size();
  if (awaited_ > 0) return true;
  if (commit_began_ != never) directory_.journal.note_timing(Timing::Of::Commit, std::exchange(commit_began_, never));
  post_decisions();
  dispatch_.queue_work = agenda_.take_queue_work(now_);
  awaited_ = dispatch_.queue_work ? 1 : 0;
  return awaited_ > 0;
}

bool Partition::between_rounds(Time now) {
  const bool round_due = !inputs_.empty() || !due_.empty() || unfinished_ || deadline() <= now;
  const bool query_due = inspection_ || !queries_.empty();
  if (query_due && (inspect_next_ || !round_due)) {
    inspect_slice(now);
  } else if (round_due) {
    now_ = now;
    begin_round();
  }
  return round_due || query_due;
}

void Partition::begin_round() {
  phase_ = Phase::Planning;
  round_began_ = directory_.journal.clock();
  plans_ = 0;
  inspect_next_ = true;
  run_timers();
  take_inputs();
}

void Partition::run_timers() {
  for (const ApplicationId id : std::exchange(due_, {})) {
    if (const ApplicationEntry* application = directory_.applications.find(id)) {
      agenda_.post(*application, to_application::RunTimers{});
    }
  }
  while (QueueEntry* queue = directory_.queues.due_for_removal(now_)) {
    agenda_.work_for(*queue).retire = true;
    const auto kind = queue->settings->dynamic() ? Journal::Kind::DynamicQueueRemoved : Journal::Kind::QueueRemoved;
    directory_.journal.add(now_, {.kind = kind, .place = queue->settings->path});
    directory_.queues.erase(*queue);
  }
  for (History* history : {&directory_.finished, &directory_.rejected}) {
    while (const ApplicationViewPtr record = history->take_expired(now_)) {
      // The shim would take the news to be about a live application of the same name.
      if (directory_.applications.find(record->spec->name) != nullptr) continue;
      const Transition& expiry = *next_transition(record->state, {.cause = Cause::Expiry});
      dispatch_.notices.items.emplace_back(StateChange{record->spec->name, expiry.to, now_, expiry.message});
      directory_.journal.add(now_, {Journal::Kind::Expired}, nullptr,
                             std::make_shared<const Subject>(Subject{record->spec->name}));
    }
  }
}

// A reload has a round to itself, so that every input sees one configuration, whole.
void Partition::take_inputs() {
  if (!inputs_.empty() && std::holds_alternative<Reload>(inputs_.front())) {
    apply(std::get<Reload>(inputs_.front()));
    inputs_.pop_front();
    ++reloads_taken_;
    return;
  }
  intake_.begin_round(now_);
  for (; !inputs_.empty() && inputs_taken_ < max_inputs_per_round; inputs_.pop_front()) {
    auto* request = std::get_if<Request>(&inputs_.front());
    if (request == nullptr || !intake_.take(*request)) break;
    inputs_taken_ += request->inputs.size();
  }
}

void Partition::apply(const Reload& config) {
  if (!config) {
    for (const ApplicationEntry* each : directory_.applications.all())
      agenda_.post(*each, to_application::LosePartition{});
    return;
  }
  directory_.config = config;
  directory_.nodes.set_order(config->node_order);
  for (const QueueEntry* queue : directory_.queues.configure(config, now_)) {
    agenda_.work_for(*queue).settings = queue->settings;
    if (!queue->offer)
      directory_.journal.add(now_, {.kind = Journal::Kind::QueueAdded, .place = queue->settings->path});
  }
  for (const auto& [application, before] : directory_.applications.charge_anew()) {
    directory_.journal.note_regrouped(now_, before, *application);
  }
  for (ApplicationEntry* each : directory_.applications.all()) {
    const bool cut_off = !each->queue->settings->leaf || each->queue->is_below_a_leaf();
    if (std::exchange(each->suspended, cut_off) != cut_off) agenda_.post(*each, to_application::Suspend{cut_off});
  }
  planner_.note_reload();
}

void Partition::plan() {
  Journal& journal = directory_.journal;
  journal.note_capacity(now_, directory_.nodes.capacity());
  const Time began = journal.clock();
  Plan plan = planner_.plan(now_);
  journal.note_timing(Timing::Of::Plan, began);
  journal.count_decisions(plan.decisions.size());
  if (!plan.node_changes.empty()) commit_began_ = journal.clock();
  for (NodeDecision& change : plan.node_changes) agenda_.post(change.node, std::move(change.event));
  for (const QueueId queue : plan.quotas_enforced) agenda_.work_for(directory_.queues.at(queue)).quota_enforced = true;
  plan_deadline_ = plan.deadline;
  unfinished_ = plan.decided() || plan.wants_occupants;
  decisions_ = std::move(plan.decisions);
  const bool round_is_over = !unfinished_ || plan.full() || ++plans_ >= max_plans_per_round;
  if (plan.wants_occupants && !round_is_over) {
    phase_ = Phase::Fetching;
  } else {
    phase_ = round_is_over ? Phase::Ending : Phase::Planning;
  }
}

void Partition::post_decisions() {
  visit_prefetching(
      decisions_, [](const Decision& decision) { prefetch_line(decision.application); },
      [this](Decision& decision) { post(decision); });
  decisions_ = {};
  refused_.clear();
  record_reasons();
}

void Partition::post(Decision& decision) {
  const auto* grant = std::get_if<to_application::Grant>(&decision.event);
  if (grant != nullptr && !refused_.empty() && refused_.contains(grant->ask->id)) {
    decision.event = to_application::Reserve{grant->ask};  // it waits again, with no reservation
  } else if (grant != nullptr) {
    survey_.note_grant(*decision.application, grant->ask);
  }
  agenda_.post(*decision.application, std::move(decision.event));
}

void Partition::record_reasons() {
  for (const NewReason& news : survey_.take_news()) {
    directory_.journal.note_reason(now_, news.application, news.ask.get(), news.before, news.after);
  }
}

void Partition::fetch_occupants() {
  dispatch_.visits.nodes = planner_.stale_nodes();
  awaited_ = dispatch_.visits.size();
  phase_ = Phase::Planning;
}

void Partition::end_round() {
  if (!awaiting_pass_.empty()) {
    for (const ApplicationId id : std::exchange(awaiting_pass_, {})) {
      if (const ApplicationEntry* each = directory_.applications.find(id))
        agenda_.post(*each, to_application::EndPass{});
    }
    return;
  }
  survey_.run(directory_, now_, dispatch_.notices.items);
  record_reasons();
  const Books& books = directory_.queues.root().offer->books;
  Standing standing{directory_.started, directory_.nodes.capacity(), books.allocated, books.pending};
  directory_.applications.fill(standing);
  directory_.journal.end_round(round_began_, inputs_taken_, std::move(standing));
  dispatch_.notices.inputs_done += std::exchange(inputs_taken_, 0);
  dispatch_.reloads_done += std::exchange(reloads_taken_, 0);
  phase_ = Phase::Between;
}

void Partition::inspect_slice(Time now) {
  if (!inspection_) {
    inspection_.emplace(queries_.front(), directory_, now);
    queries_.pop_front();
  }
  dispatch_.visits = inspection_->next_visits(directory_, now);
  awaited_ = dispatch_.visits.size();
  inspect_next_ = false;
  phase_ = Phase::Inspecting;
}

void Partition::take(NodeReport report) {
  --awaited_;
  survey_.note_change(now_);
  const NodeSlot slot = report.node;
  if (!report.removed) {
    refused_.insert(report.refused.begin(), report.refused.end());
    if (const auto& [node, known] = directory_.nodes[slot]; known.traits != report.room.traits) {
      directory_.neighbourhood.put_node(node, report.room.traits);
    }
    for (Resident& resident : report.residents) directory_.neighbourhood.put(slot, std::move(resident));
    planner_.note_node(slot, directory_.nodes.update(slot, std::move(report.room)));
    return;
  }
  directory_.nodes.forget(report.removed);
  directory_.neighbourhood.remove_node(slot);
  planner_.note_node_removed(slot);
  for (AskPtr& ask : report.lost) {
    if (ask->foreign) {
      intake_.forget_foreign(*ask);
    } else {
      const ApplicationEntry& owner = directory_.applications.at(ask->owner);
      agenda_.post(owner, to_application::LoseNode{std::move(ask), report.removed});
    }
  }
}

void Partition::take(QueueReport report) {
  --awaited_;
  survey_.note_change(now_);
  for (const QueueOfferPtr& offer : report.offers) {
    const QueueOfferPtr before = directory_.queues.take(offer);
    if (before) planner_.note_queue(*before, *offer);
    directory_.journal.note_queue(now_, before.get(), *offer);
  }
  std::size_t notices = dispatch_.notices.items.size();
  for (const ApplicationReport& application : report.applications) notices += application.notices.size();
  dispatch_.notices.items.reserve(notices);
  const auto prefetch_parts = [](const ApplicationReport& application) {
    prefetch(application.offer.get());
    prefetch(application.notices.data());
  };
  visit_prefetching(report.applications, prefetch_parts, [&](ApplicationReport& application) { take(application); });
}

void Partition::take(ApplicationReport& report) {
  ApplicationEntry& application = directory_.applications.at(report.offer->id);
  planner_.note_application(*application.offer, *report.offer);
  directory_.journal.add(std::move(report.episode), application, *report.offer);
  directory_.applications.take(application, std::move(report.offer));
  std::move(report.notices.begin(), report.notices.end(), std::back_inserter(dispatch_.notices.items));
  for (NodeChange& change : report.node_changes) {
    if (directory_.nodes.has(change.node)) agenda_.post(change.node->slot, std::move(change.event));
  }
  if (report.awaits_pass) awaiting_pass_.push_back(application.id);
  if (report.record) {
    const bool rejected = report.record->state == ApplicationState::Rejected;
    (rejected ? directory_.rejected : directory_.finished).add(std::move(report.record));
  }
  if (report.ended) {
    directory_.queues.remove_application(*application.queue, now_);
    survey_.forget(application.id);
    directory_.applications.erase(application);
  }
}

void Partition::take(NodeView view) {
  --awaited_;
  if (phase_ == Phase::Inspecting) {
    inspection_->take(std::make_shared<const NodeView>(std::move(view)));
  } else {
    planner_.take(view);
  }
}

void Partition::take(ApplicationView view) {
  --awaited_;
  inspection_->take(std::move(view), directory_);
}

}  // namespace troupe
