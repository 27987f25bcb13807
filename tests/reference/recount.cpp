#include "tests/reference/recount.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <tuple>

namespace troupe::reference {
namespace {

constexpr std::int64_t boundless = std::numeric_limits<std::int64_t>::max();

void narrow(Amounts& headroom, const Amounts& bound, const Amounts& used) {
  for (std::size_t type = 0; type < type_count; ++type) {
    if (bound[type] != unnamed) headroom[type] = std::min(headroom[type], bound[type] - used[type]);
  }
}

// A maximum with only zeros still forbids GPUs.
Amounts in_force(const Amounts& max) { return any_positive(max) ? max : Amounts{unnamed, unnamed, max[2]}; }

const Limit* entry_for(const Queue& queue, bool for_group, const std::string& name) {
  for (const Limit& limit : queue.limits) {
    if (limit.for_group == for_group && limit.name == name) return &limit;
  }
  return nullptr;
}

double ratio(std::int64_t part, std::int64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

// The lowest key comes first, and equal keys keep their order.
template <class Item, class KeyOf>
std::vector<Item> sorted_by(const std::vector<Item>& items, KeyOf key_of) {
  std::multimap<decltype(key_of(items.front())), Item> by_key;
  for (const Item& item : items) by_key.emplace(key_of(item), item);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const auto& entry : by_key) sorted.push_back(entry.second);
  return sorted;
}

}  // namespace

Recount::Recount(const World& world)
    : world_(world), queues_(world.configuration.queues), queue_tallies_(queues_.size()) {
  for (std::size_t queue = 0; queue < queues_.size(); ++queue) lineages_.push_back(lineage(queues_, queue));
  for (const auto& [name, node] : world.nodes) {
    add_to(capacity_, node.capacity);
    taken_on_node_[name] = permanent_on_node_[name] = {};
    node_order_.push_back(&node);
  }
  for (const Ask& foreign : world.foreign) add_to(taken_on_node_.at(foreign.node), foreign.size);
  for (const LiveApplication& application : world.applications) count(application);
  node_order_ = sorted_by(node_order_, [&](const Node* node) {
    if (world.configuration.node_policy == NodePolicy::Binpacking) return std::pair(-usage_of(*node), node->name);
    if (world.configuration.node_policy == NodePolicy::Fair) return std::pair(usage_of(*node), node->name);
    // One sum, as in the scheduler, so that nearly equal usages round alike.
    return std::pair(4.0 * static_cast<double>(tier_of(*node)) + std::min(usage_of(*node), 3.0), node->name);
  });
}

void Recount::count(const LiveApplication& application) {
  Tally own{.running = application.started && !application.asks.empty() ? 1 : 0};
  for (const Ask& ask : application.asks) {
    if (ask.node.empty()) {
      add_to(own.pending, ask.size);
      own.top_priority = std::max<std::int64_t>(own.top_priority.value_or(ask.priority), ask.priority);
    } else {
      add_to(own.used, ask.size);
      add_to(taken_on_node_.at(ask.node), ask.size);
      if (!ask.required_node.empty()) add_to(permanent_on_node_.at(ask.node), ask.size);
    }
  }
  application_tallies_.push_back(own);

  Tally& leaf = queue_tallies_[application.queue].all;
  leaf.top_priority = std::max(leaf.top_priority, own.top_priority);
  for (const std::size_t queue : lineages_[application.queue]) add_to(queue_tallies_[queue].all.pending, own.pending);
  if (!application.started) return;
  const std::string group = group_of(application);
  for (const std::size_t queue : lineages_[application.queue]) {
    QueueTally& tallies = queue_tallies_[queue];
    for (Tally* tally : {&tallies.all, &tallies.by_user[application.user], &tallies.by_group[group]}) {
      add_to(tally->used, own.used);
      tally->running += own.running;
    }
  }
}

template <class Value>
Value Recount::inherited(std::size_t queue, std::optional<Value> Queue::* setting, Value otherwise) const {
  for (const std::size_t level : lineages_[queue]) {
    if (const auto value = queues_[level].*setting) return *value;
  }
  return otherwise;
}

int Recount::backoff_after(const Application& application) const {
  return inherited(application.queue, &Queue::backoff_after, 0);
}

std::vector<std::size_t> Recount::application_order() const {
  std::vector<std::size_t> order;
  walk(0, order);
  return order;
}

void Recount::walk(std::size_t queue, std::vector<std::size_t>& order) const {
  for (const std::size_t child : sorted_children(queue)) walk(child, order);
  for (const std::size_t application : sorted_applications(queue)) order.push_back(application);
}

std::vector<std::size_t> Recount::sorted_children(std::size_t parent) const {
  std::vector<std::size_t> waiting = children_of(queues_, parent);
  std::erase_if(waiting, [&](std::size_t child) { return !priority_of(child); });
  const bool by_priority = inherited(parent, &Queue::sorts_by_priority, true);
  return sorted_by(waiting, [&](std::size_t child) {
    const std::int64_t priority = *priority_of(child);
    const Amounts& pending = queue_tallies_[child].all.pending;
    return std::tuple(by_priority ? -priority : 0, share_of(child), -priority, -(pending[0] + pending[1] + pending[2]));
  });
}

// Empty if nothing waits below the queue.
std::optional<std::int64_t> Recount::priority_of(std::size_t queue) const {
  std::optional<std::int64_t> highest = queue_tallies_[queue].all.top_priority;
  for (const std::size_t child : children_of(queues_, queue)) highest = std::max(highest, priority_of(child));
  if (!highest) return std::nullopt;
  if (queues_[queue].priority_fence) return queues_[queue].offset;
  using Range = std::numeric_limits<std::int32_t>;
  return std::clamp<std::int64_t>(*highest + queues_[queue].offset, Range::min(), Range::max());
}

double Recount::share_of(std::size_t queue) const {
  double share = 0;
  for (std::size_t type = 0; type < type_count; ++type) {
    std::int64_t base = unless_all_zero(queues_[queue].guaranteed)[type];
    for (const std::size_t level : lineages_[queue]) {
      if (base == unnamed) base = max_of(level)[type];
    }
    const std::int64_t used = queue_tallies_[queue].all.used[type];
    if (used > 0 && base != unnamed) share = std::max(share, base == 0 ? 1.0 : ratio(used, base));
  }
  return share;
}

Amounts Recount::max_of(std::size_t queue) const {
  if (queues_[queue].parent) return in_force(queues_[queue].max);
  Amounts max = capacity_;
  std::replace(max.begin(), max.end(), std::int64_t{0}, unnamed);
  return max;
}

std::vector<std::size_t> Recount::sorted_applications(std::size_t leaf) const {
  std::vector<std::size_t> waiting;
  for (std::size_t each = 0; each < world_.applications.size(); ++each) {
    if (world_.applications[each].queue == leaf && application_tallies_[each].top_priority) waiting.push_back(each);
  }
  const bool by_priority = inherited(leaf, &Queue::sorts_by_priority, true);
  if (!inherited(leaf, &Queue::fair, false)) {
    return sorted_by(waiting, [&](std::size_t each) {
      const std::int64_t priority = *application_tallies_[each].top_priority;
      return std::tuple(by_priority ? -priority : 0, world_.applications[each].since, -priority);
    });
  }
  return sorted_by(waiting, [&](std::size_t each) {
    const Tally& tally = application_tallies_[each];
    std::array<double, type_count> usage{};
    for (std::size_t type = 0; type < type_count; ++type) {
      usage[type] = ratio(tally.used[type], std::max<std::int64_t>(queues_[leaf].guaranteed[type], 1));
    }
    std::sort(usage.begin(), usage.end(), std::greater());
    return std::tuple(by_priority ? -*tally.top_priority : 0, usage, -*tally.top_priority);
  });
}

std::vector<std::size_t> Recount::ask_order(const Application& application) {
  std::vector<std::size_t> waiting;
  for (std::size_t each = 0; each < application.asks.size(); ++each) {
    if (application.asks[each].node.empty()) waiting.push_back(each);
  }
  return sorted_by(waiting, [&](std::size_t each) {
    const Ask& ask = application.asks[each];
    return std::pair(-std::int64_t{ask.priority}, ask.created);
  });
}

Amounts Recount::free_on(const Node& node) const {
  Amounts free = node.capacity;
  const Amounts& taken = taken_on_node_.at(node.name);
  for (std::size_t type = 0; type < type_count; ++type) free[type] -= taken[type];
  return free;
}

Amounts Recount::lasting_room_on(const Node& node) const {
  Amounts room = node.capacity;
  for (std::size_t type = 0; type < type_count; ++type) room[type] -= permanent_on_node_.at(node.name)[type];
  return room;
}

std::int64_t Recount::tier_of(const Node& node) const {
  if (world_.configuration.node_policy != NodePolicy::Compact || node.capacity[gpu] == 0) return 0;
  const std::int64_t free = std::max<std::int64_t>(free_on(node)[gpu], 0);
  return 2 * free + (free == node.capacity[gpu] ? 2 : 1);
}

double Recount::stranded_by(const Amounts& size, const Node& node) const {
  if (tier_of(node) == 0) return 0;
  // In parts of a GPU that make every step a whole number.
  const std::int64_t parts = std::max<std::int64_t>(node.capacity[0], 1) * std::max<std::int64_t>(node.capacity[1], 1);
  const auto stranded_in = [&](const Amounts& free) {
    std::int64_t most = 0;
    for (std::size_t type = 0; type < gpu; ++type) {
      if (node.capacity[type] == 0) continue;
      const std::int64_t served = 2 * node.capacity[gpu] * std::max<std::int64_t>(free[type], 0) * parts;
      most = std::max(most, free[gpu] * parts - served / node.capacity[type]);
    }
    return most;
  };
  Amounts after = free_on(node);
  for (std::size_t type = 0; type < type_count; ++type) after[type] -= size[type];
  return ratio(std::max<std::int64_t>(stranded_in(after) - stranded_in(free_on(node)), 0), parts);
}

double Recount::usage_of(const Node& node) const {
  const Amounts& given = world_.configuration.weights;
  const Amounts weights = given == none_named ? Amounts{1, 1, 0} : given;
  const Amounts free = free_on(node);
  double sum = 0;
  double total_weight = 0;
  for (std::size_t type = 0; type < type_count; ++type) {
    if (node.capacity[type] == 0 || weights[type] <= 0) continue;
    sum += static_cast<double>(weights[type]) * (1 - ratio(free[type], node.capacity[type]));
    total_weight += static_cast<double>(weights[type]);
  }
  return total_weight == 0 ? 0 : sum / total_weight;
}

Amounts Recount::queue_headroom(const Application& application) const {
  Amounts headroom{boundless, boundless, boundless};
  for (const std::size_t queue : lineages_[application.queue]) {
    if (queue != 0) narrow(headroom, max_of(queue), queue_tallies_[queue].all.used);
  }
  return headroom;
}

Amounts Recount::cluster_headroom() const {
  Amounts used = queue_tallies_[0].all.used;
  for (const Node* node : node_order_) {
    const Amounts free = free_on(*node);
    for (std::size_t type = 0; type < type_count; ++type) used[type] += std::min<std::int64_t>(free[type], 0);
  }
  Amounts headroom{boundless, boundless, boundless};
  narrow(headroom, max_of(0), used);
  return headroom;
}

Amounts Recount::limit_headroom(const Application& application) const {
  Amounts headroom{boundless, boundless, boundless};
  for (const auto& [limit, tally] : limits_on(application)) narrow(headroom, limit->resources, tally.used);
  return headroom;
}

bool Recount::has_place_for(const LiveApplication& application) const {
  if (application.started) return true;
  const auto is_full = [](int places, const Tally& tally) { return places > 0 && tally.running >= places; };
  for (const std::size_t queue : lineages_[application.queue]) {
    if (is_full(queues_[queue].max_applications, queue_tallies_[queue].all)) return false;
  }
  for (const auto& [limit, tally] : limits_on(application)) {
    if (is_full(limit->applications, tally)) return false;
  }
  return true;
}

// Empty if it is charged to none.
std::string Recount::group_of(const Application& application) const {
  const std::vector<std::string>& groups = application.groups;
  for (const std::size_t queue : lineages_[application.queue]) {
    // A valid list has the wildcard last.
    for (const Limit& limit : queues_[queue].limits) {
      if (!limit.for_group) continue;
      if (limit.name == "*" || std::find(groups.begin(), groups.end(), limit.name) != groups.end()) return limit.name;
    }
  }
  return "";
}

// Each with what has been charged to it.
std::vector<std::pair<const Limit*, Recount::Tally>> Recount::limits_on(const Application& application) const {
  std::vector<std::pair<const Limit*, Tally>> limits;
  const auto add = [&](const Limit* limit, const std::map<std::string, Tally>& tallies, const std::string& name) {
    if (limit != nullptr) limits.emplace_back(limit, tallies.contains(name) ? tallies.at(name) : Tally{});
  };
  const std::string group = group_of(application);
  for (const std::size_t queue : lineages_[application.queue]) {
    const Limit* named = entry_for(queues_[queue], false, application.user);
    add(named != nullptr ? named : entry_for(queues_[queue], false, "*"), queue_tallies_[queue].by_user,
        application.user);
    add(entry_for(queues_[queue], true, group), queue_tallies_[queue].by_group, group);
  }
  return limits;
}

}  // namespace troupe::reference
