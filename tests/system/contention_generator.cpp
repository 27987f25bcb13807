#include "tests/system/contention_generator.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tests/system/script_writer.hpp"
#include "tests/system/world/amount.hpp"

namespace troupe::system_simulation {
namespace {

// As in the other worlds, each has only some of the features. In a twin world all pods are alike, and nothing races.
struct ContentionFeatures {
  ContentionFeatures(simulation::Dice& dice, bool twin)
      : twin(twin),
        sizes(!twin && dice.percent(65)),
        gpus(!twin && dice.percent(40)),
        gangs(dice.percent(45)),
        peers(!twin && dice.percent(30)),
        priorities(dice.percent(40)),
        shields(dice.percent(30)),
        maximums(dice.percent(35)),
        lowered_maximums(dice.percent(15)),
        notices(dice.percent(30)),
        slow_victims(dice.percent(60)),
        intruders(!twin && dice.percent(30)),
        node_faults(!twin && dice.percent(40)),
        call_faults(!twin && dice.percent(12)),
        kills(twin || dice.percent(35)) {}

  bool twin;
  bool sizes;
  bool gpus;
  bool gangs;
  bool peers;
  bool priorities;
  bool shields;
  bool maximums;
  bool lowered_maximums;
  bool notices;
  bool slow_victims;
  bool intruders;
  bool node_faults;
  bool call_faults;
  bool kills;
};

class ContentionGenerator : ScriptWriter {
 public:
  ContentionGenerator(std::uint64_t seed, bool twin) : ScriptWriter(seed), has_(dice_, twin) {
    line("simulate seed={}", seed);
    if (has_.gpus) choose_gpu_kind(seed);
    if (has_.twin) text_ += " twin";
    maybe(60, "small-batches");
  }

  // Nothing may happen in this world but what a what-if knows of, so its API server is never slow.
  std::string generate_with_what_ifs() && {
    foreseeable_ = true;
    add_cluster();
    if (has_.intruders) line("job i1 owner=daemonset queue={}", any_leaf());
    add_borrowers();
    for (int turns = dice_.between(1, 3); turns > 0; --turns) {
      if (dice_.percent(60)) add_owner();
      line("what-if");
      add_changes();
      line("settle");
    }
    return std::move(text_) + '\n';
  }

  std::string generate() && {
    maybe(15, "qps=40");
    maybe(25, "jitter=5");
    add_cluster();
    if (has_.intruders && dice_.percent(60)) add_intruder();
    add_borrowers();
    for (int turns = dice_.between(3, 8); turns > 0; --turns) {
      if (has_.call_faults && dice_.percent(30)) add_fault();
      if (has_.kills && dice_.percent(40)) add_kill();
      act();
      pause();
    }
    return std::move(text_) + '\n';
  }

 private:
  std::string any_node() { return fmt::format("n{}", dice_.between(1, nodes_)); }
  std::string any_job() { return fmt::format("j{}", dice_.between(1, std::max(jobs_, 1))); }
  std::string any_leaf() { return dice_.one_of({"a", "d", "d", "d", "org.b", "org.b", "org.b", "org.c"}); }

  void add_cluster() {
    for (int count = dice_.between(dice_.percent(50) ? 1 : 2, 3); count > 0; --count) add_node();
    add_queues();
  }

  // In the order in which a what-if makes them. Here a DaemonSet's new pod would race with the waiting ones, as a new
  // node is ready at once.
  void add_changes() {
    if (const std::string like = any_node(); !has_.intruders && dice_.percent(30) && models_.insert(like).second)
      line("node {0}-new-1 like={0}", like);
    if (dice_.percent(55)) put_queue("d", draw_guarantee(90), 0);
    if (has_.lowered_maximums) line("queue a{} quota-delay=4 max={}", options_of_a_, dice_.between(1, 3));
    if (dice_.percent(25)) line("drain {}", any_node());
    if (dice_.percent(55)) add_owner();
  }

  void add_node() {
    const Amount size{dice_.between(2, 4), has_.gpus ? dice_.between(0, 3) : 0};
    line("node n{} size={},{}", ++nodes_, size.cpu, size.gpu);
    capacity_ += size;
  }

  // It may name only CPUs, or only GPUs. All guarantees together may exceed the cluster.
  Amount draw_guarantee(int chance) {
    if (!dice_.percent(chance)) return {};
    const Amount both{dice_.between(1, std::max(2, capacity_.cpu * 2 / 3)),
                      dice_.between(1, std::max(1, capacity_.gpu * 2 / 3))};
    const int roll = has_.gpus ? dice_.between(1, 3) : 1;
    return {roll == 2 ? 0 : both.cpu, roll == 1 ? 0 : both.gpu};
  }

  // A parent comes first, so that each step leaves a valid configuration.
  void add_queues() {
    const Amount b = draw_guarantee(80);
    const Amount c = draw_guarantee(50);
    const Amount org = dice_.percent(40) ? b + c + draw_guarantee(b + c == Amount() ? 100 : 50) : Amount();
    const int least = std::max({org.cpu, (b + c).cpu, 2});
    put_queue("org", org, has_.maximums ? least + dice_.between(0, 1) : 0);
    put_queue("org.b", b, has_.maximums && dice_.percent(25) ? least : 0);
    put_queue("org.c", c, 0);
    const Amount d = draw_guarantee(85);
    put_queue("d", d, has_.maximums && dice_.percent(40) ? std::max(d.cpu, 2) + dice_.between(0, 1) : 0);
    put_queue("a", has_.lowered_maximums ? Amount() : draw_guarantee(25), 0);
  }

  void put_queue(const std::string& path, Amount guarantee, int max) {
    line("queue {}", path);
    const std::size_t start = text_.size();
    guarantees_[path] = guarantee;
    if (guarantee != Amount()) text_ += fmt::format(" guaranteed={},{}", guarantee.cpu, guarantee.gpu);
    if (max > 0) text_ += fmt::format(" max={}", max);
    if (path != "org") maybe(80, "whole");
    if (path != "org" && path != "a" && has_.maximums) maybe(8, "user-max=2");
    if (has_.priorities) {
      maybe(50, "within");
      maybe(15, "offset", {"-50", "50"});
      maybe(12, "priority-fence");
    }
    if (has_.shields) {
      if (!maybe(20, "fence") && path != "org") maybe(20, "disabled");
      maybe(35, "min-runtime", {"8", "40"});
    }
    if (has_.notices) maybe(65, "notice", {"5", "20"});
    if (path == "a") options_of_a_ = text_.substr(start);
  }

  void act() {
    const int roll = dice_.between(1, 100);
    if (roll <= 25 && has_.node_faults) {
      change_node();
    } else if (roll > 25 && roll <= 43 && has_.intruders) {
      add_intruder();
    } else if (roll > 43 && roll <= 63 && has_.lowered_maximums) {
      line("queue a{} quota-delay=4 max={}", options_of_a_, dice_.between(1, 3));
    } else if (roll > 63 && roll <= 67 && nodes_ < 4) {
      add_node();
    } else if (roll > 67 && roll <= 80) {
      const std::string verb = dice_.one_of({"delete", "delete", "finish"});
      line("{} {}", verb, any_job());
      maybe(60, "0");
    } else {
      add_owner();
      if (!has_.twin && dice_.percent(40)) upset_plan();
    }
  }

  // While the last job may be waiting for its victims.
  void upset_plan() {
    line("wait 3.93");
    const int roll = dice_.between(1, 3);
    if (roll == 1 && has_.node_faults) {
      change_node();
    } else if (roll == 2 && has_.intruders) {
      add_intruder();
    } else if (has_.notices) {
      line("delete {}", any_job());
    } else if (has_.kills) {
      line("kill");
    }
  }

  void change_node() {
    const std::string verb = dice_.one_of({"cordon", "cordon", "taint", "lose", "resize", "resize", "node"});
    line("{} {}", verb, any_node());
    if (verb == "resize") maybe(100, "size", {"1", "2", "4", "1,1"});
  }

  void add_intruder() {
    line("job i{}", ++intruders_);
    if (maybe(45, "owner=daemonset")) {
      maybe(50, "urgent");
      text_ += " queue=" + any_leaf();
      return;
    }
    maybe(100, "owner", {"static", "foreign"});
    text_ += " on=" + any_node();
  }

  // Most of the later jobs fit a guarantee, at least while it is unused.
  void add_owner() {
    const std::string queue = any_leaf();
    Amount guarantee = guarantees_[queue];
    if (guarantee == Amount() && queue.starts_with("org.")) guarantee = guarantees_["org"];
    Amount size = draw_size();
    int pods = dice_.between(1, 3);
    if (dice_.percent(75)) {
      if (guarantee.cpu == 0 && guarantee.gpu > 0) size.gpu = 1;
      for (const ResourceType type : resource_types) {
        if (guarantee.*type == 0 || size.*type == 0) continue;
        size.*type = std::min(size.*type, guarantee.*type);
        pods = std::min(pods, guarantee.*type / size.*type);
      }
    }
    add_job(queue, pods, size, 65);
  }

  void add_borrowers() {
    for (int wanted = capacity_.cpu + dice_.between(0, 3); wanted > 0;) {
      const Amount size = draw_size();
      const int pods = dice_.between(1, std::max(1, 4 / size.cpu));
      add_job(dice_.one_of({"a", "a", "a", "a", "d", "org.b", "org.c", "org.c"}), pods, size, 20);
      wanted -= size.cpu * pods;
      pause();
    }
  }

  Amount draw_size() {
    const int cpus = has_.sizes && dice_.percent(45) ? dice_.between(2, dice_.percent(70) ? 2 : 4) : 1;
    return {cpus, has_.gpus && dice_.percent(55) ? dice_.between(1, dice_.percent(70) ? 1 : 2) : 0};
  }

  void add_job(const std::string& queue, int pods, Amount size, int chance_of_priority) {
    const bool is_gang = has_.gangs && pods > 1 && dice_.percent(60);
    std::string peer = any_job();
    if (with_placeholders_.contains(peer)) peer = "nobody";  // they lack their job's label
    line("job j{} queue={} pods={} size={},{} retries=40", ++jobs_, queue, pods, size.cpu, size.gpu);
    maybe(30, "owner", {"statefulset", "statefulset", "nobody"});
    const bool has_task_groups = is_gang && maybe(15, "gang=hard timeout=100000");
    if (has_task_groups) with_placeholders_.insert(fmt::format("j{}", jobs_));
    if (is_gang && !has_task_groups) maybe(100, "gang", {"min", "min", "min", "plugins", "volcano", "native"});
    if (is_gang) maybe(12, "disruption=pod");
    if (is_gang && pods > 2) maybe(30, "spare=1");
    if (has_.priorities) maybe(chance_of_priority, "priority", {"50", "100"});
    if (has_.shields) maybe(10, "never-preempts");
    maybe(8, "budget");
    if (has_.peers && !has_task_groups && !maybe(45, "port") && !maybe(15, "apart") && jobs_ > 1)
      maybe(50, dice_.one_of({"near=", "avoids="}) + peer);
    if (has_.slow_victims) maybe(75, "grace", {"1", "8", "30", "100"});
    if (foreseeable_) return;
    if (has_.slow_victims && !has_.twin) maybe(12, "stuck", {"30", "100"});
    // In a twin world, a replacement must not race with the work that waits.
    maybe(has_.twin ? 100 : 25, "delay=1");
  }

  void add_fault() {
    if (dice_.percent(40)) {
      const std::string channel = dice_.one_of({"pods", "nodes", "notices", "requests"});
      line("lag {} {}", channel, dice_.one_of({"0.3", "2", "6"}));
      return;
    }
    line("fail {}", dice_.one_of({"bind", "delete", "delete", "patch", "patch"}));
    maybe(50, "skip", {"1", "2"});
    text_ += ' ' + dice_.one_of({"status=429", "status=500", "status=0 lands=0", "lands=0.5", "lands=4"});
  }

  void add_kill() {
    line("kill");
    maybe(90, fmt::format("writes={}", dice_.between(1, 9)));
    maybe(30, "calls-land");
    if (!has_.twin) maybe(30, "down", {"1", "10"});
  }

  // Steps are off the whole seconds, at which Troupe's delays end.
  void pause() {
    if (dice_.percent(has_.twin ? 60 : 12)) {
      line("settle");
    } else if (!has_.twin) {
      line("wait {}", dice_.one_of({"0.37", "1.13", "3.71", "4.43", "6.19", "6.19", "11.3", "24.7"}));
    }
  }

  ContentionFeatures has_;
  Amount capacity_;
  std::map<std::string, Amount> guarantees_;
  std::set<std::string> with_placeholders_;
  std::string options_of_a_;
  std::set<std::string> models_;  // of new nodes
  bool foreseeable_ = false;
  int nodes_ = 0;
  int jobs_ = 0;
  int intruders_ = 0;
};

}  // namespace

std::string contention_script(std::uint64_t seed) { return ContentionGenerator(seed, seed % 8 == 0).generate(); }

std::string what_if_script(std::uint64_t seed) { return ContentionGenerator(seed, false).generate_with_what_ifs(); }

}  // namespace troupe::system_simulation
