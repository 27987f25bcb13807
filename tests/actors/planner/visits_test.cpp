// Work that waits costs other pods next to nothing, by the planner's own counts.
#include <functional>

#include <fmt/format.h>

#include "actors/planner/explain/explainer.hpp"
#include "messages/devices/device_selector.hpp"
#include "messages/devices/node_devices.hpp"
#include "tests/actors/planner/live_model.hpp"
#include "tests/actors/planner/rule_traits.hpp"
#include "tests/support/asks.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// So many nodes are busy, and so many teams have work that waits.
constexpr int teams = 400;
// One look at each of those nodes or teams, or at their work, would be more.
constexpr std::uint64_t next_to_nothing = teams / 2;

// Each team has a leaf below `org`, and a full node of 8 in a rack of 10. Small pods have a node of 2 to themselves.
struct TeamCluster : LiveModel {
  // The settings of `org` and of each team, as YAML.
  explicit TeamCluster(const std::string& org = "", const std::string& team = "", int leaves = teams)
      : LiveModel(queues_with(org, team, leaves), "[{name: rare, nodeSelector: {zone: '0'}}]") {
    add_node("spare", "memory:2", {{"host", "spare"}, {"zone", "0"}});
    for (int node = 0; node < teams; ++node) {
      const std::string name = fmt::format("n{}", node);
      add_node(name, "memory:8", labels_of(node));
      submit({.name = "on-" + name, .leaf = "lender", .size = "memory:8", .limit = 1h}, name);
    }
    settle();
    alone = visits_for_a_small_pod();
  }

  static std::string queues_with(const std::string& org, const std::string& team, int leaves) {
    std::string list;
    for (int leaf = 0; leaf < leaves; ++leaf) list += fmt::format("{{name: t{}, {}}}, ", leaf, team);
    return fmt::format(
        "[{{name: small}}, {{name: lender, properties: {{preemption.notice: 10m}}}}, {{name: org, queues: [{}], {}}}]",
        list, org);
  }

  static Tags labels_of(int node) {
    return {
        {"host", fmt::format("n{}", node)}, {"rack", std::to_string(node / 10)}, {"zone", std::to_string(node % 3)}};
  }

  // One job for each team.
  void add_work(Job job, const std::function<void(Job&, int)>& adjust = {}) {
    for (int team = 0; team < teams; ++team) {
      job.name = fmt::format("job{}", jobs++);
      job.leaf = fmt::format("org.t{}", team);
      if (adjust) adjust(job, team);
      submit(job);
    }
    settle();
  }

  void pass(Duration time) {
    now += time;
    settle();
  }

  // After a few rounds, in which the planner's memory settles.
  std::uint64_t visits_for(const std::function<void()>& event) {
    constexpr int rounds = 10;
    for (int round = 0; round < 3; ++round) event();
    const std::uint64_t before = visits();
    for (int round = 0; round < rounds; ++round) event();
    return (visits() - before) / rounds;
  }

  std::uint64_t visits_for_a_small_pod() {
    return visits_for([this] {
      submit({.name = "small",
              .leaf = small_leaf,
              .size = "memory:1",
              .limit = 1min,
              .traits = small_traits,
              .user = "sam"});
      settle();
      REQUIRE(runs("small"));
      end("small");
      settle();
    });
  }

  void check_small_pods(int waiting = teams) {
    REQUIRE(std::ranges::count_if(model.applications.all(), [](const ApplicationEntry* each) {
              return !each->offer->priorities.empty();
            }) == waiting);
    CHECK(visits_for_a_small_pod() < alone + next_to_nothing);
  }

  // Room that nobody can use, so that asks lack a node and not just the cluster's total.
  void add_drained_node() {
    add_node("drained", "memory:8");
    tell(model.nodes.find("drained")->node->slot, to_node::SetDrained{true});
  }

  std::string small_leaf = "small";
  TraitsPtr small_traits;
  std::uint64_t alone = 0;
  int jobs = 0;
};

TEST_CASE("planner: a small pod costs next to nothing more beside asks that lack a node") {
  TeamCluster cluster;
  SUBCASE("in a full cluster") { cluster.add_work({.size = "memory:4"}); }
  SUBCASE("with room") {
    cluster.add_drained_node();
    cluster.add_work({.size = "memory:4"});
  }
  SUBCASE("that is large enough") {
    cluster.add_drained_node();
    cluster.add_work({.size = "memory:9"});
  }
  SUBCASE("with their type") { cluster.add_work({.size = "gpu:1"}); }
  SUBCASE("in the rack that they select") {
    cluster.add_work({.size = "memory:1"},
                     [](LiveModel::Job& job, int team) { job.traits = selecting("rack", std::to_string(team)); });
  }
  SUBCASE("that they require") {
    cluster.add_work({.size = "memory:9"},
                     [](LiveModel::Job& job, int team) { job.required_node = fmt::format("n{}", team); });
  }
  SUBCASE("away from their peers") {
    cluster.submit({.name = "peer", .leaf = "small", .size = "memory:1", .traits = apart_by("zone")}, "spare");
    cluster.add_work({.size = "memory:1", .traits = apart_by("zone")});
  }
  cluster.check_small_pods();
}

TEST_CASE("planner: a small pod costs next to nothing more beside reservations") {
  TeamCluster cluster;
  cluster.options.reservations = true;
  cluster.add_drained_node();
  SUBCASE("in many queues") { cluster.add_work({.size = "memory:4"}); }
  SUBCASE("in one queue") {
    cluster.add_work({.size = "memory:4"}, [](LiveModel::Job& job, int) { job.leaf = "org.t0"; });
  }
  cluster.pass(3s);
  REQUIRE(cluster.model.nodes.find("n7")->room.reservations.size() == 1);
  cluster.check_small_pods();

  // A node that is freed wakes its own ask, and then those that its leftover room suits.
  cluster.end("on-n7");
  cluster.settle();
  CHECK(cluster.model.nodes.find("n7")->room.free.empty());
}

TEST_CASE("planner: a small pod costs next to nothing more beside gangs") {
  TeamCluster cluster("properties: {gang.placement: whole, backfill: enabled}");
  SUBCASE("in many queues") { cluster.add_work({.size = "memory:8", .members = 4}); }
  SUBCASE("with a topology") { cluster.add_work({.size = "memory:1", .members = 4, .topology = "zone"}); }
  SUBCASE("with a topology, in one line") {
    cluster.add_work({.size = "memory:1", .topology = "zone"}, [](LiveModel::Job& job, int team) {
      job.leaf = "org.t0";
      job.members = 3 + team % 7;
    });
  }
  SUBCASE("that never fit") { cluster.add_work({.size = "memory:5", .members = 11, .topology = "rack"}); }
  SUBCASE("that wait for repair") {
    cluster.add_work({.size = "memory:8", .members = 1});
    for (int job = 0; job < teams; ++job) cluster.degrade(fmt::format("job{}", job));
  }
  cluster.check_small_pods();
}

TEST_CASE("planner: a small pod costs next to nothing more beside asks at a quota") {
  LiveModel::Job job{.size = "memory:2"};
  std::string org;
  SUBCASE("their parent's maximum") { org = "resources: {max: {memory: 1}}"; }
  SUBCASE("their parent's maximum on a flavor") { org = "resources: {max: {memory@rare: 1}}"; }
  SUBCASE("their parent's count of applications") { org = "maxapplications: 1"; }
  SUBCASE("their user's limit") { org = "limits: [{users: ['*'], maxresources: {memory: 1}}]"; }
  SUBCASE("their user's count of applications") { org = "limits: [{users: ['*'], maxapplications: 1}]"; }
  SUBCASE("with fair share by past use") {
    org = "resources: {max: {memory: 1}}, properties: {fairshare.halfLife: 1h}";
  }
  TeamCluster cluster(org, org == "maxapplications: 1" ? org : "");
  cluster.submit({.name = "first", .leaf = "org.t0", .size = "pods:1"}, "n0");
  cluster.add_work(job);
  cluster.check_small_pods();
}

TEST_CASE("planner: a small pod costs next to nothing more beside other users of its queue at their limits") {
  TeamCluster cluster("limits: [{users: ['*'], maxresources: {memory: 1}}]");
  cluster.small_leaf = "org.t0";
  // A change copies one chunk of the leaf's line, and only that is walked again.
  cluster.alone += 4 * BatchSizes().chunk;
  constexpr int rounds = 10;
  for (int round = 0; round < rounds; ++round) {
    cluster.add_work({.size = "memory:2"}, [](LiveModel::Job& job, int team) {
      job.leaf = "org.t0";
      job.user = fmt::format("user{}", team);
    });
  }
  cluster.check_small_pods(rounds * teams);
}

TEST_CASE("planner: a small pod costs next to nothing more beside 10,000 siblings at their own maximums") {
  constexpr int leaves = 10'000;
  TeamCluster cluster("", "resources: {max: {memory: 1}}", leaves);
  cluster.small_leaf = "org.t0";
  for (int leaf = 1; leaf < leaves; ++leaf)
    cluster.submit({.name = fmt::format("job{}", leaf), .leaf = fmt::format("org.t{}", leaf), .size = "memory:2"});
  cluster.check_small_pods(leaves - 1);
}

TEST_CASE("planner: a small pod costs next to nothing more beside work that is held or promoted") {
  TeamCluster cluster;
  cluster.add_work({.size = "memory:4"});
  for (int job = 0; job < teams; ++job) {
    const std::string name = fmt::format("job{}", job);
    job % 2 == 0 ? cluster.hold(name) : cluster.promote(name);
  }
  cluster.check_small_pods();
}

TEST_CASE("planner: a small pod costs next to nothing more beside asks that would preempt") {
  LiveModel::Job job{.size = "memory:4", .may_preempt = true};
  TeamCluster cluster("", "resources: {guaranteed: {memory: 4}}");
  std::size_t notices = 0;
  SUBCASE("beyond their guarantees") { job.size = "memory:5"; }
  SUBCASE("with no victim in the rack that they select") { job.traits = selecting("rack", "none"); }
  SUBCASE("while their victims are under notice") { notices = teams / 2; }
  SUBCASE("on the nodes that they require") { notices = teams; }
  cluster.add_work(job, [&](LiveModel::Job& each, int team) {
    if (notices == teams) each.required_node = fmt::format("n{}", team);
  });
  cluster.pass(1min);
  REQUIRE(cluster.model.applications.under_notice().size() == notices);
  cluster.check_small_pods();
}

TEST_CASE("planner: a small pod costs next to nothing more beside gangs whose victims are under notice") {
  TeamCluster cluster("properties: {gang.placement: whole}", "resources: {guaranteed: {memory: 8}}");
  cluster.add_work({.size = "memory:4", .members = 2, .may_preempt = true});
  cluster.pass(1min);
  REQUIRE(cluster.model.applications.under_notice().size() == teams);
  cluster.check_small_pods();
}

TEST_CASE("planner: a small pod costs next to nothing more beside asks that lack a device") {
  const auto query =
      std::make_shared<const DeviceQuery>(DeviceQuery{1, {std::make_shared<const DeviceSelector>("true")}});
  const ResourceType gpu = intern_resource_type("gpu").value();
  const ClaimNeeds claim{{{{"r", query, {gpu}, 2}}}};
  const auto rules = std::make_shared<const Constraints>(
      Constraints{.devices = std::make_shared<const DeviceNeeds>(DeviceNeeds{{claim}})});
  DeviceCatalog catalog{{{query, {gpu}}}};
  catalog.queries.numbered.emplace_back(1, *query);

  // The small pods' node has two GPUs by its count, but one device.
  TeamCluster cluster;
  const NodeSlot spare = cluster.model.nodes.find("spare")->node->slot;
  const auto pool = std::make_shared<const DevicePool>(DevicePool{"pool", {{"d", "only"}}});
  cluster.tell(spare, to_node::SetCapacity{shape_of("memory:2,gpu:2")});
  cluster.tell(spare, to_node::SetDeviceCatalog{std::make_shared<const DeviceCatalog>(std::move(catalog))});
  cluster.tell(spare, to_node::PutPool{std::make_shared<const PutDevicePool>(PutDevicePool{"pool", "spare", pool})});
  cluster.add_work({.size = "memory:1,gpu:2"}, [&](LiveModel::Job& job, int) {
    Traits traits{rules};
    traits.claims = std::make_shared<const DeviceClaims>(DeviceClaims{{job.name}, least_count_of(claim)});
    job.traits = std::make_shared<const Traits>(std::move(traits));
  });
  cluster.check_small_pods();
}

TEST_CASE("planner: a change to a node costs next to nothing more beside spread rules that wait") {
  TeamCluster cluster;
  const auto relabel = [&] {
    cluster.relabel("n7", TeamCluster::labels_of(7));
    cluster.settle();
  };
  const std::uint64_t alone = cluster.visits_for(relabel);
  cluster.add_work({.size = "memory:1", .traits = spread_over("zone")});
  cluster.check_small_pods(teams - 1);
  CHECK(cluster.visits_for(relabel) < alone + next_to_nothing);
}

TEST_CASE("planner: a node that they do not select costs next to nothing more beside many different spread rules") {
  TeamCluster cluster;
  const auto relabel = [&] {
    cluster.relabel("spare", {{"host", "spare"}, {"zone", "0"}});
    cluster.settle();
  };
  const std::uint64_t alone = cluster.visits_for(relabel);
  cluster.add_work({.size = "memory:1"}, [](LiveModel::Job& job, int team) {
    PeerTerm own = members_by("zone");
    own.labels.front().values = {std::to_string(team)};
    job.traits = member_traits(
        {.node = {.choices = {{NodeRule::NodeSelector, {{{"rack", Requirement::Test::Exists}}}}}}, .spreads = {{own}}});
  });
  cluster.check_small_pods();
  CHECK(cluster.visits_for(relabel) < alone + next_to_nothing);
}

TEST_CASE("planner: a pod that ends makes way for one that waits, with no look at the other queues") {
  std::string org;
  bool is_fragmented = false;
  SUBCASE("in a full cluster") {}
  SUBCASE("with room that nobody can use") { is_fragmented = true; }
  SUBCASE("under their parent's maximum") { org = "resources: {max: {memory: 8}}"; }
  TeamCluster cluster(org);
  if (is_fragmented) cluster.add_drained_node();
  if (!org.empty()) cluster.end("on-n1");
  for (int round = 0; round < 2; ++round) cluster.add_work({.size = "memory:8"});
  cluster.end("on-n0");
  cluster.settle();
  const auto replace_a_pod = [&] {
    const std::vector<std::string> running = cluster.running();
    REQUIRE(running.front().starts_with("job"));
    cluster.end(running.front());
    cluster.settle();
    REQUIRE(cluster.running().size() == running.size());
  };
  CHECK(cluster.visits_for(replace_a_pod) < next_to_nothing);
}

TEST_CASE("planner: a pod is not checked again and again against empty nodes whose taint it does not tolerate") {
  TeamCluster cluster;
  for (int node = 0; node < teams; ++node) {
    const std::string name = fmt::format("a{}", node);
    cluster.add_node(name, "memory:2");
    cluster.tell(
        cluster.model.nodes.find(name)->node->slot,
        to_node::SetTraits{std::make_shared<const NodeTraits>(NodeTraits{.taints = {{"gpu", "", "NoSchedule"}}})});
  }
  cluster.small_traits = member_traits({});
  cluster.check_small_pods(0);
}

TEST_CASE("planner: a change in what one queue borrows costs the next search for victims only that queue's nodes") {
  TeamCluster cluster("", "resources: {guaranteed: {memory: 8}}");
  const auto preempt_for = [&](int team) {
    cluster.submit({.name = fmt::format("owner{}", team),
                    .leaf = fmt::format("org.t{}", team),
                    .size = "memory:8",
                    .may_preempt = true});
    cluster.pass(31s);
  };
  preempt_for(0);
  cluster.submit({.name = "borrower", .leaf = "org.t9", .size = "memory:9"}, "n99");
  const std::uint64_t before = cluster.model.visits().pods;
  preempt_for(1);
  REQUIRE(cluster.model.queues.root().offer->resources.awaiting == amounts("memory:16"));
  CHECK(cluster.model.visits().pods - before < next_to_nothing);
}

TEST_CASE("planner: an ask that selects a few nodes looks at no others") {
  TeamCluster cluster("", "resources: {guaranteed: {memory: 8}}");
  const auto in_rack = [](int rack) { return selecting("rack", std::to_string(rack)); };

  SUBCASE("for its victims") {
    const auto preempt_in = [&](int rack) {
      const std::string name = fmt::format("owner{}", rack);
      cluster.submit({.name = name,
                      .leaf = fmt::format("org.t{}", rack),
                      .size = "memory:8",
                      .traits = in_rack(rack),
                      .may_preempt = true});
      cluster.pass(31s);
    };
    preempt_in(0);
    const Visits before = cluster.model.visits();
    preempt_in(1);
    REQUIRE(cluster.model.applications.under_notice().size() == 2);
    CHECK(cluster.model.visits().nodes - before.nodes < next_to_nothing);
    CHECK(cluster.model.visits().queues - before.queues < next_to_nothing);
  }
  SUBCASE("for its reason, once another has counted them") {
    cluster.add_work({.size = "memory:1"}, [&](LiveModel::Job& job, int team) { job.traits = in_rack(team); });
    const std::uint64_t before = cluster.model.visits().nodes;
    Explainer explainer(cluster.model, cluster.now, 2);
    for (int team = 0; team < teams; ++team) {
      const ReasonPtr reason =
          explainer.reasons_of(*cluster.model.applications.find(fmt::format("job{}", team))).at(0).reason;
      const bool has_a_rack = team < teams / 10;
      CHECK(reason->code == (has_a_rack ? Reason::Code::NoRoom : Reason::Code::Constraints));
      CHECK(reason->nodes.at(NodeRule::NodeSelector) == teams + 1 - (has_a_rack ? 10 : 0));
    }
    CHECK(cluster.model.visits().nodes - before < 4 * teams);
  }
}

}  // namespace
}  // namespace troupe
