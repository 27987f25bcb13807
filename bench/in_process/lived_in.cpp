#include "bench/in_process/lived_in.hpp"

#include <cmath>
#include <deque>
#include <random>

#include <fmt/format.h>
#include <unistd.h>

#include "bench/in_process/checked_core.hpp"
#include "bench/in_process/device_load.hpp"
#include "bench/process_meter.hpp"
#include "bench/workloads/cluster.hpp"
#include "runtime/config/load.hpp"

namespace troupe::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t turns = 4000;
constexpr std::int64_t turns_between_new_nodes = 200;
constexpr std::int64_t nodes_a_pool = 50;
constexpr std::int64_t nodes_a_queue = 5;
constexpr std::int64_t queues_a_parent = 20;
constexpr std::int64_t pods_a_full_node = pods_per_node - 1;
constexpr std::int64_t pods_a_queue = 80;  // at most, at the start
constexpr Amount unlimited = Amount{1} << 60U;

// What a queue is for, by its place under its parent.
enum class Team : std::uint8_t {
  Owner,    // runs nothing at first, and wins back its guarantee
  Stopped,  // is at its maximum, with more pods waiting
  Gang,     // has a gang that waits for whole nodes
  Ordinary,
};

Team team_of(std::int64_t queue) { return static_cast<Team>(std::min<std::int64_t>(queue % queues_a_parent, 3)); }
std::string queue_path(std::int64_t queue) { return fmt::format("root.org{}.team{}", queue / queues_a_parent, queue); }
Amount guarantee_of(Team team) {
  return Amount{standard_pod.vcore} * (team == Team::Owner ? 4 * pods_a_queue : pods_a_queue / 4);
}
Amount maximum_of(Team team) {
  if (team == Team::Stopped) return Amount{standard_pod.vcore} * pods_a_queue;
  return team == Team::Ordinary ? Amount{standard_pod.vcore} * pods_a_queue * 4 : unlimited;
}

std::shared_ptr<const Configuration> teams_configuration(std::int64_t queues) {
  std::vector<std::string> parents;
  for (std::int64_t first = 0; first < queues; first += queues_a_parent) {
    std::vector<std::string> leaves;
    for (std::int64_t queue = first; queue < first + queues_a_parent; ++queue) {
      const Team team = team_of(queue);
      const std::string most =
          maximum_of(team) == unlimited ? "" : fmt::format(", max: {{vcore: {}m}}", maximum_of(team));
      leaves.push_back(
          fmt::format("{{name: team{}, resources: {{guaranteed: {{vcore: {}m}}{}}}, limits: [{{users: ['*'], "
                      "maxapplications: 100}}],"
                      " properties: {{gang.placement: whole, backfill: enabled}}}}",
                      queue, guarantee_of(team), most));
    }
    parents.push_back(fmt::format("{{name: org{}, queues: [{}]}}", first / queues_a_parent, fmt::join(leaves, ", ")));
  }
  const LoadedConfig loaded = load_config(configuration_with(fmt::to_string(fmt::join(parents, ", "))));
  if (!loaded.configuration) throw Failure(describe(loaded.errors));
  return loaded.configuration;
}

bool has_gpus(std::int64_t node) { return node % 12 == 0; }

AddNode lived_in_node(std::int64_t node) {
  NodeTraits traits{{{"disk", node % 3 == 1 ? "ssd" : "hdd"},
                     {"host", node_id(node)},
                     {"pool", std::to_string(node / nodes_a_pool)},
                     {"zone", std::to_string(node % 5)}}};
  if (has_gpus(node)) traits.taints.push_back({"gpu", "", "NoSchedule"});
  return {.node = node_id(node),
          .capacity = shape_for(node_size),
          .traits = std::make_shared<const NodeTraits>(std::move(traits))};
}

TraitsPtr traits_with(Constraints constraints) {
  return std::make_shared<const Traits>(
      Traits{.constraints = std::make_shared<const Constraints>(std::move(constraints)), .scope = "bench"});
}

TraitsPtr in_pool(std::int64_t pool) {
  const Selector selector{{"pool", Requirement::Test::In, {std::to_string(pool)}}};
  return traits_with({.node = {.choices = {{NodeRule::NodeSelector, {selector}}}}});
}

class LivedIn {
 public:
  LivedIn(std::int64_t nodes, std::size_t workers, Seconds patience)
      : nodes_(nodes), queues_(nodes / nodes_a_queue), core_(teams_configuration(queues_), workers, patience) {
    core_.add(SetDeviceClasses{std::make_shared<const std::vector<DeviceClass>>(1, gpus_)});
    for (std::int64_t node = 0; node < nodes_; ++node) {
      core_.add_node(lived_in_node(node));
      if (has_gpus(node)) core_.add(pool_of(node));
    }
    for (std::int64_t pool = 0; pool < nodes_ / nodes_a_pool; ++pool) pools_.push_back(in_pool(pool));
    for (std::int64_t queue = 0; queue < queues_; ++queue)
      add_application(fmt::format("stream-{}", queue), queue, 10min);
    core_.settle();
  }

  void fill() {
    std::deque<std::int64_t> slots;
    for (std::int64_t slot = 0; slot < nodes_ * pods_a_full_node; ++slot) {
      if (!has_gpus(slot % nodes_)) slots.push_back(slot % nodes_);
    }
    std::ranges::shuffle(slots, dice_);
    // The stopped queues come first, as they must be full.
    for (const bool stopped : {true, false}) {
      for (std::int64_t round = 0; round < pods_a_queue / 10; ++round) {
        for (std::int64_t queue = 0; queue < queues_; ++queue) {
          if (team_of(queue) != Team::Owner && (team_of(queue) == Team::Stopped) == stopped)
            add_running_job(queue, slots);
        }
      }
    }
    core_.settle();
    for (std::int64_t pod = 0; pod < nodes_ / 3; ++pod) add_device_pod();
    core_.settle();
    for (std::int64_t queue = 0; queue < queues_; ++queue) add_waiting_work(queue);
    core_.settle();
  }

  void play_lone_turn() {
    const std::string key = add_pod(Team::Ordinary, plain_, standard_);
    core_.settle();
    core_.end_pod(key);
    core_.settle();
  }

  // One pod comes, and then one like it ends.
  void play_turn(std::int64_t turn) {
    const std::uint64_t roll = dice_() % 100;
    if (roll < 8) {
      add_device_pod();
      core_.settle();
      end_one_of(on_gpus_);
    } else if (roll < 10) {
      const std::string key = add_pod(Team::Owner, any_pool(), large_);
      core_.settle();
      core_.end_pod(key);
    } else {
      const TraitsPtr special = roll < 30 ? any_pool() : preferring_;
      on_cpus_.push_back(add_pod(Team::Ordinary, roll < 50 ? special : plain_, standard_));
      core_.settle();
      end_one_of(on_cpus_);
    }
    core_.settle();
    if (turn % turns_between_new_nodes == 0) replace_a_node();
  }

  std::int64_t victims() const { return core_.victims(); }

 private:
  std::int64_t any_below(std::int64_t end) {
    return static_cast<std::int64_t>(dice_() % static_cast<std::uint64_t>(end));
  }
  TraitsPtr any_pool() { return pools_.at(any_below(std::ssize(pools_))); }
  std::int64_t any_queue_of(Team team) {
    const std::int64_t first = any_below(queues_ / queues_a_parent) * queues_a_parent + static_cast<std::int64_t>(team);
    return first + (team == Team::Ordinary ? any_below(queues_a_parent - 3) : 0);
  }

  void add_application(const std::string& name, std::int64_t queue, Duration limit, GangRulesPtr gang = nullptr) {
    core_.add_application({.name = name,
                           .queue = queue_path(queue),
                           .user = {fmt::format("user{}", queue), {"staff"}},
                           .max_runtime = limit,
                           .gang_rules = std::move(gang)},
                          guarantee_of(team_of(queue)), maximum_of(team_of(queue)));
  }

  // It is past every delay when it arrives.
  troupe::Ask pod_of(std::string application, TraitsPtr traits, Shape shape) {
    return {.key = fmt::format("pod-{}", ++pods_),
            .application = std::move(application),
            .shape = std::move(shape),
            .traits = std::move(traits),
            .may_be_preempted = true,
            .created = a_minute_ago()};
  }

  std::string add_pod(Team team, TraitsPtr traits, Shape shape) {
    troupe::Ask ask = pod_of(fmt::format("stream-{}", any_queue_of(team)), std::move(traits), std::move(shape));
    ask.may_preempt = true;
    std::string key = ask.key;
    core_.add_pod(std::move(ask));
    return key;
  }

  void add_device_pod() {
    troupe::Ask ask = a100_.ask(fmt::format("pod-{}", ++pods_));
    ask.application = fmt::format("stream-{}", any_queue_of(Team::Ordinary));
    on_gpus_.push_back(ask.key);
    core_.add_pod(std::move(ask));
  }

  // A stopped queue's pods outrank every preemptor and never end, so that it stays at its maximum.
  void add_running_job(std::int64_t queue, std::deque<std::int64_t>& slots) {
    if (slots.empty()) return;
    const bool is_stopped = team_of(queue) == Team::Stopped;
    const std::string name = fmt::format("job-{}", ++jobs_);
    add_application(name, queue, 1h + std::chrono::seconds(any_below(7200)));
    for (int count = 0; count < 10 && !slots.empty(); ++count, slots.pop_front()) {
      troupe::Ask ask = pod_of(name, plain_, standard_);
      ask.priority = is_stopped ? 1 : 0;
      if (is_stopped) steady_nodes_.insert(slots.front());
      if (!is_stopped) on_cpus_.push_back(ask.key);
      core_.add_pod(std::move(ask), node_id(slots.front()));
    }
  }

  void add_waiting_work(std::int64_t queue) {
    const Team team = team_of(queue);
    if (team == Team::Owner || (team == Team::Ordinary && queue % queues_a_parent != 3)) return;
    constexpr std::int64_t members = 16;
    const std::string name = fmt::format("waiting-{}", queue);
    const bool is_gang = team == Team::Gang;
    add_application(name, queue, 2h, is_gang ? std::make_shared<const GangRules>(GangRules{{members}, true}) : nullptr);
    const TraitsPtr traits = team == Team::Ordinary ? in_pool(-queue) : plain_;
    for (std::int64_t count = 0; count < members; ++count)
      core_.add_hopeless_pod(pod_of(name, traits, is_gang ? shape_for(node_size) : standard_));
  }

  void end_one_of(std::vector<std::string>& keys) {
    for (bool has_ended = false; !has_ended; keys.pop_back()) {
      std::swap(keys.at(any_below(std::ssize(keys))), keys.back());
      has_ended = core_.end_pod(keys.back());
    }
  }

  // The new node comes with its pods, as the gangs would otherwise find their whole nodes.
  void replace_a_node() {
    std::int64_t node = 0;
    while (has_gpus(node) || steady_nodes_.contains(node)) node = any_below(nodes_);
    core_.remove_node(node_id(node));
    core_.settle();
    core_.add_node(lived_in_node(node));
    std::deque<std::int64_t> slots(pods_a_full_node, node);
    while (!slots.empty()) add_running_job(any_queue_of(Team::Ordinary), slots);
    core_.settle();
  }

  std::int64_t nodes_;
  std::int64_t queues_;
  std::mt19937_64 dice_{1};
  DeviceClass gpus_ = gpu_class();
  A100Pods a100_{gpus_, {{"gpu"}}};
  Shape standard_ = shape_for(standard_pod);
  Shape large_ = shape_for({4 * standard_pod.vcore, 4 * standard_pod.memory, 1});
  TraitsPtr plain_ = traits_with({});
  TraitsPtr preferring_ = traits_with({.preferred = {.nodes = {{50, {{"disk", Requirement::Test::In, {"ssd"}}}}}}});
  std::vector<TraitsPtr> pools_;
  std::vector<std::string> on_cpus_;  // some may have been evicted, or lost with their node
  std::vector<std::string> on_gpus_;
  absl::flat_hash_set<std::int64_t> steady_nodes_;  // with pods of stopped queues
  std::int64_t pods_ = 0;
  std::int64_t jobs_ = 0;
  CheckedCore core_;
};

template <class Play>
Measurement time_turns(const Play& play) {
  const ProcessMeter meter(getpid());
  const auto cpu_before = meter.cpu_time().value();
  const Clock::time_point start = Clock::now();
  for (std::int64_t turn = 1; turn <= turns; ++turn) play(turn);
  return {.units = turns, .elapsed = Clock::now() - start, .server_cpu = meter.cpu_time().value() - cpu_before};
}

}  // namespace

Measurement run_lived_in(const Inputs& inputs, std::size_t workers, Seconds patience) {
  constexpr std::int64_t nodes_a_parent = nodes_a_queue * queues_a_parent;
  const std::int64_t nodes = inputs.scaled(5000 / nodes_a_parent, 5) * nodes_a_parent;
  LivedIn cluster(nodes, workers, patience);
  const Seconds lone = time_turns([&](std::int64_t /*turn*/) { cluster.play_lone_turn(); }).server_cpu.value();
  cluster.fill();
  Measurement measurement = time_turns([&](std::int64_t turn) { cluster.play_turn(turn); });
  if (cluster.victims() == 0) throw Failure("nobody was preempted");
  measurement.figures = {{"lone_cpu_us", std::round(lone.count() / turns * 1e7) / 10},
                         {"times_lone", std::round(measurement.server_cpu.value() / lone * 100) / 100},
                         {"victims", cluster.victims()}};
  return measurement;
}

}  // namespace troupe::bench
