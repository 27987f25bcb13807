// The policy `compact` and preferences, for single asks, gangs and reservations.
#include "tests/actors/partition/device_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Hosts = std::multiset<std::string>;

struct ChoosingCluster : TypedCluster {
  ChoosingCluster() {
    core.start_over(
        load_config("partitions: [{name: default, queues: [{name: team, submitacl: '*'}]}]", Platform::Kubernetes)
            .configuration);
    add_application("job", "root.team");
    add_application("others", "root.team");
  }

  static Ask pod(const std::string& application, const std::string& key, std::string_view size,
                 Constraints rules = {}) {
    Traits traits{std::make_shared<const Constraints>(std::move(rules)), "ns", {}, {{"app", application}}};
    return {.key = key,
            .application = application,
            .shape = shape_of(size),
            .traits = std::make_shared<const Traits>(std::move(traits))};
  }
  void occupy(const std::string& node, std::string_view size, Constraints rules = {}) {
    put(pod("others", "on-" + node, size, std::move(rules)), node);
  }
  // The node that one more pod gets.
  std::string place(std::string_view size, Constraints rules = {}) {
    const std::string key = "pod-" + std::to_string(pods.size());
    put(pod("job", key, size, std::move(rules)));
    run();
    return pods.at(key).node;
  }
  Hosts place_gang(const std::vector<std::string>& sizes, const Constraints& rules = {},
                   const std::string& topology = "") {
    add_application({.name = "gang",
                     .queue = "root.team",
                     .user = {"u"},
                     .topology = topology,
                     .gang_rules = std::make_shared<const GangRules>(GangRules{{std::ssize(sizes)}, true})});
    for (std::size_t index = 0; index < sizes.size(); ++index)
      put(pod("gang", "m" + std::to_string(index), sizes[index], rules));
    run();
    Hosts hosts;
    for (std::size_t index = 0; index < sizes.size(); ++index) hosts.insert(pods.at("m" + std::to_string(index)).node);
    return hosts;
  }
  // A name is a zone and a number.
  void add_hosts(std::initializer_list<std::string> names, std::string_view room = "memory:8") {
    for (const std::string& name : names) add_node(name, room, {{{"host", name}, {"zone", name.substr(0, 1)}}});
  }
};

PreferredNodes in_zone(const std::string& zone, std::int32_t weight = 1) {
  return {weight, {{"zone", Requirement::Test::In, {zone}}}};
}

PeerTerm pods_of_app(const std::string& application, const std::string& topology) {
  return {.labels = {{"app", Requirement::Test::In, {application}}}, .scopes = {"ns"}, .topology = topology};
}

}  // namespace

TEST_CASE_FIXTURE(ChoosingCluster, "compact: GPUs are packed, and other pods spread over the nodes that have none") {
  add_hosts({"g1", "g2"}, "memory:16,gpu:4");
  add_hosts({"p1", "p2"}, "memory:2");
  for (const char* node : {"p1", "p2", "p1", "p2"}) CHECK(place("memory:1") == node);
  for (const char* node : {"g1", "g1", "g1", "g1", "g2"}) CHECK(place("memory:1,gpu:1") == node);
  CHECK(place("memory:1") == "g1");
}

TEST_CASE_FIXTURE(ChoosingCluster, "compact: a node in use goes before a whole one with as many GPUs free") {
  add_hosts({"a1"}, "memory:16,gpu:4");
  add_hosts({"b1"}, "memory:16,gpu:8");
  occupy("b1", "memory:4,gpu:4");
  CHECK(place("memory:1,gpu:1") == "b1");
}

TEST_CASE_FIXTURE(ChoosingCluster, "compact: GPUs are not left without memory, or as few as can be") {
  // Each GPU needs 2 of memory: half of its share.
  add_hosts({"g1", "g2"}, "memory:16,gpu:4");
  occupy("g1", "memory:10,gpu:1");
  SUBCASE("what leaves enough stays") { CHECK(place("memory:2,gpu:1") == "g1"); }
  SUBCASE("what does not moves on") { CHECK(place("memory:3,gpu:1") == "g2"); }
  SUBCASE("a pod without GPUs too") { CHECK(place("memory:1") == "g2"); }
  SUBCASE("a gang's members too") { CHECK(place_gang({"memory:3,gpu:1", "memory:3,gpu:1"}) == Hosts{"g2", "g2"}); }
  SUBCASE("where both lose, the smaller loss") {
    occupy("g2", "memory:7");
    CHECK(place("memory:4") == "g2");
  }
}

TEST_CASE_FIXTURE(ChoosingCluster, "compact: a pod without GPUs reserves a node that has none") {
  // By the room that would idle, it would reserve g1.
  add_hosts({"g1"}, "memory:8,gpu:1");
  add_hosts({"p1"}, "memory:8,pods:9");
  occupy("g1", "memory:1,gpu:1");
  occupy("p1", "memory:1");
  CHECK(place("memory:8") == "");
  run(3s);
  CHECK(place("memory:1") == "g1");
}

TEST_CASE_FIXTURE(ChoosingCluster, "preferences: they go before the node policy, which breaks their ties") {
  add_hosts({"a1", "b1", "b2"}, "memory:2");
  const Constraints rules{.preferred = {.nodes = {in_zone("b")}}};
  for (const char* node : {"b1", "b2", "b1", "b2", "a1"}) CHECK(place("memory:1", rules) == node);
}

TEST_CASE_FIXTURE(ChoosingCluster, "preferences: a soft taint outweighs one other kind, but not two") {
  add_hosts({"a1"});
  add_node("b1", "memory:8", {.labels = {{"zone", "b"}}, .soft_taints = {{"spot", "", "PreferNoSchedule"}}});
  occupy("b1", "memory:1");
  Constraints rules{.preferred = {.nodes = {in_zone("b", 100)}}};
  CHECK(place("memory:1", rules) == "a1");
  SUBCASE("tolerated") { rules.node.tolerations = {{"spot"}}; }
  SUBCASE("with a peer") { rules.preferred.peers = {{1, pods_of_app("others", "zone")}}; }
  CHECK(place("memory:1", rules) == "b1");
}

TEST_CASE_FIXTURE(ChoosingCluster, "preferences: running pods draw and repel a pod that has no terms") {
  add_hosts({"a1", "b1"});
  Constraints theirs;
  SUBCASE("preferred affinity") { theirs.preferred.peers = {{5, pods_of_app("job", "zone")}}; }
  SUBCASE("required affinity") { theirs.affinity = {pods_of_app("job", "zone")}; }
  SUBCASE("preferred anti-affinity") {
    occupy("a1", "memory:1", {.preferred = {.peers = {{-5, pods_of_app("job", "zone")}}}});
  }
  occupy("b1", "memory:4", theirs);
  CHECK(place("memory:1") == "b1");
}

TEST_CASE_FIXTURE(ChoosingCluster, "preferences: each member of a gang sees those before it") {
  add_hosts({"a1", "a2", "a3", "b1"}, "memory:8,gpu:8");
  const Constraints rules{.preferred = {.spreads = {{pods_of_app("gang", "zone")}}}};
  CHECK(place_gang({"gpu:1", "gpu:1", "gpu:1", "gpu:1"}, rules) == Hosts{"a1", "a1", "b1", "b1"});
}

TEST_CASE_FIXTURE(ChoosingCluster, "preferences: a gang takes the domain that it prefers, if it fits there") {
  add_hosts({"a1", "a2", "b1", "b2", "b3", "c1"});
  const auto hosts_preferring = [&](const std::string& zone) {
    return place_gang({"memory:8", "memory:8"}, {.preferred = {.nodes = {in_zone(zone)}}}, "zone");
  };
  SUBCASE("it fits") { CHECK(hosts_preferring("b") == Hosts{"b1", "b2"}); }
  SUBCASE("it does not") { CHECK(hosts_preferring("c") == Hosts{"a1", "a2"}); }
}

TEST_CASE_FIXTURE(ChoosingCluster, "preferences: they do not keep a gang from starting") {
  // The members must share a zone, and the first would go to one that holds no second.
  add_hosts({"a1", "a2", "b1"});
  const Constraints rules{.preferred = {.nodes = {in_zone("b")}}, .affinity = {pods_of_app("gang", "zone")}};
  CHECK(place_gang({"memory:8", "memory:8"}, rules) == Hosts{"a1", "a2"});
}

TEST_CASE_FIXTURE(ChoosingCluster, "preferences: a placeholder goes where it prefers, and its member follows") {
  add_hosts({"a1", "b1"});
  add_application("gang", "root.team", "memory:1");
  for (const char* key : {"placeholder", "member"}) {
    Ask ask = pod("gang", key, "memory:1", {.preferred = {.nodes = {in_zone("b")}}});
    ask.task_group = "workers";
    ask.placeholder = ask.key == "placeholder";
    put(ask);
    run();
  }
  confirm_releases();
  run();
  CHECK(pods.at("member").node == "b1");
}

TEST_CASE("preferences: a request with options goes where it gets the earliest") {
  DeviceCluster cluster;
  const auto place = [&](const std::string& key, const DeviceRequest& options) {
    cluster.put(DeviceCluster::asking("borrower", key, {{options}}));
    cluster.settle();
    return cluster.pods.at(key).node;
  };
  SUBCASE("by the kind of device, behind more nodes than are sampled") {
    for (int number = 100; number < 210; ++number) cluster.add_host("n" + std::to_string(number), "c");
    cluster.add_host("y", "b");
    cluster.add_host("z", "a");
    const DeviceRequest options{cluster.of_kind('a'), cluster.of_kind('b'), cluster.of_kind('c')};
    CHECK(place("first", options) == "z");
    CHECK(place("second", options) == "y");
    CHECK(place("third", options) == "n100");
  }
  SUBCASE("by what is free") {
    for (const char* name : {"n1", "n2"}) cluster.add_host(name, "ab");
    cluster.put(DeviceCluster::asking("borrower", "held", {{{cluster.of_kind('a')}}}));
    cluster.put({.key = "load", .application = "borrower", .shape = shape_of("memory:50")}, "n2");
    cluster.settle();
    REQUIRE(cluster.pods.at("held").node == "n1");
    CHECK(place("first", {cluster.of_kind('a'), cluster.of_kind('b')}) == "n2");
  }
}

}  // namespace troupe
