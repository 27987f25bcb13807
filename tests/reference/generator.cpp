#include "tests/reference/generator.hpp"

#include <algorithm>
#include <limits>
#include <random>

namespace troupe::reference {
namespace {

using Priorities = std::numeric_limits<std::int32_t>;

constexpr std::size_t deepest_level = 4;
constexpr std::size_t enough_queues = 12;
constexpr int lot_count = 3;
// A priority below that of any other ask, so that an ask which requires a node finds nobody to evict.
constexpr std::int32_t pinned_priority = -2;

Amounts tighter(Amounts bound, const Amounts& other) {
  for (std::size_t type = 0; type < type_count; ++type) {
    if (bound[type] != unnamed && other[type] != unnamed) bound[type] = std::min(bound[type], other[type]);
  }
  return bound;
}

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : dice_(seed) {}

  Scenario generate() {
    scenario_.delivery_seed = dice_() % 1'000'000;
    types_ = chance(50) ? 2 : 3;
    // Long lists span several of the scheduler's chunks.
    const bool many_asks = chance(3);
    const bool many_applications = !many_asks && chance(1);
    scale_ = many_asks || many_applications ? between(3, 24) : 1;
    old_percent_ = pick<int>({0, 15, 50, 100});
    priority_percent_ = pick<int>({0, 20, 70});
    pinned_percent_ = pick<int>({0, 0, 8, 25}) / std::min(scale_, 8);
    limits_percent_ = pick<int>({0, 25, 50});
    backoff_percent_ = pick<int>({0, 0, 40});

    configure();
    add_nodes_and_waves();
    for (int left = between(2, 10); left > 0; --left) add_application(pick(leaves_), between(1, 8));
    if (many_asks) add_application(pick(leaves_), between(130, 320));
    if (many_applications) {
      const std::size_t leaf = pick(leaves_);
      for (int left = between(130, 280); left > 0; --left) add_application(leaf, chance(10) ? 2 : 1);
    }
    return scenario_;
  }

 private:
  // The standard distributions differ between libraries, and a seed should mean the same everywhere.
  int between(int least, std::int64_t most) {
    return least + static_cast<int>(dice_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool chance(int percent) { return between(0, 99) < percent; }
  template <class Value>
  Value pick(const std::vector<Value>& values) {
    return values[dice_() % values.size()];
  }
  std::string next_name(const char* prefix) { return prefix + std::to_string(++names_given_); }
  std::vector<Queue>& queues() { return scenario_.configuration.queues; }

  Amounts random_bound(int least, int most) {
    Amounts bound = none_named;
    for (std::size_t type = 0; type < types_; ++type) {
      if (chance(65)) bound[type] = chance(4) ? 0 : between(least, most) * scale_;
    }
    return bound;
  }

  void configure() {
    Configuration& configuration = scenario_.configuration;
    using enum NodePolicy;
    configuration.node_policy = pick<NodePolicy>({Fair, Binpacking, types_ == 3 ? Compact : Fair, Compact});
    configuration.backoff_seconds = between(1, 3);
    if (chance(35)) {
      for (std::size_t type = 0; type < types_; ++type) configuration.weights[type] = between(unnamed, 4);
    }
    Amounts budget{};
    budget.fill(std::int64_t{40} * scale_);
    add_queue(std::nullopt, budget);
  }

  // The queue and its descendants are promised no more than `budget`.
  void add_queue(std::optional<std::size_t> parent, Amounts budget) {
    const std::size_t place = queues().size();
    queues().push_back({.name = parent ? next_name("q") : "root", .parent = parent});
    if (parent) budget = set_resources(place, budget);
    set_properties(queues()[place]);
    const int parent_places = parent ? queues()[*parent].max_applications : 0;
    if (parent_places > 0) {
      queues()[place].max_applications = between((parent_places + 1) / 2, parent_places);
    } else if (chance(parent ? 15 : 5)) {
      queues()[place].max_applications = between(1, 4) * scale_ * scale_;
    }
    if (chance(limits_percent_)) set_limits(place);

    const bool may_branch = lineage(queues(), place).size() < deepest_level && queues().size() < enough_queues;
    if (parent && !(may_branch && chance(35))) {
      leaves_.push_back(place);
      return;
    }
    for (int left = between(parent ? 1 : 2, parent ? 3 : 4); left > 0; --left) {
      Amounts slice{};
      for (std::size_t type = 0; type < types_; ++type) {
        slice[type] = between(static_cast<int>(budget[type] / left / 3), budget[type] / left);
        budget[type] -= slice[type];
      }
      add_queue(place, slice);
    }
  }

  // Returns what is left of the budget under the queue's maximum.
  Amounts set_resources(std::size_t place, Amounts budget) {
    Queue& queue = queues()[place];
    if (chance(35)) queue.max = random_bound(3, 24);
    for (const std::size_t level : lineage(queues(), place)) queue.max = tighter(queue.max, queues()[level].max);
    budget = tighter(budget, queue.max);
    if (chance(50)) {
      for (std::size_t type = 0; type < types_; ++type) queue.guaranteed[type] = chance(70) ? budget[type] : unnamed;
    }
    return budget;
  }

  void set_properties(Queue& queue) {
    if (chance(priority_percent_ / 2)) {
      queue.offset = chance(8) ? pick<std::int32_t>({Priorities::min(), Priorities::max()}) : between(-3, 3);
    }
    queue.priority_fence = chance(12);
    if (queue.parent && chance(20)) queue.preemption_policy = chance(60) ? "fence" : "disabled";
    if (chance(30)) queue.sorts_by_priority = chance(35);
    if (chance(45)) queue.fair = chance(65);
    if (chance(backoff_percent_)) queue.backoff_after = between(0, 4) * pick<int>({1, scale_ * scale_});
  }

  void set_limits(std::size_t place) {
    for (const char* user : {"ann", "bob", "*"}) {
      if (chance(35)) add_limit(place, false, user);
    }
    if (chance(50)) return;
    const bool red_first = chance(50);
    add_limit(place, true, red_first ? "red" : "blue");
    if (chance(40)) add_limit(place, true, red_first ? "blue" : "red");
    if (chance(50)) add_limit(place, true, "*");
  }

  void add_limit(std::size_t place, bool for_group, const std::string& name) {
    Queue& queue = queues()[place];
    Limit limit{for_group, name, tighter(random_bound(3, 18), queue.max)};
    if (chance(35)) limit.applications = between(1, 3) * scale_ * scale_;
    for (const std::size_t level : lineage(queues(), place)) {
      for (const Limit& above : queues()[level].limits) {
        if (level == place || above.for_group != for_group || (above.name != name && above.name != "*")) continue;
        limit.resources = tighter(limit.resources, above.resources);
        const bool exceeds = limit.applications == 0 || limit.applications > above.applications;
        if (above.applications > 0 && exceeds) limit.applications = above.applications;
      }
    }
    if (!any_positive(limit.resources)) {
      limit.resources = none_named;
      limit.applications = std::max(limit.applications, 1);
    }
    if (queue.max_applications > 0) limit.applications = std::min(limit.applications, queue.max_applications);
    queue.limits.push_back(limit);
  }

  Node random_node(bool drained) {
    // The letter keeps the order of names apart from the order of arrival.
    Node node{.name = next_name(pick<const char*>({"m", "n", "o"})), .drained = drained};
    if (chance(50)) usual_capacity_ = {};
    while (!any_positive(usual_capacity_)) {
      for (std::size_t type = 0; type < types_; ++type) {
        if (chance(type == 2 ? 60 : 95)) usual_capacity_[type] = std::int64_t{between(3, 14)} * scale_;
      }
    }
    node.capacity = usual_capacity_;
    return node;
  }

  void add_nodes_and_waves() {
    Wave opening;
    for (int left = chance(55) ? between(1, 5) : 0; left > 0; --left) {
      const Node& node = scenario_.first_nodes.emplace_back(random_node(true));
      if (chance(85)) opening.toggled.push_back(node.name);
      if (chance(25)) scenario_.foreign.push_back(random_ask(node.name));
    }
    add_late_nodes(opening, opening.toggled.empty() ? between(1, 6) : between(0, 2));
    scenario_.waves.push_back(opening);
    for (int left = between(0, 5); left > 0; --left) scenario_.waves.push_back(random_wave());
  }

  void add_late_nodes(Wave& wave, int count) {
    for (; count > 0; --count) late_nodes_.push_back(wave.added.emplace_back(random_node(chance(10))).name);
  }

  Wave random_wave() {
    using enum Wave::Kind;
    Wave wave{.kind = pick<Wave::Kind>({Nodes, Nodes, Release, Release, Release, Withdrawal, Pause, Pause})};
    wave.lot = between(1, lot_count);
    wave.seconds = between(1, 3);
    if (wave.kind != Nodes) return wave;
    if (!late_nodes_.empty() && chance(40)) wave.toggled.push_back(pick(late_nodes_));
    if (!scenario_.first_nodes.empty() && chance(40)) wave.toggled.push_back(pick(scenario_.first_nodes).name);
    add_late_nodes(wave, between(0, 2));
    return wave;
  }

  Ask random_ask(const std::string& node) {
    Ask ask{.key = next_name("k"), .node = node, .lot = between(1, lot_count)};
    if (chance(50)) usual_size_ = {};
    while (!any_positive(usual_size_)) {
      const int most = chance(scale_ == 1 ? 15 : 3) ? 9 * scale_ : 3;
      for (std::size_t type = 0; type < types_; ++type) {
        if (chance(type == 2 ? 25 : 80)) usual_size_[type] = between(1, most);
      }
    }
    ask.size = usual_size_;
    if (chance(priority_percent_)) ask.priority = chance(3) ? Priorities::max() : between(pinned_priority + 1, 3);
    if (chance(old_percent_)) ask.created = -between(1, 6);
    // A node that is there from the start would take such asks as they arrive, in no fixed order.
    if (node.empty() && !late_nodes_.empty() && chance(pinned_percent_)) {
      ask.required_node = pick(late_nodes_);
      ask.priority = pinned_priority - between(0, 1);
    }
    return ask;
  }

  void add_application(std::size_t leaf, int ask_count) {
    using Names = std::vector<std::string>;
    Application application{next_name("a"), leaf, pick<std::string>({"ann", "bob", "cy", "di"}),
                            pick<Names>({{"red"}, {"blue"}, {"red", "blue"}, {"blue", "red"}, {"green"}})};
    const bool has_run = !scenario_.first_nodes.empty() && chance(30);
    for (; ask_count > 0; --ask_count) {
      application.asks.push_back(random_ask(has_run && chance(30) ? pick(scenario_.first_nodes).name : ""));
    }
    scenario_.applications.push_back(application);
  }

  std::mt19937_64 dice_;
  Scenario scenario_;
  std::vector<std::size_t> leaves_;
  std::vector<std::string> late_nodes_;
  Amounts usual_capacity_{};
  Amounts usual_size_{};
  int names_given_ = 0;

  // Which features this scenario uses. With every feature always on, some would mask the others.
  std::size_t types_ = type_count;
  int scale_ = 1;
  int old_percent_ = 0;
  int priority_percent_ = 0;
  int pinned_percent_ = 0;
  int limits_percent_ = 0;
  int backoff_percent_ = 0;
};

}  // namespace

Scenario random_scenario(std::uint64_t seed) { return Generator(seed).generate(); }

}  // namespace troupe::reference
