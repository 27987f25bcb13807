// Queue preemption in what the .case files cannot say: terminating pods, ports and peers.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

struct ContestedCluster : TypedCluster {
  using Keys = std::vector<std::string>;

  ContestedCluster() {
    add_application("squatter", "root.borrower");
    add_application("job", "root.owner");
    add_application({.name = "gang",
                     .queue = "root.owner",
                     .user = {"u"},
                     .gang_rules = std::make_shared<const GangRules>(GangRules{{2}, true})});
  }
  void add_host(const std::string& name, int memory, const std::string& zone = "a") {
    add_node(name, fmt::format("memory:{}", memory), {.labels = {{"host", name}, {"zone", zone}}});
  }
  // Its one label is its key without the digits.
  static Ask pod(const std::string& application, const std::string& key, Constraints constraints = {},
                 Traits traits = {}) {
    traits.constraints = std::make_shared<const Constraints>(std::move(constraints));
    traits.scope = "ns";
    traits.labels = {{"role", key.substr(0, key.find_first_of("0123456789"))}};
    return {.key = key,
            .application = application,
            .shape = shape_of("memory:1"),
            .traits = std::make_shared<const Traits>(std::move(traits)),
            .may_be_preempted = true,
            .may_preempt = true};
  }
  static PeerTerm role(const std::string& name, const std::string& topology) {
    return {.labels = {{"role", Requirement::Test::In, {name}}}, .scopes = {"ns"}, .topology = topology};
  }
  // All that are not confirmed yet.
  Keys victims() {
    run(std::chrono::seconds(4));
    Keys keys;
    for (const auto& [key, type] : released) keys.push_back(key);
    return keys;
  }
  bool all_run_after_the_evictions() {
    confirm_releases();
    return victims().empty() && std::ranges::none_of(pods, [](const auto& each) { return each.second.node.empty(); });
  }
};

TEST_CASE_FIXTURE(ContestedCluster, "a terminating pod spares a running one, until it is overdue") {
  add_host("n1", 2);
  put(pod("squatter", "leaving", {}, {.terminating = true}), "n1");
  put(pod("squatter", "working"), "n1");
  put(pod("job", "k"));
  CHECK(victims().empty());
  put(pod("squatter", "leaving", {}, {.terminating = true, .overdue = true}), "n1");
  CHECK(victims() == Keys{"working"});
  CHECK(all_run_after_the_evictions());
}

TEST_CASE_FIXTURE(ContestedCluster, "a preemptor whose node is tainted tries another") {
  for (const char* name : {"n1", "n2"}) {
    add_host(name, 1);
    put(pod("squatter", std::string("on-") + name), name);
  }
  put(pod("job", "k"));
  REQUIRE(victims() == Keys{"on-n1"});
  relabel("n1", {.taints = {{"broken", "", "NoSchedule"}}});
  CHECK(victims() == Keys{"on-n1", "on-n2"});
}

TEST_CASE_FIXTURE(ContestedCluster, "a gang evicts for a host port, though it has room") {
  const Constraints listens{.ports = {{.number = 80}}};
  for (const char* name : {"n1", "n2"}) {
    add_host(name, 9);
    put(pod("squatter", std::string("server-") + name, listens), name);
    put(pod("squatter", std::string("quiet-") + name), name);
    put(pod("gang", std::string("member-") + name, listens));
  }
  CHECK(victims() == Keys{"server-n1", "server-n2"});
  CHECK(all_run_after_the_evictions());
}

TEST_CASE_FIXTURE(ContestedCluster, "an ask that requires its node evicts for a host port, but no higher priority") {
  const Constraints listens{.ports = {{.number = 80}}};
  add_host("n1", 9);
  Ask server = pod("squatter", "server", listens);
  Ask agent = pod("job", "agent", listens);
  agent.required_node = "n1";
  server.priority = 1;
  SUBCASE("an equal one") { agent.priority = 1; }
  SUBCASE("a higher one") { agent.priority = 0; }
  put(server, "n1");
  put(agent);
  CHECK(victims() == (agent.priority == 1 ? Keys{"server"} : Keys()));
}

TEST_CASE_FIXTURE(ContestedCluster, "a gang evicts the peer that it must avoid, and spares the one that it needs") {
  add_host("n1", 4);
  for (const char* key : {"noisy", "other1", "other2", "cache"}) put(pod("squatter", key), "n1");
  const Constraints picky{.affinity = {role("cache", "host")}, .anti_affinity = {role("noisy", "host")}};
  for (const char* key : {"member1", "member2"}) put(pod("gang", key, picky));
  CHECK(victims() == Keys{"noisy", "other2"});
  CHECK(all_run_after_the_evictions());
}

TEST_CASE_FIXTURE(ContestedCluster, "asks that exclude each other do not evict for one place") {
  for (const auto& [name, zone] : {std::pair{"a1", "a"}, {"a2", "a"}, {"b1", "b"}}) {
    add_host(name, 1, zone);
    put(pod("squatter", std::string("on-") + name), name);
  }
  const Constraints apart{.anti_affinity = {role("replica", "zone")}};
  for (const char* key : {"replica1", "replica2", "replica3"}) put(pod("job", key, apart));
  CHECK(victims() == Keys{"on-a1", "on-b1"});
}

}  // namespace
}  // namespace troupe
