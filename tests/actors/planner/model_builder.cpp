#include "tests/actors/planner/model_builder.hpp"

#include "actors/node/node.hpp"
#include "messages/support/overloaded.hpp"
#include "runtime/config/load.hpp"
#include "tests/support/asks.hpp"

namespace troupe {
namespace {

template <class Item>
void append(ChunkList<Item, DemandSummary>& list, Item item) {
  auto chunk = std::make_shared<Chunk<Item, DemandSummary>>();
  chunk->summary.add(item);
  chunk->items.push_back(std::move(item));
  list.push_back(std::move(chunk));
}

}  // namespace

ModelBuilder::ModelBuilder(const std::string& leaves, const std::string& flavors) {
  const auto configuration =
      load_config("partitions: [{name: default, flavors: " + flavors + ", queues: " + leaves + "}]").configuration;
  REQUIRE(configuration != nullptr);
  model_.config = {configuration, &configuration->partitions.front()};
  model_.nodes.set_order(model_.config->node_order);
  model_.queues.configure(model_.config, Time());
  model_.flavors.configure(model_.config->flavors);
}

void ModelBuilder::add_node(const std::string& name, std::string_view capacity, const Tags& labels) {
  nodes_[name] = {.node = model_.add_node(name, {}),
                  .room = {.capacity = amounts(capacity),
                           .free = amounts(capacity),
                           .traits = std::make_shared<const NodeTraits>(NodeTraits{labels})}};
  model_.match_flavors(*nodes_[name].node, nodes_[name].room.traits);
}

void ModelBuilder::add_ask(const std::string& name, const std::string& leaf, std::string_view size,
                           const std::string& node, TraitsPtr traits) {
  const QueueId queue = model_.queues.find("root." + leaf)->id;
  model_.queues.add_application(queue);
  ApplicationEntry& application = model_.applications.add(
      std::make_shared<const ApplicationSpec>(ApplicationSpec{.name = name, .user = {"ann"}}), model_.queues, queue);
  const auto ask = std::make_shared<const Ask>(Ask{.key = name,
                                                   .application = name,
                                                   .shape = shape_of(size),
                                                   .traits = std::move(traits),
                                                   .may_be_preempted = true,
                                                   .may_preempt = true,
                                                   .created = Time(),
                                                   .id = ask_ids_.next(),
                                                   .owner = application.id,
                                                   .queue = queue});
  auto offer = std::make_shared<ApplicationOffer>(ApplicationOffer{.id = application.id});
  if (node.empty()) {
    offer->resources.pending = ask->size();
    offer->priorities.add(0, 1);
    offer->summary.add(WaitingAsk{ask});
    append(offer->asks[Step::Ordinary], WaitingAsk{ask});
  } else {
    offer->resources.allocated = ask->size();
    nodes_.at(node).room.free -= ask->size();
    nodes_.at(node).allocations.push_back({ask});
  }
  model_.applications.take(application, std::move(offer));
}

ClusterModel& ModelBuilder::finish() {
  report_nodes();
  offer_queues();
  return model_;
}

void ModelBuilder::report_nodes() {
  for (const auto& [name, view] : nodes_) {
    NodeReport report{view.node->slot, view.room};
    for (const Allocation& each : view.allocations) report.traits_changes.push_back({each.ask->id, each.ask->traits});
    model_.update_node(report);
    Node node(view.node);
    for (const Allocation& each : view.allocations) node.apply({.events = {to_node::Occupy{each}}});
    model_.allocations.take(node.occupants());
  }
}

void ModelBuilder::offer_queues() {
  const QueueEntry& root = model_.queues.root();
  QueueOffer top{root.id, root.settings};
  for (const auto& [name, id] : root.children) {
    const QueueSettingsPtr& settings = model_.queues.at(id).settings;
    auto leaf = std::make_shared<QueueOffer>(QueueOffer{id, settings, settings->quota});
    for (const ApplicationEntry* each : model_.applications.all()) {
      if (each->queue != id) continue;
      leaf->resources.exchange({}, each->offer->resources);
      if (each->offer->priorities.empty()) continue;
      leaf->priorities.add(0, 1);
      leaf->has_asks[Step::Ordinary] = true;
      append(leaf->applications[Step::Ordinary], RankedApplication{{.id = each->id}, each->offer});
    }
    leaf->headroom = leaf->quota.max;
    leaf->headroom.use_up(leaf->resources.allocated);
    top.resources.exchange({}, leaf->resources);
    if (leaf->has_asks[Step::Ordinary]) {
      top.has_asks[Step::Ordinary] = true;
      top.priorities.add(leaf->priority(), 1);
    }
    model_.queues.take(leaf);
  }
  model_.queues.take(std::make_shared<const QueueOffer>(std::move(top)));
}

std::vector<std::string> lines_of(const Plan& plan) {
  const Overloaded line{
      [](const to_application::Grant& grant) { return "grant " + grant.ask->key + ' ' + grant.node->name; },
      [](const to_application::Reserve& reserve) { return "reserve " + reserve.ask->key + ' ' + reserve.node->name; },
      [](const to_application::Evict& evict) { return "evict " + evict.ask->key; },
      [](const auto& /*other*/) { return std::string("other"); },
  };
  std::vector<std::string> lines;
  lines.reserve(plan.decisions.size());
  for (const Decision& decision : plan.decisions) lines.push_back(std::visit(line, decision.event));
  return lines;
}

}  // namespace troupe
