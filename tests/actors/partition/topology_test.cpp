// Gangs with a required or a preferred topology, from their start to their later members.
#include "messages/advice.hpp"
#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Places = std::multiset<std::string>;

// Each node takes one member. A node's name is its zone, its rack and a number, as in `a1-2`.
struct Racks : TypedCluster {
  void add_nodes(std::initializer_list<std::string> names) {
    for (const std::string& name : names)
      add_node(name, "memory:1", {.labels = {{"rack", name.substr(0, 2)}, {"zone", name.substr(0, 1)}}});
  }

  static Ask member_of(const std::string& gang, int number) {
    return {.key = gang + std::to_string(number),
            .application = gang,
            .shape = shape_of("memory:1"),
            .may_be_preempted = true,
            .may_preempt = true};
  }

  // A gang for life, in a queue that does not place gangs whole.
  void add_gang(const std::string& name, int members, const std::string& required, std::vector<std::string> preferred,
                const std::string& queue = "root.borrower") {
    add_application({.name = name,
                     .queue = queue,
                     .user = {"u"},
                     .topology = required,
                     .preferred_topology = std::move(preferred),
                     .gang_rules = std::make_shared<const GangRules>(GangRules{{members}, true})});
    for (int number = 0; number < members; ++number) put(member_of(name, number));
    run();
  }

  void occupy(const std::string& node) {
    add_application("on " + node, "root.borrower");
    put(member_of("on " + node, 0), node);
  }

  // The first `letters` of the nodes of the gang's pods; empty for one that waits.
  Places places_of(const std::string& gang, std::size_t letters) const {
    Places places;
    for (const auto& [key, pod] : pods) {
      if (pod.ask.application == gang) places.insert(pod.node.substr(0, letters));
    }
    return places;
  }
  Places racks_of(const std::string& gang) const { return places_of(gang, 2); }
  Places zones_of(const std::string& gang) const { return places_of(gang, 1); }
};

TEST_CASE_FIXTURE(Racks, "topology: a gang takes the narrowest preferred domain that fits now, or else any nodes") {
  add_nodes({"a1-1", "a1-2", "a2-1", "b1-1", "b1-2", "b2-1", "b2-2", "c1-1"});
  add_gang("wide", 4, "", {"rack", "zone"});
  CHECK(zones_of("wide") == Places{"b", "b", "b", "b"});
  add_gang("pair", 2, "", {"rack", "zone"});
  CHECK(racks_of("pair") == Places{"a1", "a1"});
  add_gang("rest", 2, "", {"no-such-label", "rack", "zone"});
  CHECK(racks_of("rest") == Places{"a2", "c1"});
}

TEST_CASE_FIXTURE(Racks, "topology: the preferred domain lies within the required one") {
  for (const std::string zone : {"a", "b"}) add_node(zone + "-shared", "memory:1", {{{"rack", "r"}, {"zone", zone}}});
  add_gang("job", 2, "zone", {"rack"});
  CHECK(zones_of("job") == Places{"", ""});
  add_nodes({"b1-1"});
  run();
  CHECK(zones_of("job") == Places{"b", "b"});
  add_nodes({"c1-1", "c2-1", "c2-2"});
  add_gang("next", 2, "zone", {"rack"});
  CHECK(racks_of("next") == Places{"c2", "c2"});
}

TEST_CASE_FIXTURE(Racks, "topology: placeholders with only a preferred topology are placed whole in any queue") {
  add_nodes({"a1-1"});
  add_application({.name = "job",
                   .queue = "root.borrower",
                   .user = {"u"},
                   .gang = amounts("memory:2"),
                   .preferred_topology = {"rack"}});
  for (const int number : {0, 1}) {
    Ask placeholder = member_of("job", number);
    placeholder.task_group = "workers";
    placeholder.placeholder = true;
    put(placeholder);
  }
  run();
  CHECK(racks_of("job") == Places{"", ""});
  add_nodes({"b1-1"});
  run();
  CHECK(racks_of("job") == Places{"a1", "b1"});
}

TEST_CASE_FIXTURE(Racks, "topology: a member above the minimum stays in the required domain, and is told so") {
  add_nodes({"a1-1", "b1-1", "b1-2", "b1-3"});
  add_application({.name = "job",
                   .queue = "root.borrower",
                   .user = {"u"},
                   .topology = "rack",
                   .gang_rules = std::make_shared<const GangRules>(GangRules{{2}, true})});
  for (int number = 0; number < 4; ++number) put(member_of("job", number));
  run(5s);
  CHECK(racks_of("job") == Places{"", "b1", "b1", "b1"});

  const Explanation why = core.query({.partition = "default", .explain = {"job"}}).explanations.at(0);
  CHECK(why.reasons.at(0).reason->nodes.at(NodeRule::GangDomain) == 1);
  CHECK(why.reasons.at(0).advice->node->node.starts_with("b1"));

  // It has reserved no node outside its domain.
  add_application("other", "root.borrower");
  put(member_of("other", 0));
  run();
  CHECK(racks_of("other") == Places{"a1"});
}

TEST_CASE_FIXTURE(Racks, "topology: a replacement and its vacancy stay in the required domain") {
  add_nodes({"a1-1", "b1-1", "b1-2"});
  add_gang("job", 2, "rack", {});
  remove_node(std::string(pods.at("job0").node));
  run();
  add_application("other", "root.borrower");
  put(member_of("other", 0));
  run();
  CHECK(racks_of("other") == Places{"a1"});
  release("other0");
  put(member_of("job", 2));
  run(5s);
  CHECK(racks_of("job") == Places{"", "b1"});
  add_nodes({"b1-3"});
  run();
  CHECK(racks_of("job") == Places{"b1", "b1"});
}

TEST_CASE_FIXTURE(Racks, "topology: a later member preempts only in the required domain") {
  add_nodes({"b1-1", "b1-2"});
  add_gang("job", 2, "rack", {}, "root.owner");
  add_nodes({"a1-1", "b1-3", "c1-1"});
  for (const char* node : {"a1-1", "b1-3", "c1-1"}) occupy(node);
  run();
  SUBCASE("above the minimum") {}
  SUBCASE("as a replacement") { remove_node(std::string(pods.at("job0").node)); }
  run();
  put(member_of("job", 2));
  run(5s);
  REQUIRE(released.size() == 1);
  CHECK(released.contains("on b1-30"));
  confirm_releases();
  run();
  CHECK(pods.at("job2").node == "b1-3");
}

TEST_CASE_FIXTURE(Racks, "topology: later members try the preferred domains of the others first") {
  add_nodes({"b2-1", "b2-2"});
  add_gang("job", 2, "", {"rack", "zone"});
  add_nodes({"a1-1", "b1-1", "b2-3"});
  int number = 2;
  for (const char* node : {"b2-3", "b1-1", "a1-1"}) {
    const Ask member = member_of("job", number++);
    put(member);
    run();
    CHECK(pods.at(member.key).node == node);
  }
}

TEST_CASE_FIXTURE(Racks, "topology: a member that cannot use its placeholder's node stays in the required domain") {
  add_nodes({"b1-1", "b1-2"});
  add_application(
      {.name = "job", .queue = "root.borrower", .user = {"u"}, .gang = amounts("memory:2"), .topology = "rack"});
  Ask ask;
  for (const int number : {0, 1}) {
    ask = member_of("job", number);
    ask.task_group = "workers";
    ask.placeholder = true;
    put(ask);
  }
  run();
  const NodeChoice fast{NodeRule::NodeSelector, {{{"fast", Requirement::Test::Exists}}}};
  ask.key = "real";
  ask.placeholder = false;
  ask.traits = std::make_shared<const Traits>(Traits{std::make_shared<const Constraints>(Constraints{{{fast}}})});
  put(ask);
  add_node("a1-1", "memory:1", {{{"fast", ""}, {"rack", "a1"}}});
  run(5s);
  CHECK(released.empty());
  add_node("b1-3", "memory:1", {{{"fast", ""}, {"rack", "b1"}}});
  run();
  confirm_releases();
  run();
  CHECK(pods.at("real").node == "b1-3");
}

}  // namespace
}  // namespace troupe
