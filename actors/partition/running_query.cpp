#include "actors/partition/running_query.hpp"

#include "actors/planner/explain/preemption_diagnosis.hpp"
#include "actors/planner/explain/start/start_estimator.hpp"
#include "messages/devices/pool_view.hpp"

namespace troupe {
namespace {

Resources capacity_by_flavor(const ClusterModel& model) {
  Resources capacity;
  for (const auto& [node, room] : model.nodes.slots()) {
    if (node) capacity += charge_of(room.capacity, model.flavors.of(node->slot));
  }
  return capacity;
}

std::vector<NodeRef> selected_nodes(const Query::Selection& selection, const NodeIndex& nodes) {
  std::vector<NodeRef> selected;
  if (selection.names) {
    for (const std::string& name : *selection.names) {
      if (const NodeIndex::Entry* entry = nodes.find(name)) selected.push_back(entry->node);
    }
    return selected;
  }
  for (const NodeIndex::Entry& entry : nodes.slots()) {
    if (entry.node) selected.push_back(entry.node);
  }
  return selected;
}

}  // namespace

RunningQuery::RunningQuery(const Query& query, ClusterModel& model, const EndedApplications& ended, Time now,
                           bool reservations)
    : view_{.config = model.config,
            .started = model.started,
            .capacity = model.nodes.capacity(),
            .shared_capacity = model.nodes.shared_capacity()},
      wants_ask_reasons_(query.ask_reasons) {
  if (query.nodes.wanted) nodes_ = selected_nodes(query.nodes, model.nodes);
  if (query.device_pools.wanted) add_device_pools(query.device_pools, model);
  if (query.applications.wanted) select_applications(query.applications, model.applications);
  if (query.node_summaries) summarise_nodes(model.nodes);
  if (query.application_summaries) summarise_applications(query, model, now);
  if (!model.flavors.empty() && !query.audit && (query.totals || query.queues))
    view_.capacity = capacity_by_flavor(model);
  if (query.totals) add_totals(model, ended);
  add_reasons(query, model, now, reservations);
  if (query.audit) add_own_totals(model);
  if (query.queues) {
    for (const QueueEntry* queue : model.queues.all()) view_.queues.push_back(queue->offer);
  }
  if (query.queue_states) {
    for (const auto& [id, each] : model.applications.by_id()) ++view_.queue_states[{each.queue, each.offer->state}];
  }
  if (query.history) {
    for (const History* history : {&ended.finished, &ended.rejected}) {
      view_.history.insert(view_.history.end(), history->records().begin(), history->records().end());
    }
  }
  if (query.usage) {
    for (const ApplicationEntry* each : model.applications.all()) {
      if (!each->offer->holds_user_slot) continue;
      view_.usage.push_back({each->spec, model.queue_of(*each).settings, each->charges.group, each->offer});
    }
  }
}

void RunningQuery::add_device_pools(const Query::Selection& selection, const ClusterModel& model) {
  const DeviceIndex& index = model.constraints.devices();
  absl::flat_hash_set<std::string_view> seen;
  for (const NodeRef& node : selected_nodes(selection, model.nodes)) {
    const std::shared_ptr<const NodeDevices>& devices = model.nodes[node->slot].room.devices;
    if (!devices) continue;
    for (const NodePool& pool : devices->pools) {
      if (!seen.insert(pool.pool().key).second) continue;
      PoolView view{node, pool};
      index.visit_holds(model.constraints[node->slot], pool, {}, [&](const DeviceHold& hold) {
        std::vector<NodeRef>& nodes = view.holds.emplace_back(PoolView::Hold{hold}).nodes;
        if (const DeviceIndex::Claim* claim = index.find(hold.claim)) {
          for (const IndexedAllocation* user : claim->users) nodes.push_back(model.nodes[user->node].node);
        }
      });
      view_.device_pools.push_back(std::make_shared<const PoolView>(std::move(view)));
    }
  }
}

void RunningQuery::select_applications(const Query::Selection& selection, const ApplicationIndex& applications) {
  if (selection.names) {
    for (const std::string& name : *selection.names) {
      if (const ApplicationEntry* entry = applications.find(name)) applications_.push_back(entry->id);
    }
    return;
  }
  for (const ApplicationEntry* entry : applications.all()) applications_.push_back(entry->id);
}

void RunningQuery::summarise_nodes(const NodeIndex& nodes) {
  view_.node_summaries.reserve(nodes.size());
  for (const NodeIndex::Entry& entry : nodes.slots()) {
    if (entry.node) view_.node_summaries.push_back({entry.node, entry.room});
  }
}

void RunningQuery::summarise_applications(const Query& query, ClusterModel& model, Time now) {
  Explainer terse(model, now, 0);
  const auto is_wanted = [&](const SharedReason& each) { return each.reason->code == query.waiting_for; };
  const auto add = [&](const ApplicationEntry& application) {
    if (query.waiting_for) {
      const std::vector<SharedReason> reasons = terse.reasons_of(application);
      if (std::none_of(reasons.begin(), reasons.end(), is_wanted)) return;
    }
    view_.application_summaries.push_back({application.spec, model.queue_of(application).settings, application.offer,
                                           model.first_gang.id == application.id ? model.first_gang.since : never});
  };
  if (query.applications.names) {
    for (const std::string& name : *query.applications.names) {
      if (const ApplicationEntry* entry = model.applications.find(name)) add(*entry);
    }
  } else {
    view_.application_summaries.reserve(model.applications.by_id().size());
    for (const auto& [id, application] : model.applications.by_id()) add(application);
  }
}

void RunningQuery::add_reasons(const Query& query, ClusterModel& model, Time now, bool reservations) {
  Explainer explainer(model, now, counted_classes);
  for (const std::string& name : query.explain) {
    const ApplicationEntry* each = model.applications.find(name);
    if (each == nullptr) continue;
    view_.explanations.push_back(
        query.briefly ? Explanation{name, model.queue_of(*each).settings->path, explainer.reasons_of(*each)}
                      : explainer.explain(*each));
    if (!query.in_depth) continue;
    add_preemption(view_.explanations.back(), *each, model, now);
    add_start(view_.explanations.back(), *each, model, now, reservations);
  }
  if (!query.waiting) return;
  Explainer terse(model, now, 0);
  for (const auto& [id, application] : model.applications.by_id()) {
    std::map<Reason::Code, std::size_t> asks;
    for (const SharedReason& each : terse.reasons_of(application)) asks[each.reason->code] += each.asks;
    for (const auto& [code, count] : asks) {
      ++view_.waiting[code].applications;
      view_.waiting[code].asks += count;
    }
  }
}

void RunningQuery::take(ApplicationView view, ClusterModel& model) {
  const ApplicationEntry* entry = explainer_ && !view.asks.empty() ? model.applications.find(view.spec->name) : nullptr;
  if (entry != nullptr) {
    view.explained = explainer_->now();
    absl::flat_hash_map<AskId, ReasonPtr> reasons;
    explainer_->visit_asks(*entry,
                           [&](const WaitingAsk& each, const ReasonPtr& reason) { reasons[each.ask->id] = reason; });
    for (const WaitingAsk& each : view.asks) view.reasons.push_back(reasons.at(each.ask->id));
  }
  view_.applications.push_back(std::make_shared<const ApplicationView>(std::move(view)));
}

void RunningQuery::add_totals(const ClusterModel& model, const EndedApplications& ended) {
  view_.allocated = model.queues.root().offer->resources.allocated;
  view_.node_count = model.nodes.size();
  for (const auto& [id, application] : model.applications.by_id()) {
    view_.allocation_count += application.offer->allocations;
    ++view_.state_counts[application.offer->state];
  }
  for (const History* history : {&ended.finished, &ended.rejected}) {
    for (const ApplicationViewPtr& record : history->records()) ++view_.state_counts[record->state];
  }
}

void RunningQuery::add_own_totals(const ClusterModel& model) {
  slice_ = nodes_.size() + applications_.size();
  view_.indexed_rooms.reserve(model.nodes.slots().size());
  for (const NodeIndex::Entry& entry : model.nodes.slots()) view_.indexed_rooms.push_back(entry.room);
  const LimitUsages& limits = model.applications.limits();
  for (const auto& [key, id] : limits.ids()) {
    const auto& [queue, of_group, name] = key;
    view_.limit_usages.push_back({queue, of_group, name, limits.at(id).usage, limits.at(id).applications});
  }
}

ViewRequests RunningQuery::next_view_requests(ClusterModel& model, Time now) {
  if (wants_ask_reasons_) explainer_.emplace(model, now, counted_classes);
  ViewRequests view_requests;
  for (; !nodes_.empty() && view_requests.size() < slice_; nodes_.pop_back()) {
    if (model.nodes.has(nodes_.back())) view_requests.nodes.push_back(nodes_.back()->slot);
  }
  for (; !applications_.empty() && view_requests.size() < slice_; applications_.pop_back()) {
    if (model.applications.find(applications_.back()) != nullptr)
      view_requests.applications.push_back(applications_.back());
  }
  return view_requests;
}

PartitionView RunningQuery::finish() { return std::move(view_); }

}  // namespace troupe
