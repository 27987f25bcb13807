// What the planner remembers of waiting gangs bounds its work, and changes none of its answers.
#include <fmt/format.h>

#include "tests/actors/planner/live_model.hpp"
#include "tests/actors/planner/rule_traits.hpp"
#include "tests/simulation/dice.hpp"
#include "tests/support/asks.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr const char* gang_leaves =
    "[{name: whole, properties: {gang.placement: whole}},"
    " {name: backfill, properties: {gang.placement: whole, backfill: enabled}},"
    " {name: capped, resources: {max: {memory: 200}}, properties: {gang.placement: whole, backfill: enabled}},"
    " {name: small}]";

TraitsPtr in_rack(const std::string& rack) { return selecting("rack", rack); }

// Nodes of 8, in racks of 10.
struct RackedCluster : LiveModel {
  explicit RackedCluster(int nodes) : LiveModel(gang_leaves) {
    for (int node = 0; node < nodes; ++node) {
      const std::string name = fmt::format("n{}", node);
      add_node(name, "memory:8", {{"host", name}, {"rack", fmt::format("r{}", node / 10)}});
    }
  }

  // Three pods of 2 on each node, each with a limit.
  void fill() {
    for (std::size_t pod = 0; pod < 3 * model.nodes.size(); ++pod) {
      submit({fmt::format("pod{}", pod), pod < 90 ? "capped" : "small", "memory:2", 0, 1h + 1s * static_cast<int>(pod)},
             fmt::format("n{}", pod % model.nodes.size()));
    }
  }

  void add_gangs(int count, Job job) {
    for (int gang = 0; gang < count; ++gang) {
      job.name = fmt::format("gang{}", gangs++);
      submit(job);
    }
  }

  void run_a_small_pod() {
    submit({"small", "small", "memory:1", 0, 1min});
    settle();
    REQUIRE(runs("small"));
    end("small");
    settle();
  }

  int gangs = 0;
};

// A planner that visited every node or every gang for one event would make at least `many` visits.
constexpr int many = 600;
constexpr std::uint64_t few_visits = many * 2 / 3;

TEST_CASE("planner: the work for a small pod follows neither the nodes nor the gangs that wait") {
  RackedCluster cluster(many);
  cluster.fill();
  bool has_first_gang = true;
  SUBCASE("a gang") { cluster.add_gangs(1, {"", "whole", "memory:8", 16}); }
  SUBCASE("a large gang") { cluster.add_gangs(1, {"", "whole", "memory:8", many - 50}); }
  SUBCASE("a gang with backfill") { cluster.add_gangs(1, {"", "backfill", "memory:8", many / 2}); }
  SUBCASE("a gang with a topology") { cluster.add_gangs(1, {"", "backfill", "memory:2", 11, {}, "rack"}); }
  SUBCASE("a gang with a selector") { cluster.add_gangs(1, {"", "whole", "memory:2", 11, {}, "", in_rack("r1")}); }
  SUBCASE("a gang whose members keep apart") {
    cluster.add_gangs(1, {"", "backfill", "memory:4", many / 2, {}, "", apart_by("host")});
  }
  SUBCASE("a line of gangs") {
    for (int size = 3; size <= 8; ++size) cluster.add_gangs(100, {"", "backfill", fmt::format("memory:{}", size), 4});
  }
  SUBCASE("a line of gangs at their quota") { cluster.add_gangs(many, {"", "capped", "memory:2", 11}); }
  SUBCASE("gangs that never fit") {
    has_first_gang = false;
    SUBCASE("a node") { cluster.add_gangs(many, {"", "whole", "memory:9", 2}); }
    SUBCASE("their quota") { cluster.add_gangs(many, {"", "capped", "memory:8", 26}); }
    SUBCASE("a rack") { cluster.add_gangs(many, {"", "whole", "memory:5", 11, {}, "rack"}); }
    SUBCASE("their selector") { cluster.add_gangs(many, {"", "whole", "memory:1", 2, {}, "", in_rack("none")}); }
    SUBCASE("as replacements") {
      cluster.add_gangs(many, {"", "whole", "memory:8", 1, {}, "", in_rack("none")});
      for (int gang = 0; gang < many; ++gang) cluster.degrade(fmt::format("gang{}", gang));
    }
  }
  cluster.settle();
  cluster.now += 1s;
  cluster.run_a_small_pod();
  REQUIRE((cluster.model.first_gang.id != ApplicationId{}) == has_first_gang);

  constexpr std::uint64_t pods = 50;
  std::uint64_t before = cluster.visits();
  for (std::uint64_t pod = 0; pod < pods; ++pod) cluster.run_a_small_pod();
  CHECK((cluster.visits() - before) / pods < few_visits);

  before = cluster.visits();
  for (std::uint64_t pod = 0; pod < pods; ++pod) {
    cluster.end(fmt::format("pod{}", 2 * many + 100 + 7 * pod));
    cluster.settle();
  }
  CHECK((cluster.visits() - before) / pods < few_visits);
}

TEST_CASE("planner: gangs that are alike take turns at being first without a new forecast") {
  RackedCluster cluster(many);
  cluster.fill();
  cluster.add_gangs(1, {"", "backfill", "memory:8", 16});
  cluster.add_gangs(20, {"", "backfill", "memory:8", 16});
  cluster.settle();
  for (int gang = 20; gang > 0; --gang) {
    const std::string name = fmt::format("gang{}", gang);
    const FirstGang before = cluster.model.first_gang;
    const std::uint64_t nodes = cluster.model.visits().nodes;
    cluster.now += 1ms;
    cluster.promote(name);
    cluster.settle();
    CHECK(cluster.model.first_gang.id == cluster.model.applications.find(name)->id);
    CHECK(cluster.model.first_gang.start == before.start);
    CHECK(cluster.model.visits().nodes - nodes < few_visits);
  }
}

TEST_CASE("planner: the work to place a gang does not follow the nodes") {
  RackedCluster cluster(many);
  LiveModel::Job job{"", "whole", "memory:2", 8};
  SUBCASE("anywhere") {}
  SUBCASE("within a rack") { job.topology = "rack"; }
  cluster.add_gangs(1, job);
  cluster.settle();
  constexpr std::uint64_t gangs = 50;
  const std::uint64_t before = cluster.visits();
  for (std::uint64_t gang = 0; gang < gangs; ++gang) {
    cluster.add_gangs(1, job);
    cluster.settle();
  }
  CHECK(cluster.running().size() == gangs + 1);
  CHECK((cluster.visits() - before) / gangs < few_visits);
}

TEST_CASE("planner: a hopeless gang is placed once its node has come") {
  RackedCluster cluster(3);
  cluster.add_gangs(9, {"", "whole", "memory:8", 1, {}, "", in_rack("new")});
  SUBCASE("before it has started") {}
  SUBCASE("as a replacement") { cluster.degrade("gang0"); }
  cluster.run_a_small_pod();
  cluster.add_node("late", "memory:8", {{"rack", "new"}});
  cluster.settle();
  CHECK(cluster.running() == std::vector<std::string>{"gang0"});
  CHECK(cluster.model.first_gang.id == cluster.model.applications.find("gang1")->id);
}

TEST_CASE("planner: in a large cluster, the held room moves to the nodes that become free") {
  RackedCluster cluster(many);
  cluster.fill();
  LiveModel::Job gang{"", "whole", "memory:8", 3};
  SUBCASE("with no rules") {}
  SUBCASE("for members that keep apart") { gang.traits = apart_by("host"); }
  cluster.add_gangs(1, gang);
  cluster.settle();
  cluster.now += 1s;
  cluster.submit({"later", "small", "memory:8"});
  for (const int node : {300, 400, 500}) {
    CHECK_FALSE(cluster.runs("gang0"));
    for (int pod = node; pod < 3 * many; pod += many) {
      cluster.end(fmt::format("pod{}", pod));
      cluster.settle();
    }
  }
  CHECK(cluster.runs("gang0"));
  CHECK_FALSE(cluster.runs("later"));
}

// Jobs come, end and overrun at random.
class Churn : public RackedCluster {
 public:
  Churn(std::uint64_t seed, int nodes, bool plain) : RackedCluster(nodes), dice_(seed), nodes_(nodes), plain_(plain) {}

  void step() {
    now += 1s * dice_.between(0, 3);
    const std::vector<std::string> names = running();
    if (!names.empty() && dice_.percent(40)) {
      end(dice_.any_of(names));
    } else {
      add_gangs(1, any_job());
    }
    settle();
  }

 private:
  Job any_job() {
    Job job{"", dice_.one_of({"whole", "backfill", "backfill", "capped"}),
            plain_ ? "memory:8" : fmt::format("memory:{}", dice_.between(1, 9))};
    job.members = dice_.percent(20) ? 0 : dice_.between(1, nodes_ / 4);
    job.limit = 1s * dice_.between(plain_ ? 1000 : 0, plain_ ? 5000 : 300);
    if (plain_ || job.members == 0) return job;
    if (dice_.percent(30)) job.topology = "rack";
    if (dice_.percent(30)) job.traits = dice_.any_of(traits_);
    return job;
  }

  simulation::Dice dice_;
  int nodes_;
  bool plain_;
  std::vector<TraitsPtr> traits_{in_rack("r1"), apart_by("host"), member_traits({.ports = {{"TCP", "", 80}}})};
};

// How many of the nodes that are held for the first gang are free.
int idle_nodes_held(const ClusterModel& model, const PlannerMemory& memory) {
  int idle = 0;
  for (const auto& [node, room] : model.nodes.slots())
    idle += room.free == room.capacity && memory.gangs.held.spare_on(node->slot) != nullptr ? 1 : 0;
  return idle;
}

bool grants_any(const Plan& plan) { return !plan.node_changes.empty(); }

TEST_CASE("planner: a new memory finds the same first gang, the same start, and nothing more to place") {
  int nodes = 0;
  bool plain = false;
  SUBCASE("in a small cluster") { nodes = 24; }
  SUBCASE("in a large one, where each member takes a node") { std::tie(nodes, plain) = std::pair(300, true); }
  int estimates = 0;
  for (std::uint64_t seed = 1; seed <= (plain ? 2U : 10U); ++seed) {
    Churn cluster(seed, nodes, plain);
    for (int step = 0; step < 150; ++step) {
      INFO("seed " << seed << ", step " << step);
      cluster.step();
      PlannerMemory fresh;
      const auto [made, first] = cluster.plan_afresh(fresh);
      REQUIRE(first.id == cluster.model.first_gang.id);
      REQUIRE(first.start == cluster.model.first_gang.start);
      REQUIRE_FALSE(grants_any(made));
      if (first.id != ApplicationId{})
        REQUIRE(idle_nodes_held(cluster.model, fresh) == idle_nodes_held(cluster.model, cluster.memory));
      estimates += first.start != never ? 1 : 0;
    }
  }
  CHECK(estimates > 50);
}

TEST_CASE("planner: in a large cluster, a kept forecast for any gang has the start of a new one") {
  Churn cluster(1, 300, false);
  for (int step = 0; step < 300; ++step) {
    CAPTURE(step);
    cluster.step();
    PlannerMemory fresh;
    const FirstGang first = cluster.plan_afresh(fresh).second;
    REQUIRE(first.id == cluster.model.first_gang.id);
    REQUIRE(first.start == cluster.model.first_gang.start);
  }
}

TEST_CASE("a timeline answers as a sum from the start would") {
  simulation::Dice dice(1);
  Timeline<int> timeline;
  std::map<Time, int> steps;
  const auto any_time = [&] { return dice.percent(10) ? Time::min() : Time(1s * dice.between(1, 9)); };
  for (int turn = 0; turn < 2000; ++turn) {
    const Time time = any_time();
    timeline.remove(time, steps[time]);
    timeline.add(time, steps[time] = dice.between(0, 2));
    const Time asked = any_time();
    const int needed = dice.between(0, 14);
    int by_then = 0;
    int sum = 0;
    Time first = needed == 0 ? Time::min() : never;
    for (const auto& [at, amount] : steps) {
      by_then += at <= asked ? amount : 0;
      sum += amount;
      if (sum >= needed) first = std::min(first, at);
    }
    REQUIRE(timeline.by(asked) == by_then);
    REQUIRE(timeline.first([&](int free) { return free >= needed; }) == first);
  }
}

}  // namespace
}  // namespace troupe
