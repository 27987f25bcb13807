#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/system/contention_generator.hpp"
#include "tests/system/script_writer.hpp"
#include "tests/system/simulation.hpp"

namespace troupe::system_simulation {
namespace {

// Each world has only some of the features, so that those meet often and are not drowned by the rest.
struct Features {
  // In a twin world, the order of the queues alone decides what runs: all pods are alike, and nothing races.
  Features(simulation::Dice& dice, bool twin)
      : twin(twin),
        sizes(!twin && dice.percent(50)),
        gpus(sizes && dice.percent(30)),
        constraints(!twin && dice.percent(35)),
        preemption(!twin && dice.percent(35)),
        quotas(dice.percent(35)),
        resource_quotas(!twin && dice.percent(15)),
        intruders(!twin && dice.percent(25)),
        node_faults(!twin && dice.percent(30)),
        call_faults(!twin && dice.percent(35)),
        reloads(dice.percent(25)),
        shared_ids(dice.percent(20)),
        kills(twin || dice.percent(50)) {}

  bool twin;
  bool sizes;
  bool gpus;
  bool constraints;
  bool preemption;
  bool quotas;
  bool resource_quotas;
  bool intruders;
  bool node_faults;
  bool call_faults;
  bool reloads;
  bool shared_ids;
  bool kills;
};

class ScriptGenerator : ScriptWriter {
 public:
  explicit ScriptGenerator(std::uint64_t seed) : ScriptWriter(seed), has_(dice_, seed % 8 == 0) {
    line("simulate seed={}", seed);
    if (has_.gpus) choose_gpu_kind(seed);
    if (has_.twin) text_ += " twin";
    maybe(60, "small-batches");
    maybe(25, "qps=40");
    maybe(25, "jitter=5");
  }

  std::string generate() && {
    for (const char* queue : {"a", "org.b", "org.c"}) put_queue(queue);
    if (has_.quotas && dice_.percent(30)) line("queue org max={}", dice_.between(5, 8));
    for (int count = dice_.between(2, 4); count > 0; --count) add_node();
    if (has_.resource_quotas) line("quota ns max={}", dice_.between(3, 9));
    for (int turns = dice_.between(5, 12); turns > 0; --turns) {
      if (has_.call_faults && dice_.percent(30)) add_fault();
      if (has_.kills && dice_.percent(30)) add_kill();
      act();
      pause();
    }
    return std::move(text_) + '\n';
  }

 private:
  struct KnownJob {
    std::string name;
    std::string options;
    std::string id;
    int pods;
  };

  std::string any_queue() { return dice_.one_of({"a", "a", "org.b", "org.c"}); }
  std::string any_node() { return fmt::format("n{}", dice_.between(1, nodes_)); }

  void put_queue(const std::string& name) {
    line("queue {}", name);
    if (maybe(50, "whole") && !has_.twin) maybe(25, "backfill");
    maybe(60, "repair", {"40", "120"});
    if (has_.preemption && name != "a") maybe(85, "guaranteed", {"1", "2", "3", "4"});
    if (!has_.quotas) return;
    if (!maybe(50, "max", {"2", "3", "4", "5"})) {
      if (has_.gpus) maybe(40, "max", {"5,0", "5,1", "5,2"});
      maybe(30, "user-max", {"2", "3", "4"});
    }
    maybe(15, "applications", {"1", "2"});
    maybe(10, "only=ann");
  }

  void add_node() {
    line("node n{}", ++nodes_);
    text_ += " size=" + dice_.one_of({"1", "2", "2", "3"});
    if (has_.sizes) maybe(30, "size=4");
    if (has_.gpus) maybe(70, "size", {"2,1", "3,2", "4,2"});
    if (!has_.constraints) return;
    maybe(50, "zone=y");
    maybe(15, "tainted");
  }

  void add_fault() {
    if (dice_.percent(35)) {
      const std::string channel = dice_.one_of({"pods", "pods", "nodes", "others", "notices", "requests"});
      line("lag {} {}", channel, dice_.one_of({"0.01", "0.3", "2", "6"}));
      return;
    }
    line("fail {}", dice_.one_of({"bind", "bind", "bind", "create", "delete", "patch", "any"}));
    maybe(60, "skip", {"1", "2", "3"});
    // Only once, as the shim gives a bind up after three requests without an answer.
    if (maybe(10, "status=0 lands=3")) return;
    text_ += ' ' + dice_.one_of({"status=403", "status=400", "status=429", "status=500", "status=0", "status=0 lands=0",
                                 "status=500 lands=0", "lands=0.5", "lands=4"});
    maybe(50, "count", {"2", "3", "8"});
  }

  void add_kill() {
    line("kill");
    maybe(80, fmt::format("writes={}", dice_.between(1, 12)));
    maybe(30, "calls-land");
    if (!has_.twin) maybe(40, "down", {"1", "10", "30"});
  }

  void pause() {
    if (dice_.percent(has_.twin ? 50 : 15)) {
      line("settle");
    } else if (!has_.twin && dice_.percent(85)) {
      line("wait {}", dice_.one_of({"0.003", "0.1", "1", "2", "6", "6", "10", "25"}));
    }
  }

  void act() {
    const int roll = dice_.between(1, 100);
    if (jobs_.size() < 2 || (roll <= 35 && jobs_.size() < 6)) {
      add_job();
    } else if (roll <= 47 && has_.node_faults) {
      const std::string verb = dice_.one_of({"lose", "cordon", "node"});
      line("{} {}", verb, any_node());
    } else if (roll > 47 && roll <= 60 && has_.reloads) {
      reload();
    } else if (roll > 90 && has_.kills) {
      kill_while_room_is_taken();
    } else if (roll > 60 && roll <= 68 && has_.intruders) {
      add_intruder();
    } else if (roll > 68 && roll <= 72 && nodes_ < 5) {
      add_node();
    } else if (roll > 72 && roll <= 82) {
      run_again(KnownJob(dice_.any_of(jobs_)));
    } else {
      // The oldest jobs are the likeliest to run.
      disturb(dice_.percent(50) ? jobs_.at(dice_.between(0, 1)) : dice_.any_of(jobs_));
    }
  }

  void kill_while_room_is_taken() {
    line("wait 6");
    add_kill();
    line("delete {}", jobs_.at(dice_.between(0, 1)).name);
  }

  void reload() {
    const int roll = dice_.between(1, 10);
    if (roll <= 6) {
      put_queue(any_queue());
    } else if (roll <= 9) {
      line("route ann {}", any_queue());
    } else {
      line("drop-queue a");
    }
  }

  void add_intruder() {
    line("job i{} no-id", ++serial_);
    if (maybe(50, "owner=daemonset")) {
      maybe(50, "urgent");
      return;
    }
    text_ += " owner=foreign";
    maybe(40, "delay", {"1", "20"});
    maybe(40, "run=30");
  }

  void disturb(const KnownJob& job) {
    if (dice_.percent(8)) {
      line("delete-placeholder {}", job.name);
    } else if (dice_.percent(30)) {
      line("{} {}", dice_.one_of({"finish", "delete"}), job.name);
    } else {
      const std::string verb = dice_.one_of({"delete", "delete", "crash", "finish"});
      line("{} {} {}", verb, job.name, dice_.between(0, job.pods - 1));
    }
  }

  // The same job under the same ID, or another job under it.
  void run_again(KnownJob job) {
    line("{} {}", !has_.twin && dice_.percent(33) ? "finish" : "delete", job.name);
    if (dice_.percent(50) && !has_.twin) line("wait {}", dice_.one_of({"0.1", "2", "12"}));
    if (dice_.percent(40)) add_job();
    if (dice_.percent(25) && !job.id.empty() && !has_.twin) {
      add_job(job.id);
      return;
    }
    job.name = fmt::format("j{}", ++serial_);
    line("job {} {}{}", job.name, job.id.empty() ? "no-id" : "id=" + job.id, job.options);
    jobs_.push_back(std::move(job));
  }

  void add_job(std::string id = "") {
    const std::string name = fmt::format("j{}", ++serial_);
    // In a twin world no job joins a gang's application, as a restart may forget a gang whose own pods have gone.
    const bool may_be_gang = !has_.twin || !has_.shared_ids;
    const std::string gang = !may_be_gang || dice_.percent(jobs_.empty() ? 10 : 45)
                                 ? "none"
                                 : dice_.one_of({"soft", "soft", "hard", "hard", "hard", "hard", "min", "min", "jobset",
                                                 "lws", "plugins", "volcano", "volcano", "native"});
    const bool has_task_groups = gang == "soft" || gang == "hard";
    if (id.empty() && has_.shared_ids && !jobs_.empty() && dice_.percent(50)) id = dice_.any_of(jobs_).id;
    const std::string owner = owner_for(gang);
    const bool needs_id = has_task_groups || owner == "spark" || (owner == "nobody" && gang == "min");
    if (id.empty() && (needs_id || dice_.percent(40))) id = name;
    line("job {}", name);
    if (id != name) text_ += id.empty() ? " no-id" : " id=" + id;

    const std::size_t options = text_.size();
    const int pods = gang == "none" && owner != "spark" ? dice_.between(1, 3) : dice_.between(2, 4);
    // Borrowers come first, so that those with a guarantee find the cluster full.
    const bool is_owner = has_.preemption && jobs_.size() >= 2 && dice_.percent(70);
    const bool is_borrower = has_.preemption && jobs_.size() < 2;
    const std::string queue = is_owner ? dice_.one_of({"org.b", "org.c"}) : any_queue();
    text_ += fmt::format(" owner={} pods={} queue={}", owner, pods, is_borrower ? "a" : queue);
    describe_pods(owner);
    if (gang != "none") describe_gang(gang, owner, pods);
    if (!id.empty() && !has_.twin) maybe(15, "max-runtime", {"20", "100"});
    jobs_.push_back({name, text_.substr(options), id, pods});
  }

  std::string owner_for(const std::string& gang) {
    if (gang == "jobset") return "job";
    if (gang == "lws") return "statefulset";
    const bool may_be_spark = gang == "none" || gang == "soft" || gang == "hard";
    return may_be_spark && dice_.percent(20) ? "spark" : dice_.one_of({"job", "job", "job", "statefulset", "nobody"});
  }

  void describe_pods(const std::string& owner) {
    maybe(has_.shared_ids ? 40 : 10, "ns=other");
    maybe(has_.shared_ids ? 40 : 15, "user=system:serviceaccount:ci:bo");
    maybe(10, "urgent");
    maybe(8, "budget");
    if (has_.sizes) maybe(35, "size=2");
    if (has_.gpus) maybe(50, "size=1,1");
    if (has_.constraints) {
      maybe(30, "zone", {"x", "y"});
      maybe(20, "tolerates");
      maybe(20, "apart");
    }
    if (owner == "job") maybe(15, "more", {"1", "2"});
    if (has_.twin) {
      text_ += " delay=1";  // or a replacement would race with the work that waits
      return;
    }
    maybe(50, "grace", {"1", "8", "30"});
    maybe(50, "delay", {"0.1", "2", "20", "70"});
    maybe(20, "stagger", {"0.002", "1", "7"});
    maybe(6, "gate", {"2", "30"});
    if (owner != "statefulset") maybe(20, "run", {"3", "15", "50"});
  }

  void describe_gang(const std::string& gang, const std::string& owner, int pods) {
    text_ += " gang=" + gang;
    const bool has_task_groups = gang == "soft" || gang == "hard";
    if (pods > 2) maybe(25, "spare=1");
    if (owner != "spark") maybe(gang == "jobset" || gang == "lws" ? 100 : 20, "leader=0");
    if (has_.sizes) maybe(15, "leader=1");
    maybe(12, "disruption", {"gang", "pod"});
    if (has_task_groups && has_.twin) maybe(100, "timeout=100000");
    if (has_task_groups && !has_.twin) maybe(60, "timeout", {"15", "60"});
    if (gang == "plugins" || gang == "volcano" || gang == "native") maybe(20, "group-delay=1");
    if (!has_.constraints) return;
    if (has_task_groups) maybe(25, "plain-groups");
    if (!maybe(15, "one-zone")) maybe(15, "prefers-one-zone");
  }

  Features has_;
  int nodes_ = 0;
  int serial_ = 0;
  std::vector<KnownJob> jobs_;
};

}  // namespace

Script script_for(std::uint64_t seed) {
  if (seed % 12 == 7) return parse_case(what_if_script(seed));
  return parse_case(seed % 3 == 0 ? contention_script(seed) : ScriptGenerator(seed).generate());
}

}  // namespace troupe::system_simulation
