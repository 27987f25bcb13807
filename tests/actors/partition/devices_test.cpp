#include "runtime/wording/remedy.hpp"
#include "tests/actors/partition/device_cluster.hpp"

namespace troupe {

using namespace std::chrono_literals;

TEST_CASE("devices: asks of one plan get different devices, and one that is freed is given once its claim is cleared") {
  DeviceCluster cluster;
  cluster.add_host("n", "aab");
  for (const char* key : {"p0", "p1", "p2"}) cluster.ask("borrower", key, cluster.of_kind('a'));
  cluster.settle();
  CHECK(cluster.devices_of("p0") == "n-0");
  CHECK(cluster.devices_of("p1") == "n-1");
  CHECK(cluster.why("borrower").reason->code == Reason::Code::NoRoom);
  CHECK(remedy_for(cluster.why("borrower")).starts_with("Free the devices that it asks for on n"));
  cluster.release("p0");
  cluster.settle(5s);
  CHECK(cluster.devices_of("p2").empty());
  cluster.clear_claims();
  CHECK(cluster.devices_of("p2") == "n-0");
}

TEST_CASE("devices: a waiting ask is placed when a pool with its device comes") {
  DeviceCluster cluster;
  cluster.add_host("n", "a");
  cluster.ask("borrower", "p", cluster.of_kind('b'));
  cluster.settle(5s);
  CHECK(cluster.why("borrower").reason->nodes.contains(NodeRule::NoDevices));
  cluster.add_pool("n", "n", "b");
  cluster.settle();
  CHECK(cluster.devices_of("p") == "n-0");
}

TEST_CASE("devices: a selector that fails on a device that is tried keeps its ask off every node") {
  DeviceCluster cluster;
  cluster.add_host("n1", "a");
  cluster.add_host("n2", "b");
  cluster.ask("borrower", "p", cluster.option("device.attributes['d'].kind == 'a' || device.attributes['d'].no", 1));
  cluster.settle(5s);
  CHECK(cluster.devices_of("p").empty());
  CHECK(sentence_of(*cluster.why("borrower").reason)
            .starts_with("Its devices cannot be chosen: a selector fails on the device n2-0"));
  cluster.pin("n2", "n2-0");
  cluster.settle();
  CHECK(cluster.devices_of("p") == "n1-0");
}

TEST_CASE("devices: a request for all counts as what it gets, and keeps to its queue's maximum") {
  DeviceCluster cluster("{max: {gpu: 3}}");
  cluster.add_host("large", "aaaa");
  cluster.add_host("small1", "aa");
  cluster.add_host("small2", "aa");
  cluster.ask("owner", "p0", cluster.any(std::nullopt));
  cluster.ask("owner", "p1", cluster.any(std::nullopt));
  cluster.settle(5s);
  CHECK(cluster.pods.at("p0").placed->size() == amounts("gpu:2,memory:1"));
  CHECK(cluster.devices_of("p1").empty());
  CHECK(cluster.why("owner").reason->nodes.at(NodeRule::DeviceQuota) == 3);
  CHECK(cluster.want_nodes.empty());
  cluster.release("p0");
  cluster.clear_claims();
  CHECK(cluster.pods.at("p1").node.starts_with("small"));
}

TEST_CASE("devices: a gang whose members would together get more than its quota does not start") {
  DeviceCluster cluster("{max: {gpu: 3}}");
  cluster.add_host("n1", "aa");
  cluster.add_host("n2", "aa");
  cluster.add_gang("g", "root.owner", 2, cluster.any(std::nullopt));
  cluster.settle(5s);
  CHECK(cluster.devices_of("g0") + cluster.devices_of("g1") == "");
}

TEST_CASE("devices: an ask that fails to start waits at its old size, and gets devices again") {
  DeviceCluster cluster("{max: {gpu: 2}}");
  cluster.add_host("n", "aa");
  cluster.ask("owner", "p", cluster.any(std::nullopt));
  cluster.run();
  cluster.pods.at("p").placed = nullptr;
  cluster.send(ReleaseAllocation{"owner", "p", Termination::FailedToStart});
  cluster.run();
  CHECK(cluster.devices_of("p") == "n-0 n-1");
}

TEST_CASE("devices: the second ask of a claim follows the first, and takes nothing more") {
  DeviceCluster cluster;
  cluster.add_host("n1", "aa");
  cluster.add_host("n2", "aa");
  for (const char* key : {"p0", "p1"})
    cluster.put(DeviceCluster::asking("borrower", key, {{{cluster.any()}}}, "shared"));
  cluster.run();
  CHECK(cluster.pods.at("p1").node == cluster.pods.at("p0").node);
  CHECK(cluster.pods.at("p1").placed->size() == amounts("memory:1"));
}

TEST_CASE("devices: a pool that several nodes reach gives each device once, and counts once") {
  DeviceCluster cluster;
  cluster.add_node("n1", "memory:100");
  cluster.add_pool("fabric", "", "aaa");
  cluster.add_node("n2", "memory:100");
  for (const char* key : {"p0", "p1", "p2", "p3"}) cluster.ask("borrower", key, cluster.any());
  cluster.settle(5s);
  CHECK(cluster.devices_of("p2") == "fabric-2");
  CHECK(cluster.devices_of("p3").empty());
  cluster.release("p1");
  cluster.clear_claims();
  CHECK(cluster.devices_of("p3") == "fabric-1");
}

TEST_CASE("devices: a large ask reserves a node, so that small ones cannot starve it") {
  DeviceCluster cluster;
  cluster.add_host("n", "aab");
  cluster.ask("borrower", "old", cluster.of_kind('a'));
  cluster.settle();
  cluster.ask("borrower", "large", cluster.of_kind('a', 2));
  cluster.settle(5s);
  cluster.ask("borrower", "small", cluster.of_kind('a'));
  cluster.settle(60s);
  CHECK(cluster.devices_of("small").empty());
  cluster.release("old");
  cluster.clear_claims();
  CHECK(cluster.devices_of("large") == "n-0 n-1");
}

TEST_CASE("devices: no room is held for an ask or a gang whose devices nothing that ends would free") {
  DeviceCluster cluster;
  cluster.add_host("n", "aab");
  SUBCASE("a stranger holds one") {
    cluster.pin("n", "n-0");
    cluster.ask("borrower", "large", cluster.of_kind('a', 2));
  }
  SUBCASE("too few match") { cluster.add_gang("g", "root.batch", 3, cluster.of_kind('a')); }
  cluster.settle(5s);
  cluster.ask("borrower", "small", cluster.any());
  cluster.settle();
  CHECK_FALSE(cluster.devices_of("small").empty());
}

TEST_CASE("devices: a gang that lacks only a held device is not told that it could never fit") {
  DeviceCluster cluster;
  cluster.add_host("n1", "aaaa");
  cluster.ask("borrower", "holder", cluster.any());
  cluster.settle();
  cluster.add_gang("g", "root.batch", 2, cluster.any(2));
  cluster.settle();
  CHECK(remedy_for(cluster.why("g")).starts_with("Free or add room"));
}

TEST_CASE("devices: a pod's later claim does not take the device that an earlier one has with admin access") {
  DeviceCluster cluster;
  cluster.add_host("n1", "aa");
  DeviceOption watching = cluster.any();
  watching.admin_access = true;
  Ask ask = DeviceCluster::asking("borrower", "p", {{{cluster.any()}}});
  ask.traits = std::make_shared<const Traits>(Traits{
      .constraints = std::make_shared<const Constraints>(Constraints{
          .devices = std::make_shared<const DeviceNeeds>(DeviceNeeds{{{{{watching}}}, {{{cluster.any()}}}}})}),
      .claims = std::make_shared<const DeviceClaims>(DeviceClaims{{"watch", "use"}, ask.traits->claims->counted})});
  cluster.put(ask);
  cluster.run();
  CHECK(cluster.devices_of("p") == "n1-0 n1-1");
}

TEST_CASE("devices: room is held for the first gang, which starts whole") {
  DeviceCluster cluster;
  cluster.add_host("n1", "aa");
  cluster.add_host("n2", "aa");
  cluster.ask("borrower", "old", cluster.any());
  cluster.settle();
  cluster.add_gang("g", "root.batch", 4, cluster.any());
  cluster.settle(5s);
  cluster.ask("borrower", "new", cluster.any());
  cluster.settle(1s);
  CHECK(cluster.devices_of("new") + cluster.devices_of("g0") == "");
  cluster.release("old");
  cluster.settle(1s);
  CHECK(cluster.devices_of("new") + cluster.devices_of("g0") == "");
  cluster.clear_claims();
  for (const char* key : {"g0", "g1", "g2", "g3"}) CHECK_FALSE(cluster.devices_of(key).empty());
}

TEST_CASE("devices: a lost member's device is kept for its replacement while the old claim is cleared") {
  DeviceCluster cluster;
  cluster.add_host("n", "aa");
  cluster.add_gang("g", "root.batch", 2, cluster.any());
  cluster.settle();
  cluster.ask("borrower", "other", cluster.any());
  const Ask member = cluster.pods.at("g1").ask;
  cluster.release("g1");
  cluster.put(DeviceCluster::with_own_claim(member, "g2"));
  cluster.settle(5s);
  cluster.clear_claims();
  CHECK(cluster.devices_of("g2") == "n-1");
}

TEST_CASE("devices: preemption takes the holder of the device that is wanted, and waits for its claim") {
  const std::string_view kinds = [] {
    std::string_view chosen;
    SUBCASE("the node is full") { chosen = "abb"; }
    SUBCASE("other devices are free") { chosen = "abbb"; }
    return chosen;
  }();
  DeviceCluster cluster;
  cluster.add_host("n", kinds);
  for (const char* key : {"p0", "p1", "p2"}) cluster.ask("borrower", key, cluster.any());
  cluster.settle();
  cluster.ask("owner", "mine", cluster.of_kind('a'));
  cluster.settle(3s);
  CHECK(cluster.victims() == "p0");
  cluster.confirm_releases();
  cluster.ask("borrower", "again", cluster.of_kind('a'));
  cluster.settle(20s);
  CHECK(cluster.victims().empty());
  cluster.clear_claims();
  CHECK(cluster.devices_of("mine") == "n-0");
}

TEST_CASE("devices: preemption for a matched pair takes the one holder that completes a pair") {
  DeviceCluster cluster;
  cluster.add_host("n", "aabb");
  cluster.ask("borrower", "p0", cluster.of_kind('a'));
  cluster.ask("borrower", "p1", cluster.of_kind('b'));
  cluster.ask("borrower", "p2", cluster.of_kind('b'));
  cluster.settle();
  cluster.put(DeviceCluster::asking("owner", "mine", {{{cluster.any(2)}}, {{{}, "d/kind"}}}));
  cluster.settle(3s);
  CHECK(cluster.victims() == "p0");
}

TEST_CASE("devices: a request for all evicts only where all fit its guarantee") {
  DeviceCluster cluster;
  cluster.add_host("large", "aaa");
  cluster.ask("borrower", "p0", cluster.any());
  cluster.settle();
  cluster.ask("owner", "mine", cluster.any(std::nullopt));
  cluster.settle(3s);
  CHECK(cluster.victims().empty());
  cluster.release("mine");
  cluster.add_host("small", "bb");
  cluster.ask("borrower", "p1", cluster.of_kind('b'));
  cluster.settle();
  cluster.ask("owner", "second", cluster.any(std::nullopt));
  cluster.settle(3s);
  CHECK(cluster.victims() == "p1");
}

TEST_CASE("devices: a gang evicts for all its members, and starts once their claims are cleared") {
  DeviceCluster cluster;
  cluster.add_host("n", "abab");
  for (const char* key : {"p0", "p1", "p2", "p3"}) cluster.ask("borrower", key, cluster.any());
  cluster.settle();
  cluster.add_gang("g", "root.owner", 2, cluster.of_kind('a'));
  cluster.settle(3s);
  CHECK(cluster.victims() == "p0 p2");
  cluster.confirm_releases();
  cluster.ask("borrower", "again", cluster.any());
  cluster.settle(20s);
  CHECK(cluster.victims().empty());
  cluster.clear_claims();
  CHECK(cluster.devices_of("g0") + " " + cluster.devices_of("g1") == "n-0 n-2");
}

TEST_CASE("devices: preemption frees a shared pool from other nodes, and nobody takes what it has freed") {
  DeviceCluster cluster;
  for (const char* node : {"n1", "n2", "n3"}) cluster.add_node(node, "memory:1");
  cluster.add_pool("fabric", "", "aa");
  cluster.ask("borrower", "p0", cluster.any());
  cluster.ask("borrower", "p1", cluster.any());
  cluster.settle();
  cluster.ask("owner", "mine", cluster.any(2));
  cluster.settle(3s);
  REQUIRE(cluster.victims() == "p0 p1");
  cluster.release("p0", cluster.released.extract("p0").mapped());
  cluster.add_node("n4", "memory:1");
  cluster.ask("borrower", "again", cluster.any());
  cluster.clear_claims();
  CHECK(cluster.devices_of("again").empty());
  cluster.confirm_releases();
  cluster.clear_claims();
  CHECK(cluster.devices_of("mine") == "fabric-0 fabric-1");
}

}  // namespace troupe
