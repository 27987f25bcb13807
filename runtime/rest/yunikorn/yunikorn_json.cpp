#include "runtime/rest/yunikorn/yunikorn_json.hpp"

#include <absl/time/time.h>

#include "runtime/base/labels.hpp"
#include "runtime/rest/listing.hpp"
#include "runtime/rest/node_status.hpp"
#include "runtime/rest/yunikorn/allocation_log.hpp"

namespace troupe {
namespace {

std::string_view tag_value(const Tags& tags, std::string_view key) {
  const auto found = std::find_if(tags.begin(), tags.end(), [&](const auto& tag) { return tag.first == key; });
  return found == tags.end() ? std::string_view() : found->second;
}

// An array that is left out if no item passes.
template <class List, class Passes, class Write>
void put_those(JsonWriter& json, std::string_view name, const List& list, const Passes& passes, const Write& write) {
  if (std::none_of(list.begin(), list.end(), passes)) return;
  json.key(name).array(list, [&](const auto& each) {
    if (passes(each)) write(each);
  });
}

// What asks, allocations and foreign allocations have in common.
void put_pod(JsonWriter& json, const Ask& ask) {
  json.field("allocationKey", ask.key);
  json.field("priority", std::to_string(ask.priority));
  json.put("resource", ask.size());
  json.put("allocationTags", all_tags_of(ask));
  if (ask.foreign) return;
  json.put("applicationId", ask.application);
  json.put("taskGroupName", ask.task_group);
  json.put("placeholder", ask.placeholder);
  json.put("originator", ask.originator);
}

void put_ask(JsonWriter& json, const WaitingAsk& waiting, Reason::Code code) {
  put_pod(json, *waiting.ask);
  json.put("requestTime", waiting.ask->created);
  json.put("requiredNodeId", waiting.ask->required_node);
  json.put("triggeredPreemption", waiting.caused_preemption);
  json.put("triggeredScaleUp", waiting.caused_scale_up);
  using enum Reason::Code;
  json.put("schedulingAttempted", code == QueueMax || code == NeverFits || code == NoRoom || code == Constraints ||
                                      waiting.caused_scale_up || waiting.caused_preemption);
}

void put_asks(JsonWriter& json, const ApplicationView& application) {
  std::size_t place = 0;
  const Reason* worded = nullptr;  // consecutive asks mostly share their reason, so it is worded once
  std::string message;
  json.put_objects("requests", application.asks, [&](const WaitingAsk& waiting) {
    const Reason* reason = application.reasons.at(place++).get();
    if (std::exchange(worded, reason) != reason) message = allocation_log_message(*reason);
    put_ask(json, waiting, reason->code);
    json.put_objects("allocationLog", std::array{reason}, [&](const Reason* /*only*/) {
      json.field("message", message);
      json.field("lastOccurrence", application.explained);
      json.field("count", 1);
    });
  });
  std::vector<std::string_view> reserved;
  for (const WaitingAsk& waiting : application.asks) {
    if (waiting.reservation.node) reserved.push_back(waiting.ask->key);
  }
  json.put("hasReserved", !reserved.empty());
  json.put("reservations", reserved);
}

void put_allocation(JsonWriter& json, const Allocation& allocation, const NodeIdentity& node) {
  const Ask& ask = *allocation.ask;
  put_pod(json, ask);
  json.put("nodeId", node.name);
  json.put("allocationTime", allocation.allocated);
  if (ask.foreign) {
    json.put("preemptable", tag_value(ask.tags, "foreign") != "static");
    return;
  }
  json.put("requestTime", allocation.requested);
  json.put("allocationDelay", (allocation.allocated - allocation.requested).count());
  json.put("placeholderUsed", allocation.replaced_placeholder);
  json.put("preempted", allocation.stage == Allocation::Stage::Evicting);
}

void put_vacancy(JsonWriter& json, const Allocation& vacancy) {
  json.field("applicationId", vacancy.ask->application);
  json.field("resource", vacancy.ask->size());
  json.field("since", vacancy.allocated);
}

void put_times(JsonWriter& json, const ApplicationView& application) {
  const auto& log = application.state_log;
  json.put("submissionTime", application.since);
  json.put_objects("stateLog", log, [&](const auto& entry) {
    json.field("time", entry.first);
    json.field("applicationState", name_of(entry.second));
  });
  const auto start =
      std::find_if(log.begin(), log.end(), [](const auto& entry) { return entry.second == ApplicationState::Running; });
  if (start != log.end()) {
    json.field("startTime", std::chrono::floor<std::chrono::milliseconds>(start->first).time_since_epoch().count());
  }
  if (!is_live(application.state)) json.field("finishedTime", log.back().first);
  if (application.backoff_until == Time()) return;
  json.field("backoffDeadline",
             absl::FormatTime("%Y-%m-%d%ET%H:%M:%E*SZ", absl::FromUnixNanos(unix_nanos(application.backoff_until)),
                              absl::UTCTimeZone()));
}

void put_resource_history(JsonWriter& json, const ResourceHistory& history) {
  for (const auto& [name, kind] : {std::pair{"resourceUsage", HeldAs::Used},
                                   {"preemptedResource", HeldAs::Preempted},
                                   {"placeholderResource", HeldAs::Placeholder}}) {
    std::vector<std::pair<std::string_view, Resources>> by_type;
    for (const auto& [key, held] : history) {
      if (key.first == kind) by_type.emplace_back(key.second, held);
    }
    json.put(name, by_type);
  }
}

void put_traits(JsonWriter& json, const NodeTraits& traits) {
  Tags labels = traits.labels;
  std::erase_if(labels, [](const auto& label) { return label.first == whole_cluster_label; });
  json.put("labels", labels);
  json.put_objects("taints", traits.taints, [&](const Taint& taint) {
    json.field("key", taint.key);
    json.field("value", taint.value);
    json.field("effect", taint.effect);
  });
}

}  // namespace

void write_node(JsonWriter& json, const NodeView& node, bool in_detail) {
  const NodeRoom& room = node.room;
  const Tags& attributes = node.node->attributes;
  json.object([&] {
    json.field("nodeID", node.node->name);
    json.put("hostName", tag_value(attributes, "si/hostname"));
    json.put("rackName", tag_value(attributes, "si/rackname"));
    json.field("attributes", attributes);
    json.put("capacity", room.capacity);
    json.put("allocated", node.allocated);
    json.put("occupied", node.occupied);
    json.put("available", room.free);
    json.put("utilized", percentages(node.allocated, room.capacity));
    for (const bool foreign : {false, true}) {
      put_those(
          json, foreign ? "foreignAllocations" : "allocations", node.allocations,
          [&](const Allocation& each) { return each.ask->foreign == foreign && !each.ask->vacancy; },
          [&](const Allocation& each) { json.object([&] { put_allocation(json, each, *node.node); }); });
    }
    put_those(
        json, "vacancies", node.allocations, [](const Allocation& each) { return each.ask->vacancy; },
        [&](const Allocation& each) { json.object([&] { put_vacancy(json, each); }); });
    const NodeStatus status = node_status(room);
    json.field("schedulable", status.schedulable());
    json.field("isReserved", !room.reservations.empty());
    if (!room.reservations.empty()) {
      json.key("reservations").array(room.reservations, [&](const Reservation& reservation) {
        json.value(reservation.ask->key);
      });
    }
    if (!in_detail) return;
    put_node_status(json, status);
    if (!room.reservations.empty()) {
      json.key("reservedFor").array(room.reservations, [&](const Reservation& reservation) {
        json.value(display_name_of(*reservation.ask));
      });
    }
    if (room.traits) put_traits(json, *room.traits);
  });
}

void write_application(JsonWriter& json, const ApplicationView& application, const std::string& partition) {
  json.object([&] {
    json.field("applicationID", application.spec->name);
    json.field("partition", partition);
    json.field("queueName", application.queue);
    json.field("applicationState", name_of(application.state));
    json.put("user", application.spec->user.name);
    json.put("groups", application.spec->user.groups);
    json.put("rejectedMessage", application.refusal);
    json.put("usedResource", application.real);
    json.put("maxUsedResource", application.peak);
    json.put("pendingResource", application.pending);
    json.put("maxRequestPriority", application.priority);
    put_times(json, application);
    put_asks(json, application);
    put_those(
        json, "allocations", application.allocations,
        [](const AllocationView& each) { return !each.allocation.ask->vacancy; },
        [&](const AllocationView& each) { json.object([&] { put_allocation(json, each.allocation, *each.node); }); });
    json.put_objects("placeholderData", application.placeholders, [&](const auto& group) {
      json.field("taskGroupName", group.first);
      json.field("count", group.second.sent);
      json.field("minResource", *group.second.size);
      json.put("replaced", group.second.replaced);
      json.put("timedout", group.second.unreplaced);
    });
    json.key("resourceHistory").object([&] { put_resource_history(json, application.resource_history); });
  });
}

}  // namespace troupe
