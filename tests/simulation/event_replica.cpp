#include "tests/simulation/event_replica.hpp"

#include <fmt/format.h>

#include "tests/simulation/ledger.hpp"

namespace troupe::simulation {
namespace {

namespace adds {
constexpr int allocation = 200;
constexpr int ask = 201;
constexpr int node = 300;
constexpr int node_allocation = 303;
constexpr int reservation = 306;
constexpr int queue = 401;
constexpr int member = 405;
constexpr int link = 602;
constexpr int user_usage = 603;
constexpr int group_usage = 604;
}  // namespace adds

// 0 for an event that is no half of a pair.
int pair_of(const EventForm& form) {
  if (form.detail == adds::link) return adds::link;
  if (form.change != EventChange::Add && form.change != EventChange::Remove) return 0;
  if (form.type == EventType::UserGroup) return 0;
  if (form.detail == 0 && form.type != EventType::App) return form.type == EventType::Node ? adds::node : adds::queue;
  if (form.detail / 100 == 1) return adds::ask;
  if (form.detail / 100 == 5) return adds::allocation;
  return form.detail == 203 ? 0 : form.detail;
}

template <class Entries>
void require_same(const Entries& told, const Entries& real) {
  const auto [left, right] = std::mismatch(told.begin(), told.end(), real.begin(), real.end());
  if (left == told.end() && right == real.end()) return;
  const bool extra = right == real.end() || (left != told.end() && left->first < right->first);
  const auto& [detail, object, reference] = extra ? left->first : right->first;
  throw Violation(fmt::format("the events {} of {} and {} do not add up", detail, object, reference));
}

// Events have only plain types.
Resources without_flavors(const Resources& resources) {
  Resources plain;
  for (const auto& each : resources) {
    if (flavor_name(name_of(each.type())).empty()) plain.set(each.type(), each.amount());
  }
  return plain;
}

}  // namespace

void EventReplica::read(const EventLog& log) {
  if (std::exchange(instance_, log.instance()) != log.instance()) next_ = 0;
  const std::uint64_t end = log.range().end;
  const EventPage page = log.oldest({next_, end}, end, {.partition = "default"});
  if (page.overtaken) throw Violation("events were dropped unread");
  for (const Event& event : page.events) take(event);
  next_ = end;
}

void EventReplica::take(const Event& event) {
  const EventForm& form = *event.form;
  if (form.detail == adds::user_usage || form.detail == adds::group_usage) take_usage(event);
  const int pair = pair_of(form);
  if (pair == 0) return;
  if (pair == adds::queue && event.object() == "root") {  // a new life of the partition
    things_.clear();
    usage_.clear();
  }
  const Thing thing{pair, event.object(), event.reference()};
  const int count = things_[thing] += form.change == EventChange::Remove ? -1 : 1;
  if (count < 0 || (count > 1 && pair != adds::node_allocation && pair != adds::reservation)) {
    throw Violation("an event is out of place: " + event.sentence());
  }
  if (count == 0) things_.erase(thing);
  if (count == 0 && pair == adds::node) forget_node(event.object());
}

void EventReplica::take_usage(const Event& event) {
  const Thing thing{event.form->detail, event.object(), event.reference()};
  Resources& usage = usage_[thing];
  usage.add(*event.resource, event.form->change == EventChange::Add ? 1 : -1);
  if (usage.any_negative()) throw Violation("more is freed than was taken: " + event.sentence());
  if (usage.empty()) usage_.erase(thing);
}

void EventReplica::forget_node(std::string_view node) {
  std::erase_if(things_, [&](const auto& each) {
    return std::get<0>(each.first) == adds::node_allocation && std::get<1>(each.first) == node;
  });
}

void EventReplica::compare(const PartitionView& view) const {
  std::map<Thing, int> things;
  std::map<Thing, Resources> usage;
  for (const QueueOfferPtr& queue : view.queues) ++things[{adds::queue, queue->settings->path, ""}];
  for (const NodeViewPtr& each : view.nodes) {
    const std::string& node = each->node->name;
    ++things[{adds::node, node, ""}];
    for (const Reservation& reservation : each->room.reservations)
      ++things[{adds::reservation, node, reservation.ask->key}];
    for (const Allocation& allocation : each->allocations) {
      if (allocation.stage != Allocation::Stage::Incoming) ++things[{adds::node_allocation, node, allocation.ask->key}];
    }
  }
  for (const ApplicationViewPtr& application : view.applications) {
    const std::string& name = application->spec->name;
    ++things[{adds::member, application->queue, name}];
    for (const WaitingAsk& each : application->asks) ++things[{adds::ask, name, each.ask->key}];
    for (const AllocationView& each : application->in_flight) ++things[{adds::ask, name, each.allocation.ask->key}];
    for (const AllocationView& each : application->allocations) {
      ++things[{adds::ask, name, each.allocation.ask->key}];
      ++things[{adds::allocation, name, each.allocation.ask->key}];
    }
  }
  for (const UsageView& each : view.usage) {
    if (!each.group.empty()) ++things[{adds::link, each.group, each.spec->name}];
    const Resources held = without_flavors(each.offer->resources.allocated);
    if (held.empty()) continue;
    usage[{adds::user_usage, each.spec->user.name, each.queue->path}] += held;
    if (!each.group.empty()) usage[{adds::group_usage, each.group, each.queue->path}] += held;
  }
  require_same(things_, things);
  require_same(usage_, usage);
}

}  // namespace troupe::simulation
