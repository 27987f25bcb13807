// Gangs as victims, in what the .case files cannot say: roles, disruption budgets, ports, and random worlds.
#include <algorithm>
#include <random>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

using Keys = std::vector<std::string>;

struct GangCluster : TypedCluster {
  void add_gang(const std::string& name, const std::string& queue, GangMinimum minimum) {
    add_application({.name = name,
                     .queue = queue,
                     .user = {"u"},
                     .gang_rules = std::make_shared<const GangRules>(GangRules{std::move(minimum), true})});
  }
  static Ask pod(const std::string& application, const std::string& key, int memory = 1) {
    return {.key = key,
            .application = application,
            .shape = shape_of(fmt::format("memory:{}", memory)),
            .may_be_preempted = true,
            .may_preempt = true};
  }
  void put_with(Ask ask, Traits traits, const std::string& node) {
    if (!traits.constraints) traits.constraints = std::make_shared<const Constraints>();
    ask.traits = std::make_shared<const Traits>(std::move(traits));
    put(ask, node);
  }
  // Lets an ask of the queue with the guarantee preempt. Returns all victims that are not confirmed yet.
  Keys victims_of(const Ask& ask) {
    add_application(ask.application, "root.owner");
    put(ask);
    run(std::chrono::seconds(5));
    Keys keys;
    for (const auto& [key, type] : released) keys.push_back(key);
    return keys;
  }
};

TEST_CASE_FIXTURE(GangCluster, "a gang spares a member only if its role stays at its minimum") {
  GangMinimum minimum{.members = 2};
  minimum.by_group.add("chief", 1);
  minimum.by_group.add("worker", 1);
  add_gang("train", "root.borrower", minimum);
  for (const auto& [key, role, memory] :
       {std::tuple{"c", "chief", 2}, {"w1", "worker", 1}, {"w2", "worker", 1}, {"w3", "worker", 1}}) {
    add_node(key, fmt::format("memory:{}", memory));
    Ask member = pod("train", key, memory);
    member.task_group = role;
    put(member, key);
  }
  SUBCASE("a worker") { CHECK(victims_of(pod("job", "k")) == Keys{"w1"}); }
  SUBCASE("the chief") { CHECK(victims_of(pod("job", "k", 2)) == Keys{"c", "w1", "w2", "w3"}); }
}

TEST_CASE_FIXTURE(GangCluster, "a pod outside the gang goes alone, and succeeded members count towards the minimum") {
  GangMinimum minimum{.members = 3};
  minimum.succeeded.add("", 1);
  add_gang("train", "root.borrower", minimum);
  add_node("n", "memory:4");
  Ask outsider = pod("train", "outsider");
  outsider.outside_gang = true;
  put(outsider, "n");
  for (const char* key : {"t1", "t2", "t3"}) put(pod("train", key), "n");
  CHECK(victims_of(pod("job", "k", 2)) == Keys{"outsider", "t3"});
}

TEST_CASE_FIXTURE(GangCluster, "a disruption budget counts all members of a gang") {
  add_gang("guarded", "root.borrower", {2});
  add_gang("larger", "root.borrower", {3});
  for (const char* key : {"g1", "g2", "l1", "l2", "l3"}) add_node(key, "memory:1");
  for (const char* key : {"g1", "g2"}) put_with(pod("guarded", key), {.disruption_budgets = {"pdb"}}, key);
  for (const char* key : {"l1", "l2", "l3"}) put(pod("larger", key), key);
  SUBCASE("it allows one") {
    core.submit({"default", {SetDisruptionBudget{"pdb", 1}}});
    CHECK(victims_of(pod("job", "k")) == Keys{"l1", "l2", "l3"});
  }
  SUBCASE("it allows both") {
    core.submit({"default", {SetDisruptionBudget{"pdb", 2}}});
    CHECK(victims_of(pod("job", "k")) == Keys{"g1", "g2"});
  }
}

TEST_CASE_FIXTURE(GangCluster, "a member whose host port is in the way takes its gang with it") {
  const Traits listens{.constraints = std::make_shared<const Constraints>(Constraints{.ports = {{.number = 80}}})};
  add_gang("train", "root.borrower", {2});
  for (const char* key : {"t1", "t2"}) {
    add_node(key, "memory:10");
    put_with(pod("train", key), listens, key);
  }
  Ask server = pod("job", "k");
  server.traits = std::make_shared<const Traits>(listens);
  CHECK(victims_of(server) == Keys{"t1", "t2"});
}

// Borrowing gangs and pods, whose victims come straight back, against asks of every kind that may preempt.
struct RandomWorld : GangCluster {
  explicit RandomWorld(unsigned seed) : random(seed) {
    for (int index = 0; index < node_count; ++index) add_node(fmt::format("n{}", index), "memory:4");
    for (int index = 0; index < 6; ++index) submit(fmt::format("b{}", index), "root.borrower");
    run(std::chrono::seconds(1));
    for (int index = 0; index < 3; ++index) submit(fmt::format("o{}", index), "root.owner");
    add_application("daemon", "root.borrower");
    Ask daemon = pod("daemon", "daemon", roll(1, 3));
    daemon.required_node = fmt::format("n{}", roll(0, node_count - 1));
    put(daemon);
  }

  int roll(int least, int most) { return std::uniform_int_distribution(least, most)(random); }

  void submit(const std::string& name, const std::string& queue) {
    const int count = roll(1, 4);
    if (roll(0, 2) == 0) {
      add_application(name, queue);
    } else {
      add_gang(name, queue, {minimums[name] = roll(1, count)});
    }
    for (int index = 0; index < count; ++index) put(pod(name, fmt::format("{}-{}", name, index), roll(1, 3)));
  }

  // Returns how many pods were evicted.
  std::size_t play_a_step() {
    run(std::chrono::seconds(15));
    for (const auto& [name, minimum] : minimums) {
      const auto staying = std::ranges::count_if(pods, [&, &name = name](const auto& each) {
        return each.second.ask.application == name && !each.second.node.empty() && !released.contains(each.first);
      });
      CHECK_MESSAGE((staying == 0 || staying >= minimum), name);
    }
    std::vector<Ask> victims;
    victims.reserve(released.size());
    for (const auto& [key, type] : released) victims.push_back(pods.at(key).ask);
    confirm_releases();
    for (Ask& victim : victims) {
      victim.key += '+';
      put(victim);
    }
    return victims.size();
  }

  static constexpr int node_count = 5;
  std::mt19937 random;
  std::map<std::string, int> minimums;
};

TEST_CASE("no eviction leaves a gang below its minimum, and evictions stop") {
  std::size_t evictions = 0;
  for (unsigned seed = 1; seed <= 100; ++seed) {
    CAPTURE(seed);
    RandomWorld world(seed);
    for (int step = 0; step < 20; ++step) evictions += world.play_a_step();
    CHECK(world.play_a_step() + world.play_a_step() == 0);
  }
  CHECK(evictions > 300);
}

}  // namespace
}  // namespace troupe
