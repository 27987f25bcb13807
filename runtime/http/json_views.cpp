#include "runtime/http/json_views.hpp"

#include "runtime/why/wording.hpp"

namespace troupe {
namespace {

using Stage = Occupant::Stage;

Json to_json(const Tags& tags) {
  Json object = Json::object();
  for (const auto& [key, value] : tags) object[key] = value;
  return object;
}

// What asks, allocations and foreign allocations have in common.
Json pod_json(const Ask& ask) {
  Json object{{"allocationKey", ask.key}, {"priority", std::to_string(ask.priority)}};
  put(object, "resource", troupe::to_json(ask.size()));
  put(object, "allocationTags", to_json(ask.tags));
  if (ask.foreign) return object;
  put(object, "applicationId", ask.application);
  put(object, "taskGroupName", ask.task_group);
  put(object, "placeholder", ask.placeholder);
  put(object, "originator", ask.originator);
  return object;
}

Json ask_json(const WaitingAsk& waiting, const Reason* reason, Time now) {
  Json object = pod_json(*waiting.ask);
  put(object, "requestTime", unix_nanos(waiting.ask->created));
  put(object, "requiredNodeId", waiting.ask->required_node);
  put(object, "triggeredPreemption", waiting.caused_preemption);
  put(object, "triggeredScaleUp", waiting.caused_scale_up);
  if (reason == nullptr) return object;
  using enum Reason::Code;
  const Reason::Code code = reason->code;
  put(object, "schedulingAttempted",
      code == QueueMax || code == NeverFits || code == NoRoom || code == Constraints || waiting.caused_scale_up ||
          waiting.caused_preemption);
  object["allocationLog"].push_back(
      {{"message", sentence_of(*reason)}, {"lastOccurrence", unix_nanos(now)}, {"count", 1}});
  return object;
}

Json allocation_json(const Occupant& occupant, const NodeIdentity& node) {
  const Ask& ask = *occupant.ask;
  Json object = pod_json(ask);
  put(object, "nodeId", node.name);
  put(object, "allocationTime", unix_nanos(occupant.allocated));
  if (ask.foreign) {
    put(object, "preemptable", object["allocationTags"]["foreign"] != "static");
    return object;
  }
  put(object, "requestTime", unix_nanos(occupant.requested));
  put(object, "allocationDelay", (occupant.allocated - occupant.requested).count());
  put(object, "placeholderUsed", occupant.replaced_placeholder);
  put(object, "preempted", occupant.stage == Stage::Evicting);
  return object;
}

void put_times(Json& object, const ApplicationView& application) {
  put(object, "submissionTime", unix_nanos(application.since));
  for (const auto& [time, state] : application.state_log) {
    object["stateLog"].push_back({{"time", unix_nanos(time)}, {"applicationState", name_of(state)}});
    if (state == ApplicationState::Running && !object.contains("startTime")) {
      object["startTime"] = std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
    }
    if (!is_live(state)) object["finishedTime"] = unix_nanos(time);
  }
}

Json placeholder_json(const std::string& group, const PlaceholderCounts& counts) {
  Json object{{"taskGroupName", group}, {"count", counts.sent}, {"minResource", troupe::to_json(*counts.size)}};
  put(object, "replaced", counts.replaced);
  put(object, "timedout", counts.timed_out);
  return object;
}

}  // namespace

void put(Json& object, const char* field, Json value) {
  const bool nothing =
      value.is_string() ? value.get_ref<const std::string&>().empty()
                        : value.empty() || value == 0 || value == false;  // NOLINT(readability-simplify-boolean-expr)
  if (!nothing) object[field] = std::move(value);
}

Json to_json(const Resources& resources) {
  Json object = Json::object();
  for (const auto& entry : resources) object[name_of(entry.type())] = saturated(entry.amount());
  return object;
}

Json percentages(const Resources& used, const Resources& total) {
  Json object = Json::object();
  for (const auto& entry : used) {
    if (const auto whole = total.find(entry.type())) {
      object[name_of(entry.type())] = *whole == 0 ? 100 : saturated(entry.amount() * 100 / *whole);
    }
  }
  return object;
}

Json cluster_json(const PartitionView& partition, const Registration& registration, Time process_started) {
  Json build = registration.build_info;
  build["rmId"] = registration.rm_id;
  return {{"partition", partition.config->name},
          {"clusterName", "kubernetes"},
          {"startTime", unix_nanos(process_started)},
          {"rmBuildInformation", Json::array({build})}};
}

Json partition_json(const PartitionView& partition, const Registration& registration) {
  const PartitionConfig& config = *partition.config;
  Json capacity = Json::object();
  put(capacity, "capacity", to_json(partition.capacity));
  put(capacity, "usedCapacity", to_json(partition.allocated));
  put(capacity, "utilization", percentages(partition.allocated, partition.capacity));
  Json order{{"type", config.node_order.binpacking ? "binpacking" : "fair"}};
  for (const auto& [type, weight] : config.node_order.weights) order["resourceWeights"][name_of(type)] = weight;
  Json applications;
  std::size_t total = 0;
  for (const auto& [state, count] : partition.state_counts) {
    applications[std::string(name_of(state))] = count;
    total += count;
  }
  applications["total"] = total;
  Json object{{"clusterId", registration.rm_id},
              {"name", config.name},
              {"state", "Active"},
              {"lastStateTransitionTime", unix_nanos(partition.started)},
              {"preemptionEnabled", config.queue_preemption},
              {"quotaPreemptionEnabled", config.quota_preemption},
              {"capacity", capacity},
              {"nodeSortingPolicy", order},
              {"applications", applications}};
  put(object, "totalNodes", partition.node_count);
  put(object, "totalContainers", partition.allocation_count);
  return object;
}

Json node_json(const NodeView& node) {
  const NodeRoom& room = node.room;
  const Json attributes = to_json(node.node->attributes);
  Json object{{"nodeID", node.node->name},
              {"attributes", attributes},
              {"schedulable", !room.drained && !(room.traits && room.traits->cordoned)},
              {"isReserved", !room.reservations.empty()}};
  put(object, "hostName", attributes.value("si/hostname", ""));
  put(object, "rackName", attributes.value("si/rackname", ""));
  put(object, "capacity", to_json(room.capacity));
  put(object, "allocated", to_json(node.allocated));
  put(object, "occupied", to_json(node.occupied));
  put(object, "available", to_json(room.free));
  put(object, "utilized", percentages(node.allocated, room.capacity));
  for (const Occupant& occupant : node.occupants) {
    object[occupant.ask->foreign ? "foreignAllocations" : "allocations"].push_back(
        allocation_json(occupant, *node.node));
  }
  for (const Hold& hold : room.reservations) object["reservations"].push_back(hold.ask->key);
  return object;
}

Json application_json(const ApplicationView& application, const std::string& partition) {
  Json object{{"applicationID", application.spec->name},
              {"partition", partition},
              {"queueName", application.queue},
              {"applicationState", name_of(application.state)},
              {"resourceHistory", Json::object()}};
  put(object, "user", application.spec->user.name);
  put(object, "groups", application.spec->user.groups);
  put(object, "rejectedMessage", application.refusal);
  put(object, "usedResource", to_json(application.real));
  put(object, "maxUsedResource", to_json(application.peak));
  put(object, "pendingResource", to_json(application.pending));
  put(object, "maxRequestPriority", application.priority);
  put_times(object, application);
  for (std::size_t place = 0; place < application.asks.size(); ++place) {
    const WaitingAsk& waiting = application.asks[place];
    const Reason* reason = application.reasons.empty() ? nullptr : application.reasons[place].get();
    object["requests"].push_back(ask_json(waiting, reason, application.explained));
    if (waiting.reservation.node) object["reservations"].push_back(waiting.ask->key);
  }
  put(object, "hasReserved", object.contains("reservations"));
  for (const auto& [occupant, node] : application.allocations)
    object["allocations"].push_back(allocation_json(occupant, *node));
  for (const auto& [group, counts] : application.placeholders)
    object["placeholderData"].push_back(placeholder_json(group, counts));
  return object;
}

}  // namespace troupe
