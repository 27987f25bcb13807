#include "runtime/what_if/reload.hpp"

#include <algorithm>
#include <map>

namespace troupe::what_if {
namespace {

using Queues = std::map<std::string, const QueueOffer*, std::less<>>;

AdmissionPtr admission_to(const std::string& path, std::string group, const Queues& queues) {
  Admission admission{.queue = path, .group = std::move(group)};
  for (std::size_t end = path.find('.'); end != std::string::npos;) {
    end = path.find('.', end + 1);
    const auto found = queues.find(path.substr(0, end));
    // The queue is newer than the list of queues, so the placement rules still give it.
    if (found == queues.end()) return nullptr;
    const QueueOffer& queue = *found->second;
    admission.levels.push_back({queue.quota, queue.settings->properties, queue.settings->dynamic()});
  }
  return std::make_shared<const Admission>(std::move(admission));
}

PutAllocation put_of(const AllocationView& view) {
  const Allocation& allocation = view.allocation;
  PutAllocation put{as_sent(*allocation.ask), view.node->name};
  put.ask->started = std::min(put.ask->started, allocation.allocated);
  if (allocation.eviction) {
    Eviction eviction = *allocation.eviction;
    eviction.begun = allocation.stage != Allocation::Stage::Noticed;
    put.eviction = std::make_shared<const Eviction>(std::move(eviction));
  }
  return put;
}

void add_application(const ApplicationView& view, AdmissionPtr admission, std::vector<Input>& inputs) {
  ApplicationSpec spec = *view.spec;
  spec.stores_admission = true;
  spec.admission = std::move(admission);
  spec.since = view.since;
  spec.forced = true;
  for (const AllocationView& each : view.allocations) {
    spec.started = std::min(spec.started, each.allocation.allocated);
    if (each.allocation.ask->placeholder && !spec.created) spec.created = each.allocation.allocated;
  }
  inputs.emplace_back(AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))});
  for (const AllocationView& each : view.allocations) {
    if (!each.allocation.ask->vacancy) inputs.emplace_back(put_of(each));
  }
}

}  // namespace

Query state_query(const std::string& partition) {
  return {.partition = partition, .nodes = {true}, .applications = {true}, .queues = true, .usage = true};
}

std::shared_ptr<Ask> as_sent(const Ask& ask) {
  auto sent = std::make_shared<Ask>(ask);
  sent->flavored = nullptr;
  return sent;
}

std::vector<AskPtr> foreign_on(const NodeView& node) {
  std::vector<AskPtr> foreign;
  for (const Allocation& each : node.allocations) {
    if (each.ask->foreign) foreign.push_back(each.ask);
  }
  return foreign;
}

std::vector<Input> inputs_to_load(const PartitionView& state) {
  std::vector<Input> inputs;
  std::vector<NodeViewPtr> nodes = state.nodes;
  std::ranges::sort(nodes, {}, [](const NodeViewPtr& each) { return each->node->slot; });
  for (const NodeViewPtr& each : nodes) {
    const NodeRoom& room = each->room;
    inputs.emplace_back(AddNode{each->node->name, each->node->attributes,
                                std::make_shared<const Resources>(room.capacity), room.drained, room.traits});
    for (const AskPtr& ask : foreign_on(*each)) inputs.emplace_back(PutAllocation{as_sent(*ask), each->node->name});
  }
  Queues queues;
  for (const QueueOfferPtr& queue : state.queues) queues[queue->settings->path] = queue.get();
  std::map<std::string, std::string> groups;  // by application
  for (const UsageView& each : state.usage) groups[each.spec->name] = each.group;

  std::vector<ApplicationViewPtr> applications = state.applications;
  std::ranges::sort(applications, {},
                    [](const ApplicationViewPtr& each) { return std::tie(each->since, each->spec->name); });
  std::vector<AskPtr> waiting;
  for (const ApplicationViewPtr& each : applications) {
    add_application(*each, admission_to(each->queue, groups[each->spec->name], queues), inputs);
    for (const WaitingAsk& ask : each->asks) waiting.push_back(ask.ask);
    for (const AllocationView& moving : each->in_flight) waiting.push_back(moving.allocation.ask);
  }
  std::ranges::sort(waiting, {}, &Ask::id);
  for (const AskPtr& ask : waiting) inputs.emplace_back(PutAllocation{as_sent(*ask)});
  return inputs;
}

}  // namespace troupe::what_if
