#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

PeerTerm peers(const std::string& role, const std::string& topology) {
  return {.labels = {{"role", Requirement::Test::In, {role}}}, .scopes = {"ns"}, .topology = topology};
}

Ask pod(const std::string& application, const std::string& key, const std::string& role, Constraints constraints = {}) {
  Traits traits{std::make_shared<const Constraints>(std::move(constraints)), "ns", {}, {{"role", role}}};
  return {.key = key,
          .application = application,
          .shape = shape_of("memory:1"),
          .traits = std::make_shared<const Traits>(std::move(traits)),
          .may_be_preempted = true,
          .may_preempt = true};
}

Ask member(const std::string& key, bool placeholder, Constraints constraints = {}) {
  Ask ask = pod("gang", key, "member", std::move(constraints));
  ask.task_group = "workers";
  ask.placeholder = placeholder;
  return ask;
}

NodeTraits host(const std::string& name) { return {.labels = {{"host", name}}}; }

NodeNeeds only_on(const std::string& name) {
  return {.choices = {{NodeRule::NodeSelector, {{{"host", Requirement::Test::In, {name}}}}}}};
}

Constraints port_80() { return {.ports = {{"TCP", "", 80}}}; }

}  // namespace

TEST_CASE("a selector's tests") {
  using enum Requirement::Test;
  const Tags labels{{"cores", "16"}, {"disk", "ssd"}};
  const auto holds = [&](Requirement requirement) { return matches({std::move(requirement)}, labels, "n1"); };
  CHECK(holds({"disk", In, {"hdd", "ssd"}}));
  CHECK_FALSE(holds({"gpu", In, {""}}));
  CHECK(holds({"gpu", NotIn, {"a"}}));
  CHECK_FALSE(holds({"disk", NotIn, {"ssd"}}));
  CHECK((holds({"disk", Exists}) && holds({"gpu", Absent}) && !holds({"disk", Absent})));
  CHECK((holds({"cores", Greater, {"9"}}) && holds({"cores", Less, {"100"}}) && !holds({"cores", Less, {"16"}})));
  CHECK_FALSE(holds({"disk", Greater, {"1"}}));
  CHECK((holds({"", In, {"n1"}, true}) && !holds({"", NotIn, {"n1"}, true})));
}

TEST_CASE("an ask that waits for a peer is placed as soon as the peer is, ahead of later asks") {
  TypedCluster cluster;
  cluster.add_node("n1", "memory:2", host("n1"));
  cluster.add_application("job", "root.owner");
  cluster.put(pod("job", "a-follower", "follower", {.affinity = {peers("leader", "host")}}));
  cluster.put(pod("job", "b-leader", "leader"));
  cluster.put(pod("job", "c-other", "other"));
  cluster.run();
  CHECK(cluster.pods["a-follower"].node == "n1");
  CHECK(cluster.pods["c-other"].node == "");
}

TEST_CASE("a real ask's constraints in a replacement") {
  TypedCluster cluster;
  for (const char* name : {"n1", "n2"}) cluster.add_node(name, "memory:2", host(name));
  cluster.add_application("gang", "root.owner", "memory:2");
  cluster.put(member("p1", true), "n1");

  SUBCASE("choose the placeholder on a node that it may use") {
    cluster.put(member("p2", true), "n2");
    cluster.put(member("r", false, {.node = only_on("n2")}));
    cluster.run();
    CHECK(cluster.released == std::map<std::string, Termination>{{"p2", Termination::PlaceholderReplaced}});
  }
  SUBCASE("do not count the placeholder that it replaces") {
    cluster.put(member("r", false, {.node = only_on("n1"), .anti_affinity = {peers("member", "host")}}));
    cluster.run();
    cluster.confirm_releases();
    cluster.run();
    CHECK(cluster.pods["r"].node == "n1");
  }
  SUBCASE("hold from the start of the swap, against the same batch and later ones") {
    cluster.put(member("p2", true), "n1");
    for (const char* key : {"r1", "r2"}) cluster.put(member(key, false, port_80()));
    cluster.run();
    cluster.add_node("n3", "memory:1", host("n3"));
    cluster.add_application("job", "root.owner");
    cluster.put(pod("job", "late", "other", port_80()));
    cluster.run();
    cluster.confirm_releases();
    cluster.run();
    CHECK(cluster.pods["r1"].node + cluster.pods["r2"].node + cluster.pods["late"].node == "n1n2n3");
  }
  SUBCASE("end with the swap if it is cancelled") {
    cluster.put(member("r", false, port_80()));
    cluster.add_application("job", "root.owner");
    cluster.put(pod("job", "late", "other", {.node = only_on("n1"), .ports = port_80().ports}));
    cluster.run();
    REQUIRE(cluster.pods["late"].node == "");
    cluster.release("r");
    cluster.run();
    CHECK(cluster.pods["late"].node == "n1");
  }
}

TEST_CASE("a whole gang's constraints hold among its members, and a failed try leaves no trace") {
  TypedCluster cluster;
  for (const char* name : {"n1", "n2"}) cluster.add_node(name, "memory:4", host(name));
  cluster.add_application("gang", "root.batch", "memory:3");
  for (const char* key : {"p1", "p2", "p3"})
    cluster.put(member(key, true, {.anti_affinity = {peers("member", "host")}}));
  cluster.add_application("job", "root.owner");
  cluster.put(pod("job", "shy", "other", {.anti_affinity = {peers("member", "host")}}));
  cluster.run();
  CHECK(cluster.pods["p1"].node + cluster.pods["p2"].node + cluster.pods["p3"].node == "");
  CHECK(cluster.pods["shy"].node == "n1");
  cluster.release("shy");
  cluster.add_node("n3", "memory:4", host("n3"));
  cluster.run();
  CHECK(cluster.pods["p1"].node + cluster.pods["p2"].node + cluster.pods["p3"].node == "n1n2n3");
}

TEST_CASE("an ask reserves only a node that it may use, and gives it up once it may not") {
  TypedCluster cluster;
  cluster.add_application("job", "root.borrower");
  for (const char* name : {"n1", "n2"}) {
    cluster.add_node(name, "memory:1", host(name));
    cluster.put(pod("job", name, "other"), name);
  }
  cluster.add_node("n3", "memory:1", host("n3"));
  cluster.put(pod("job", "waiting", "other", {.node = only_on("n2")}));
  const auto reserved = [&] {
    cluster.run(3s);
    std::string names;
    for (const NodeViewPtr& node : cluster.core.query({.partition = "default", .nodes = {true}}).nodes) {
      if (!node->room.reservations.empty()) names += node->node->name;
    }
    return names;
  };
  CHECK(reserved() == "n2");
  cluster.relabel("n2", {.labels = host("n2").labels, .cordoned = true});
  CHECK(reserved() == "");
}

TEST_CASE("a preemptor with constraints") {
  TypedCluster cluster;
  cluster.add_application("borrower", "root.borrower");
  cluster.add_application("owner", "root.owner");
  for (const char* name : {"n1", "n2"}) cluster.add_node(name, "memory:2", host(name));
  cluster.put(pod("borrower", "a", "other"), "n1");
  cluster.put(pod("borrower", "b", "other"), "n1");
  cluster.put(pod("borrower", "web", "web", port_80()), "n2");
  cluster.put(pod("borrower", "cache", "cache"), "n2");
  const auto victims_of = [&](Constraints constraints) {
    cluster.put(pod("owner", "x", "x", std::move(constraints)));
    cluster.run(20s);
    std::string victims;
    for (const auto& [key, type] : cluster.released) victims += key;
    cluster.confirm_releases();
    cluster.run();
    CHECK(cluster.pods["x"].node == (victims.empty() ? "" : "n2"));
    return victims;
  };

  SUBCASE("evicts on a node that it may use") { CHECK(victims_of({.node = only_on("n2")}) == "cache"); }
  SUBCASE("evicts nobody if it may use none") { CHECK(victims_of({.node = only_on("n9")}) == ""); }
  SUBCASE("evicts the holder of its port") {
    CHECK(victims_of({.node = only_on("n2"), .ports = port_80().ports}) == "web");
  }
  SUBCASE("evicts the peer that it shuns") {
    CHECK(victims_of({.node = only_on("n2"), .anti_affinity = {peers("web", "host")}}) == "web");
  }
  SUBCASE("spares the peer that it needs") { CHECK(victims_of({.affinity = {peers("cache", "host")}}) == "web"); }
}

TEST_CASE("every kind of preemptor spares a disruption budget, and breaks it with no more victims than it needs") {
  const auto victims_of = [](const std::string& kind, std::string_view size) {
    TypedCluster cluster;
    cluster.add_node("n1", "memory:3", host("n1"));
    cluster.add_application("old", "root.borrower");
    cluster.put(pod("old", "small", "any"), "n1");
    Ask guarded = pod("old", "guarded", "any");
    guarded.shape = shape_of("memory:2");
    guarded.traits = std::make_shared<const Traits>(
        Traits{.constraints = guarded.traits->constraints, .disruption_budgets = {"db"}});
    cluster.put(guarded, "n1");
    cluster.core.submit({"default", {SetDisruptionBudget{"db", 0}}});
    const bool is_gang = kind == "gang";
    cluster.add_application({.name = "gang",
                             .queue = "root.owner",
                             .user = {"u"},
                             .gang = amounts(is_gang ? size : "-"),
                             .topology = is_gang ? "host" : ""});
    Ask ask = is_gang ? member("x", true) : pod("gang", "x", "any");
    ask.shape = shape_of(size);
    if (kind == "tied") {
      ask.required_node = "n1";
      cluster.add_node("n2", "memory:9");  // or the root would have no headroom
    }
    cluster.put(ask);
    cluster.run(5s);
    std::string victims;
    for (const auto& [key, type] : cluster.released) victims += key;
    return victims;
  };
  for (const std::string kind : {"plain", "tied", "gang"}) {
    CAPTURE(kind);
    CHECK(victims_of(kind, "memory:1") == "small");
    CHECK(victims_of(kind, "memory:2") == "guarded");
    CHECK(victims_of(kind, "memory:3") == "guardedsmall");
  }
}

TEST_CASE("an ask that requires a node still needs its constraints to hold there") {
  TypedCluster cluster;
  cluster.add_application("job", "root.owner");
  cluster.add_node("n1", "memory:2", {.taints = {{"gpu", "", "NoSchedule"}}});
  Ask tied = pod("job", "tied", "daemon");
  tied.required_node = "n1";
  cluster.put(tied);
  cluster.put(pod("job", "tolerant", "other", {.node = {.tolerations = {{"gpu"}}}}));
  cluster.run(3s);
  CHECK(cluster.pods["tied"].node == "");
  CHECK(cluster.pods["tolerant"].node == "n1");
  cluster.relabel("n1", {});
  cluster.run();
  CHECK(cluster.pods["tied"].node == "n1");
}

}  // namespace troupe
