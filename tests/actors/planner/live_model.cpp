#include "tests/actors/planner/live_model.hpp"

#include "runtime/config/load.hpp"
#include "tests/support/asks.hpp"

namespace troupe {

LiveModel::LiveModel(const std::string& leaves) {
  const auto configuration = load_config("partitions: [{name: default, queues: " + leaves + "}]").configuration;
  REQUIRE(configuration != nullptr);
  model.config = {configuration, &configuration->partitions.front()};
  model.nodes.set_order(model.config->node_order);
  model.queues.configure(model.config, Time());
  for (const auto& [name, id] : model.queues.root().children)
    leaves_[id].line.set_order(model.queues.at(id).settings->policy, {});
}

void LiveModel::add_node(const std::string& name, std::string_view capacity, const Tags& labels) {
  const NodeRef node = model.add_node(name, {});
  nodes_.emplace_back(node);
  tell(node->slot, to_node::SetCapacity{shape_of(capacity)});
  tell(node->slot, to_node::SetTraits{std::make_shared<const NodeTraits>(NodeTraits{labels})});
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
  const ApplicationSpec spec{.name = job.name, .user = {"ann"}, .max_runtime = job.limit, .topology = job.topology};
  const ApplicationId id = model.applications.add(std::make_shared<const ApplicationSpec>(spec), model.queues, leaf).id;
  Entry& entry = jobs_[job.name] = {job, id, now};
  const Shape shape = shape_of(job.size);
  for (int member = 0; member < std::max(job.members, 1); ++member) {
    entry.asks.push_back(std::make_shared<const Ask>(Ask{.application = job.name,
                                                         .shape = shape,
                                                         .traits = job.traits,
                                                         .placeholder = job.members > 0,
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

void LiveModel::start(Entry& entry) const {
  if (entry.job.limit > Duration()) entry.ends = now + entry.job.limit;
}

void LiveModel::end(const std::string& name) {
  Entry entry = std::move(jobs_.extract(name).mapped());
  for (std::size_t index = 0; index < entry.nodes.size(); ++index)
    tell(entry.nodes[index], to_node::Vacate{entry.asks[index]->id});
  entry.asks.clear();
  entry.nodes.clear();
  offer(entry);
  ApplicationEntry& application = model.applications.at(entry.id);
  leaves_.at(application.queue).line.forget(entry.id);
  model.applications.erase(application);
}

void LiveModel::offer(const Entry& entry) {
  auto offer = std::make_shared<ApplicationOffer>(
      ApplicationOffer{.id = entry.id,
                       .since = entry.since,
                       .runtime_limit = RuntimeRules().limit_for(entry.job.limit, false),
                       .ends = entry.ends,
                       .backfilled = entry.backfilled});
  offer->allocations = entry.nodes.size();
  SortedChunks<WaitingAsk, DemandSummary, AskOrder> waiting(BatchSizes().chunk);
  GangOffer life{.rules = std::make_shared<const GangRules>(), .phase = GangOffer::Phase::Started};
  for (const AskPtr& ask : entry.asks) {
    (entry.nodes.empty() ? offer->resources.pending : offer->resources.allocated) += ask->size();
    if (!entry.nodes.empty()) continue;
    waiting.insert({ask});
    life.members.push_back({ask});
    life.total += ask->size();
    offer->summary.add(WaitingAsk{ask});
    offer->priorities.add(0, 1);
    offer->gang.waiting += ask->placeholder ? 1 : 0;
  }
  offer->asks[Step::Ordinary] = waiting.snapshot();
  offer->gang.declared = offer->gang.asked_in_full = entry.job.members > 0;
  offer->gang.has_topology = !entry.job.topology.empty();
  if (entry.degraded) offer->gang.life = std::make_shared<const GangOffer>(std::move(life));

  ApplicationEntry& application = model.applications.at(entry.id);
  Leaf& leaf = leaves_.at(application.queue);
  leaf.resources.exchange(application.offer->resources, offer->resources);
  leaf.line.add(offer->id, nullptr);
  leaf.line.update(offer, 0);
  leaf.changed = true;
  memory.note_application(*application.offer, *offer);
  model.applications.take(application, std::move(offer));
}

void LiveModel::offer_queues() {
  if (std::ranges::none_of(leaves_, [](const auto& each) { return each.second.changed; })) return;
  const QueueEntry& root = model.queues.root();
  QueueOffer top{root.id, root.settings};
  for (auto& [id, leaf] : leaves_) {
    const QueueEntry& queue = model.queues.at(id);
    if (std::exchange(leaf.changed, false)) {
      QueueOffer offer{id, queue.settings, queue.settings->quota, leaf.resources, queue.settings->quota.max};
      offer.headroom.use_up(leaf.resources.allocated);
      leaf.line.fill(offer);
      model.queues.take(std::make_shared<const QueueOffer>(std::move(offer)));
    }
    top.resources.exchange({}, leaf.resources);
    if (!queue.offer->has_asks[Step::Ordinary]) continue;
    for (const Step step : all_steps) top.has_asks[step] |= queue.offer->has_asks[step];
    top.priorities.add(queue.offer->priority(), 1);
    top.children.push_back(queue.offer);
  }
  model.queues.take(std::make_shared<const QueueOffer>(std::move(top)));
}

void LiveModel::settle() {
  for (bool goes_on = true; goes_on;) {
    offer_queues();
    Plan made = plan(model, memory, now, {.reservations = false});
    commit(made);
    for (const NodeSlot node : made.wants_allocation_lists ? model.allocations.stale() : std::vector<NodeSlot>())
      model.allocations.take(nodes_[node].occupants());
    goes_on = made.decided() || made.wants_allocation_lists;
  }
}

void LiveModel::commit(Plan& plan) {
  for (NodeDecision& change : plan.node_changes) tell(change.node, std::move(change.event));
  for (const Decision& decision : plan.decisions) {
    Entry& entry = jobs_.at(model.applications.at(decision.application).spec->name);
    if (std::holds_alternative<to_application::Overrun>(decision.event)) {
      end(std::string(entry.job.name));
      continue;
    }
    entry.backfilled |= std::holds_alternative<to_application::Backfill>(decision.event);
    const auto* grant = std::get_if<to_application::Grant>(&decision.event);
    if (grant == nullptr) continue;
    entry.asks.at(entry.nodes.size()) = grant->ask;
    entry.nodes.push_back(grant->node->slot);
    if (entry.nodes.size() < entry.asks.size()) continue;
    start(entry);
    offer(entry);
  }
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
  Plan made = plan(copy, other, now, {.reservations = false});
  return {std::move(made), copy.first_gang};
}

}  // namespace troupe
