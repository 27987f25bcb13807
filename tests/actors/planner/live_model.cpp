#include "tests/actors/planner/live_model.hpp"

#include "actors/planner/preemption/evictions.hpp"
#include "runtime/config/load.hpp"
#include "tests/support/asks.hpp"

namespace troupe {

LiveModel::LiveModel(const std::string& queues, const std::string& flavors) {
  const auto configuration =
      load_config("partitions: [{name: default, flavors: " + flavors + ", queues: " + queues + "}]").configuration;
  REQUIRE(configuration != nullptr);
  model.config = {configuration, &configuration->partitions.front()};
  model.nodes.set_order(model.config->node_order);
  model.flavors.configure(model.config->flavors);
  for (const QueueEntry* queue : model.queues.configure(model.config, Time())) note_change(queue->id);
}

void LiveModel::add_node(const std::string& name, std::string_view capacity, const Tags& labels) {
  const NodeRef node = model.add_node(name, {});
  nodes_.emplace_back(node);
  tell(node->slot, to_node::SetCapacity{shape_of(capacity)});
  relabel(name, labels);
}

void LiveModel::relabel(const std::string& node, const Tags& labels) {
  const NodeRef identity = model.nodes.find(node)->node;
  const auto traits = std::make_shared<const NodeTraits>(NodeTraits{labels});
  if (model.match_flavors(*identity, traits))
    tell(identity->slot, to_node::SetFlavors{model.flavors.of(identity->slot)});
  tell(identity->slot, to_node::SetTraits{traits});
}

void LiveModel::tell(NodeSlot node, NodeEvent event) {
  NodeReport report = nodes_[node].apply({.node = node, .events = {std::move(event)}});
  REQUIRE(report.refused.empty());
  const bool grew = model.update_node(report);
  memory.note_node(node, model.nodes[node].room, grew);
}

void LiveModel::submit(const Job& job, const std::string& node) {
  const QueueId leaf = model.queues.find("root." + job.leaf)->id;
  model.queues.add_application(leaf);
  const auto spec = std::make_shared<const ApplicationSpec>(
      ApplicationSpec{.name = job.name, .user = {job.user}, .max_runtime = job.limit, .topology = job.topology});
  const ApplicationId id = model.applications.add(spec, model.queues, leaf).id;
  branches_[leaf].joining.push_back({.id = id, .joins = spec, .events = {to_application::Admit{}}});
  Entry& entry = jobs_[job.name] = {job, id, now};
  const Shape& shape = shapes_.try_emplace(job.size, shape_of(job.size)).first->second;
  for (int member = 0; member < std::max(job.members, 1); ++member) {
    entry.asks.push_back(std::make_shared<const Ask>(Ask{.application = job.name,
                                                         .required_node = job.required_node,
                                                         .shape = shape,
                                                         .traits = job.traits,
                                                         .priority = job.priority,
                                                         .placeholder = job.members > 0,
                                                         .may_be_preempted = true,
                                                         .may_preempt = job.may_preempt,
                                                         .created = now,
                                                         .id = ask_ids_.next(),
                                                         .owner = id,
                                                         .queue = leaf}));
    if (node.empty()) continue;
    entry.nodes.push_back(model.nodes.find(node)->node->slot);
    tell(entry.nodes.back(), to_node::Occupy{{entry.asks.back()}});
  }
  if (!node.empty()) start(entry);
  offer(entry);
}

void LiveModel::degrade(const std::string& name) {
  jobs_.at(name).degraded = true;
  offer(jobs_.at(name));
}

void LiveModel::hold(const std::string& name, bool is_held) {
  jobs_.at(name).held = is_held;
  offer(jobs_.at(name));
}

void LiveModel::promote(const std::string& name) {
  jobs_.at(name).acts = std::make_shared<const Acts>(Acts{.of_order = Act{.kind = Act::Kind::Promote, .time = now}});
  offer(jobs_.at(name));
}

void LiveModel::start(Entry& entry) const {
  if (entry.job.limit > Duration()) entry.ends = now + entry.job.limit;
}

void LiveModel::end(const std::string& name) {
  Entry entry = std::move(jobs_.extract(name).mapped());
  for (std::size_t index = 0; index < entry.nodes.size(); ++index)
    tell(entry.nodes[index], to_node::Vacate{entry.asks[index]->id});
  for (const auto& [ask, reservation] : entry.reservations) tell(reservation.node->slot, to_node::Unreserve{ask});
  offer({entry.job, entry.id, entry.since}, true);
  model.applications.erase(model.applications.at(entry.id));
}

ApplicationOffer LiveModel::offer_of(const Entry& entry) const {
  const bool has_started = !entry.nodes.empty();
  ApplicationOffer offer{.id = entry.id,
                         .since = entry.since,
                         .allocations = entry.nodes.size(),
                         .holds_queue_slot = has_started,
                         .holds_user_slot = has_started,
                         .runtime_limit = RuntimeRules().limit_for(entry.job.limit, false),
                         .ends = entry.ends,
                         .backfilled = entry.backfilled,
                         .acts = entry.acts};
  SortedChunks<WaitingAsk, DemandSummary, AskOrder> pending(BatchSizes().chunk);
  SortedChunks<WaitingAsk, DemandSummary, AskOrder> reserved(BatchSizes().chunk);
  GangOffer life{.rules = std::make_shared<const GangRules>(), .phase = GangOffer::Phase::Started};
  for (const AskPtr& ask : entry.asks) {
    if (has_started) {
      offer.resources.allocated += ask->charge();
      continue;
    }
    WaitingAsk waiting{ask};
    if (const auto known = entry.reservations.find(ask->id); known != entry.reservations.end()) {
      waiting.reservation = known->second;
      reserved.insert(waiting);
    }
    offer.resources.pending += ask->size();
    offer.resources.awaiting += held_for(waiting);
    pending.insert(waiting);
    life.members.push_back(waiting);
    life.total += ask->size();
    offer.summary.add(waiting);
    offer.priorities.add(entry.job.priority, 1);
    offer.gang.waiting += ask->placeholder ? 1 : 0;
  }
  offer.asks[Step::Ordinary] = pending.snapshot();
  offer.asks[Step::Reserved] = reserved.snapshot();
  offer.gang.declared = offer.gang.asked_in_full = entry.job.members > 0;
  offer.gang.has_topology = !entry.job.topology.empty();
  if (entry.degraded) offer.gang.life = std::make_shared<const GangOffer>(std::move(life));
  if (entry.held) {
    offer.hold = std::make_shared<const Reason>(Reason{Reason::Code::Held});
    offer.resources.on_hold = offer.resources.pending;
  }
  if (entry.eviction) offer.resources.leaving = offer.resources.allocated;
  if (entry.eviction && entry.eviction->due > now)
    offer.noticed.push_back({entry.asks.front(), model.nodes[entry.nodes.front()].node, entry.eviction});
  return offer;
}

void LiveModel::offer(const Entry& entry, bool has_ended) {
  auto offer = std::make_shared<const ApplicationOffer>(offer_of(entry));
  ApplicationEntry& application = model.applications.at(entry.id);
  branches_[application.queue].reports.push_back({.offer = offer, .ended = has_ended});
  note_change(application.queue);
  memory.note_application(*application.offer, *offer);
  model.applications.take(application, std::move(offer));
}

void LiveModel::note_change(QueueId queue) {
  const QueueEntry& entry = model.queues.at(queue);
  if (!entry.is_root() && branches_[entry.parent].changed_children.insert(queue).second) note_change(entry.parent);
}

QueueReport LiveModel::report_of(QueueId id, Duration parent_half_life) {
  Branch& branch = branches_[id];
  const QueueSettingsPtr& settings = model.queues.at(id).settings;
  QueueWork work{.id = id,
                 .now = now,
                 .settings = settings,
                 .capacity = std::make_shared<const Resources>(model.nodes.capacity()),
                 .parent_half_life = parent_half_life,
                 .applications = std::exchange(branch.joining, {})};
  branch.queue.begin(work);
  for (ApplicationReport& report : std::exchange(branch.reports, {})) branch.queue.take(std::move(report));
  for (const QueueId child : std::exchange(branch.changed_children, {}))
    branch.queue.take(report_of(child, settings->policy.half_life));
  return branch.queue.finish();
}

void LiveModel::offer_queues() {
  const QueueId root = model.queues.root().id;
  if (branches_[root].changed_children.empty()) return;
  for (const QueueOfferPtr& offer : report_of(root, {}).offers) model.queues.take(offer);
}

void LiveModel::settle() {
  for (bool goes_on = true; goes_on;) {
    offer_queues();
    Plan made = plan(model, memory, now, options);
    commit(made);
    for (const NodeSlot node : made.wants_allocation_lists ? model.allocations.stale() : std::vector<NodeSlot>())
      model.allocations.take(nodes_[node].occupants());
    goes_on = made.decided() || made.wants_allocation_lists;
  }
}

void LiveModel::commit(Plan& plan) {
  for (NodeDecision& change : plan.node_changes) tell(change.node, std::move(change.event));
  for (const Decision& decision : plan.decisions)
    take(jobs_.at(model.applications.at(decision.application).spec->name), decision.event);
}

void LiveModel::take(Entry& entry, const ApplicationEvent& event) {
  if (std::holds_alternative<to_application::Overrun>(event)) {
    end(std::string(entry.job.name));
    return;
  }
  entry.backfilled |= std::holds_alternative<to_application::Backfill>(event);
  if (const auto* reservation = std::get_if<to_application::Reserve>(&event)) reserve(entry, *reservation);
  if (const auto* victim = std::get_if<to_application::Evict>(&event))
    evict(entry, victim->eviction ? victim->eviction : eviction_for(*victim, model, now));
  if (std::holds_alternative<to_application::CallOff>(event)) evict(entry, nullptr);
  const auto* grant = std::get_if<to_application::Grant>(&event);
  if (grant == nullptr) return;
  entry.reservations.erase(grant->ask->id);
  entry.asks.at(entry.nodes.size()) = grant->ask;
  entry.nodes.push_back(grant->node->slot);
  if (entry.nodes.size() < entry.asks.size()) return;
  start(entry);
  offer(entry);
}

void LiveModel::reserve(Entry& entry, const to_application::Reserve& reserve) {
  if (const auto before = entry.reservations.extract(reserve.ask->id); before && before.mapped().node != reserve.node)
    tell(before.mapped().node->slot, to_node::Unreserve{reserve.ask->id});
  if (reserve.node) {
    entry.reservations[reserve.ask->id] = {reserve.node, now, reserve.evicts};
    tell(reserve.node->slot, to_node::Reserve{{reserve.ask, reserve.evicts}});
  }
  offer(entry);
}

// With no eviction, it calls the notice off.
void LiveModel::evict(Entry& entry, EvictionPtr eviction) {
  using enum Allocation::Stage;
  const Allocation::Stage if_evicted = eviction && eviction->due > now ? Noticed : Evicting;
  tell(entry.nodes.front(),
       to_node::Occupy{{.ask = entry.asks.front(), .stage = eviction ? if_evicted : Running, .eviction = eviction}});
  entry.eviction = std::move(eviction);
  offer(entry);
}

std::vector<std::string> LiveModel::running() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : jobs_) {
    if (!entry.nodes.empty()) names.push_back(name);
  }
  return names;
}

std::pair<Plan, FirstGang> LiveModel::plan_afresh(PlannerMemory& other) const {
  ClusterModel copy = model;
  for (const NodeSlot node : copy.allocations.stale()) copy.allocations.take(nodes_[node].occupants());
  Plan made = plan(copy, other, now, options);
  return {std::move(made), copy.first_gang};
}

}  // namespace troupe
