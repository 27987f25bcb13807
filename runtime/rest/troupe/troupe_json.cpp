#include "runtime/rest/troupe/troupe_json.hpp"

#include <map>
#include <set>

#include "runtime/rest/act_json.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/node_status.hpp"
#include "runtime/rest/troupe/device_routes.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

void put_short_reason(JsonWriter& json, const Reason& reason) {
  json.key("reason").object([&] {
    json.field("code", name_of(reason.code));
    json.field("message", sentence_of(reason));
  });
}

void put_gang(JsonWriter& json, const GangProgress& gang) {
  if (gang.placed + gang.waiting + gang.swapping == 0) return;
  json.key("gang").object([&] {
    json.field("placed", gang.placed);
    json.field("waiting", gang.waiting);
    json.field("swapping", gang.swapping);
    if (gang.deadline != never) json.field("deadline", gang.deadline);
  });
}

void put_task(JsonWriter& json, const Ask& ask, Time requested) {
  json.field("key", ask.key);
  json.put("pod", pod_name_of(ask));
  json.field("resource", ask.size());
  json.field("priority", ask.priority);
  json.field("placeholder", ask.placeholder);
  json.field("taskGroup", ask.task_group);
  json.field("tags", all_tags_of(ask));
  json.field("requestTime", requested);
}

std::string_view stage_name(Allocation::Stage stage) {
  using enum Allocation::Stage;
  if (stage == Replacing) return "replacing";
  if (stage == TimingOut) return "timing-out";
  return stage == Evicting ? "preempted" : "running";
}

void write_allocation_list(JsonWriter& json, const ApplicationView& application, const RouteCall& call,
                           const Page& page) {
  Listing<const AllocationView*> list;
  for (const AllocationView& each : application.allocations) {
    if (!each.allocation.ask->vacancy) list.rows.push_back(&each);
  }
  list.total =
      page.cut(list.rows, [](auto* left, auto* right) { return left->allocation.ask->id < right->allocation.ask->id; });
  const HeldDevices devices(call, list.rows);
  write_listing(json, list, [&](const AllocationView* each) {
    put_task(json, *each->allocation.ask, each->allocation.requested);
    json.field("nodeID", each->node->name);
    json.field("allocationTime", each->allocation.allocated);
    json.field("stage", stage_name(each->allocation.stage));
    devices.put(json, *each->allocation.ask);
  });
}

void write_vacancy_list(JsonWriter& json, const ApplicationView& application, const Page& page) {
  Listing<const Vacancy*> list;
  for (const Vacancy& each : application.vacancies) {
    if (each.holds_quota) list.rows.push_back(&each);
  }
  list.total = page.cut(list.rows, [](auto* left, auto* right) {
    return std::pair(left->until, left->ask->id) < std::pair(right->until, right->ask->id);
  });
  write_listing(json, list, [&](const Vacancy* each) {
    json.field("taskGroup", each->ask->task_group);
    json.field("resource", each->ask->size());
    if (each->node) json.field("nodeID", each->node->name);
    json.field("deadline", each->until);
  });
}

Resources held_by_vacancies(const ApplicationOffer& offer) {
  Resources held;
  if (!offer.gang.life) return held;
  for (const Vacancy& each : offer.gang.life->vacancies) {
    if (each.holds_quota) held += each.ask->size();
  }
  return held;
}

void write_ask_list(JsonWriter& json, const ApplicationView& application, const Page& page) {
  struct Row {
    const Ask* ask;
    const NodeIdentity* node;
    const Reason* reason;
  };
  const Reason swapping{Reason::Code::AwaitingRelease};
  Listing<Row> list;
  for (std::size_t place = 0; place < application.asks.size(); ++place) {
    const WaitingAsk& each = application.asks[place];
    list.rows.push_back({each.ask.get(), each.reservation.node.get(), application.reasons.at(place).get()});
  }
  for (const auto& [allocation, node] : application.in_flight)
    list.rows.push_back({allocation.ask.get(), node.get(), &swapping});
  list.total = page.cut(list.rows, [](const Row& left, const Row& right) { return left.ask->id < right.ask->id; });
  write_listing(json, list, [&](const Row& row) {
    put_task(json, *row.ask, row.ask->created);
    if (row.node != nullptr) json.field("reservedNode", row.node->name);
    put_short_reason(json, *row.reason);
  });
}

struct QueueRow {
  Resources max;
  Resources effective_max;
  std::size_t applications = 0;
  std::size_t running = 0;
  std::size_t waiting = 0;
  bool is_at_count = false;    // of running applications
  bool has_unstarted = false;  // applications that wait
};

std::map<std::string, QueueRow> queue_rows(const PartitionView& partition) {
  std::map<std::string, QueueRow> rows;
  for (const QueueOfferPtr& queue : partition.queues) {
    QueueRow& row = rows[queue->settings->path];
    const auto parent = rows.find(parent_of(queue->settings->path));
    row.effective_max = row.max = parent == rows.end() ? partition.capacity : queue->quota.max;
    if (parent != rows.end()) row.effective_max.limit_to(parent->second.effective_max);
    row.is_at_count = queue->quota.max_applications > 0 && queue->running >= queue->quota.max_applications;
  }
  for (const ApplicationSummary& each : partition.application_summaries) {
    const ApplicationRow application(each);
    QueueRow& row = rows.at(each.queue->path);
    ++row.applications;
    row.running += application.status == "running" || application.status == "degraded" ? 1 : 0;
    row.waiting += application.waiting_asks > 0 ? 1 : 0;
    row.has_unstarted |= application.waiting_asks > 0 && !each.offer->holds_queue_slot;
  }
  // In reverse order, each queue is visited before its parent.
  for (auto each = rows.rbegin(); each != rows.rend(); ++each) {
    const auto parent = rows.find(parent_of(each->first));
    if (parent == rows.end()) continue;
    parent->second.applications += each->second.applications;
    parent->second.running += each->second.running;
    parent->second.waiting += each->second.waiting;
    parent->second.has_unstarted |= each->second.has_unstarted;
  }
  return rows;
}

Resources borrowed_by(const QueueOffer& queue) {
  Resources borrowed;
  for (const auto& entry : queue.quota.guaranteed) {
    borrowed.set(entry.type(), queue.resources.allocated[entry.type()] - entry.amount());
  }
  return borrowed.positive();
}

// The use of the types that the queue's guarantee does not name.
Resources unguaranteed_of(const QueueOffer& queue) {
  Resources unguaranteed;
  for (const auto& entry : queue.resources.allocated) {
    if (!queue.quota.guaranteed.find(entry.type())) unguaranteed.set(entry.type(), entry.amount());
  }
  return unguaranteed;
}

Resources over_max_of(const QueueOffer& queue) {
  Resources excess;
  for (const auto& entry : queue.quota.max)
    excess.set(entry.type(), queue.resources.allocated[entry.type()] - entry.amount());
  return excess.positive();
}

}  // namespace

void put_status(JsonWriter& json, const ApplicationRow& row) {
  json.field("status", row.status);
  if (!row.members) return;
  json.key("members").object([&] {
    json.field("present", row.members->present);
    json.field("minimum", row.members->minimum);
  });
}

void put_summary(JsonWriter& json, const ApplicationRow& row, const Explanation* explanation) {
  static const ApplicationOffer nothing;
  const ApplicationOffer& offer = row.offer != nullptr ? *row.offer : nothing;
  json.field("applicationID", row.spec->name);
  json.field("queueName", row.queue);
  json.field("user", row.spec->user.name);
  json.field("state", name_of(row.state));
  put_status(json, row);
  json.field("submissionTime", row.submitted);
  json.field("used", offer.real);
  const Resources held = held_by_vacancies(offer);
  json.field("placeholders", offer.resources.allocated - offer.real - held);
  json.field("held", held);
  json.field("pending", offer.resources.pending);
  json.field("allocations", row.allocations);
  json.field("waitingAsks", row.waiting_asks);
  put_gang(json, offer.gang);
  put_acts(json, row.record != nullptr ? row.record->acts : offer.acts);
  if (row.record != nullptr) {
    json.field("finishedTime", row.finished);
    json.put("rejectedMessage", row.record->refusal);
  }
  if (explanation == nullptr || explanation->reasons.empty()) return;
  const auto fewer = [](const SharedReason& left, const SharedReason& right) { return left.asks < right.asks; };
  put_short_reason(json, *std::max_element(explanation->reasons.begin(), explanation->reasons.end(), fewer)->reason);
}

void put_detail(JsonWriter& json, const ApplicationView& application, const RouteCall& call, const Page& allocations,
                const Page& asks, const Page& vacancies) {
  json.field("groups", application.spec->user.groups);
  json.field("peak", application.peak);
  auto log = application.state_log;
  log.emplace(log.begin(), application.since, ApplicationState::New);
  json.key("stateLog").objects(log, [&](const auto& entry) {
    json.field("time", entry.first);
    json.field("state", name_of(entry.second));
  });
  json.key("taskGroups").objects(application.placeholders, [&](const auto& group) {
    json.field("name", group.first);
    json.field("size", *group.second.size);
    json.field("count", group.second.sent);
    json.field("replaced", group.second.replaced);
    json.field("members", group.second.members);
    json.field("timedOut", group.second.timed_out());
    json.field("lost", group.second.lost);
    json.field("preempted", group.second.preempted);
    json.field("deleted", group.second.deleted);
    json.field("unused", group.second.unused);
  });
  write_allocation_list(json.key("allocationList"), application, call, allocations);
  write_ask_list(json.key("askList"), application, asks);
  write_vacancy_list(json.key("vacancyList"), application, vacancies);
}

void put_node_row(JsonWriter& json, const NodeSummary& node) {
  json.field("nodeID", node.node->name);
  json.field("capacity", node.room.capacity);
  json.field("used", (node.room.capacity - node.room.free).positive());
  const NodeStatus status = node_status(node.room);
  put_node_status(json, status);
  json.field("schedulable", status.schedulable());
  json.field("reserved", !node.room.reservations.empty());
}

void write_queue_rows(JsonWriter& json, const PartitionView& partition, const FairShares& shares) {
  const auto rows = queue_rows(partition);
  std::set<std::string, std::less<>> held;
  std::set<std::string, std::less<>> draining;  // with those below them, whose own `queue.held` no longer counts
  json.objects(partition.queues, [&](const QueueOfferPtr& queue) {
    const QueueSettings& settings = *queue->settings;
    const QueueRow& row = rows.at(settings.path);
    json.field("queueName", settings.path);
    json.field("parent", parent_of(settings.path));
    json.field("leaf", settings.leaf);
    json.field("dynamic", settings.dynamic());
    json.field("draining", settings.draining);
    const bool is_left_out = settings.draining || draining.contains(parent_of(settings.path));
    if (is_left_out) draining.insert(settings.path);
    if ((settings.is_held() && !is_left_out) || held.contains(parent_of(settings.path))) held.insert(settings.path);
    json.field("held", held.contains(settings.path));
    json.field("used", queue->resources.allocated);
    json.field("pending", queue->resources.pending);
    json.field("preempting", queue->resources.preempting);
    json.field("guaranteed", queue->quota.guaranteed);
    json.field("max", row.max);
    json.field("effectiveMax", row.effective_max);
    json.field("borrowed", borrowed_by(*queue));
    json.field("runningApplications", row.running);
    json.field("maxApplications", queue->quota.max_applications);
    json.field("applications", row.applications);
    json.field("waitingApplications", row.waiting);
    json.field("unguaranteed", unguaranteed_of(*queue));
    json.field("overMax", over_max_of(*queue));
    json.field("heldByCount", row.is_at_count && row.has_unstarted);
    shares.put_of_queue(json, *queue);
  });
}

}  // namespace troupe
