// The planner as a library: plans on a model that no actor has made.
#include <fmt/format.h>

#include "actors/planner/gangs/packer.hpp"
#include "actors/planner/walk/choose_node.hpp"
#include "tests/actors/planner/model_builder.hpp"
#include "tests/support/asks.hpp"

namespace troupe {
namespace {

using Lines = std::vector<std::string>;

constexpr Time an_hour_later{std::chrono::hours(1)};

// An ask with anti-affinity to every other such ask in its zone.
TraitsPtr loner() {
  const PeerTerm term{.labels = {{"role", Requirement::Test::In, {"loner"}}}, .scopes = {"ns"}, .topology = "zone"};
  return std::make_shared<const Traits>(
      Traits{.constraints = std::make_shared<const Constraints>(Constraints{.anti_affinity = {term}}),
             .scope = "ns",
             .labels = {{"role", "loner"}},
             .disruption_budgets = {"pdb"}});
}

// Zone a has a loner and no room. Zone b has room for one more, and `owner` has to evict for the rest.
struct BusyCluster : ModelBuilder {
  BusyCluster()
      : ModelBuilder(
            "[{name: lender, resources: {guaranteed: {slots: 4}}},"
            " {name: borrower, limits: [{users: [ann], maxresources: {slots: 3}}]}]") {
    add_node("n1", "slots:2", {{"zone", "a"}});
    add_node("n2", "slots:1", {{"zone", "b"}});
    add_ask("victim", "borrower", "slots:2", "n1", loner());
  }
};

Lines plan_once(ClusterModel& model) {
  PlannerMemory memory;
  return lines_of(plan(model, memory, an_hour_later));
}

// All that a plan can change in a model, as text.
std::string state_of(ClusterModel& model) {
  const Ask probe{.shape = shape_of("slots:1"), .traits = loner()};
  const NodeFilter filter = model.constraints.filter_for(probe);
  std::string state = fmt::format("budget broken: {}; first gang: {}", model.disruption_budgets.would_break(probe),
                                  static_cast<int>(model.first_gang.id));
  for (const auto& [node, room] : model.nodes.slots()) {
    const NodeSlot slot = node->slot;
    const auto& list = model.allocations[slot];
    state += fmt::format("; {} free {} reserved {} open {} passes {}/{} fresh {} leaving {} victims {}", node->name,
                         to_string(room.free), room.reservations.size(), model.nodes.is_open(slot), filter.passes(slot),
                         !filter.first_unmet(slot, {.leaving = true}), model.allocations.fresh(slot),
                         to_string(model.nodes[slot].room.leaving),
                         std::ranges::count(list.candidates, true, &Evictable::evicted));
  }
  return state;
}

const WaitingAsk& only_ask_of(const ApplicationEntry& application) {
  return application.offer->asks[Step::Ordinary].front()->items.front();
}

TEST_CASE_FIXTURE(BusyCluster, "planner: a plan on a copy leaves the original as it was") {
  Lines expected;
  SUBCASE("a grant") {
    add_ask("small", "borrower", "slots:1", "", loner());
    expected = {"grant small n2"};
  }
  SUBCASE("a preemption") {
    add_ask("owner", "lender", "slots:2", "", loner());
    expected = {"evict victim", "reserve owner n1"};
  }
  ClusterModel& original = finish();
  original.disruption_budgets.set({"pdb", 1});
  const std::string before = state_of(original);

  ClusterModel copy = original;
  CHECK(state_of(copy) == before);
  CHECK(plan_once(copy) == expected);
  CHECK(state_of(copy) != before);
  CHECK(state_of(original) == before);
  CHECK(plan_once(original) == expected);
  CHECK(state_of(original) == state_of(copy));
}

TEST_CASE("planner: a copy outlives its original") {
  auto cluster = std::make_unique<BusyCluster>();
  cluster->add_ask("small", "borrower", "slots:1", "", loner());
  cluster->add_ask("over the limit", "borrower", "slots:1");
  cluster->add_node("n3", "slots:1", {{"zone", "a"}});
  ClusterModel copy = cluster->finish();
  cluster.reset();
  CHECK(plan_once(copy) == Lines{"grant small n2"});
}

TEST_CASE_FIXTURE(BusyCluster, "planner: a rollback takes back every kind of decision") {
  add_ask("small", "borrower", "slots:1", "", loner());
  add_ask("owner", "lender", "slots:2");
  ClusterModel& model = finish();
  model.disruption_budgets.set({"pdb", 1});
  const std::string before = state_of(model);
  Draft draft(model, an_hour_later);
  const auto draft_of = [&](const char* name) {
    const ApplicationEntry& entry = *model.applications.find(name);
    return draft.application({.rank = {.id = entry.id}}, draft.queue(entry.queue));
  };
  ApplicationDraft small = draft_of("small");
  ApplicationDraft owner = draft_of("owner");
  const ResourceType slots = amounts("slots:1").begin()->type();

  const Draft::Checkpoint outer = draft.checkpoint();
  draft.grant(small, only_ask_of(small.entry()), 1);
  const std::string granted = state_of(model);
  CHECK(!small.within_limits(amounts("slots:1")));
  const auto preempt = [&] {
    draft.evict(draft.evictable_on(0).front(), "why");
    draft.reserve(owner, only_ask_of(owner.entry()), 0, true);
    draft.set_first_gang({owner.id()});
  };
  {
    const Trial inner(draft);
    preempt();
    CHECK(small.leaf().projected_usage(slots) == 1);
  }
  CHECK(state_of(model) == granted);
  CHECK(small.leaf().projected_usage(slots) == 3);
  {
    Trial inner(draft);
    preempt();
    inner.keep();
  }
  CHECK(owner.leaf().projected_usage(slots) == 2);
  draft.rollback(outer);

  CHECK(state_of(model) == before);
  CHECK(small.within_limits(amounts("slots:1")));
  CHECK((small.leaf().projected_usage(slots) == 2 && owner.leaf().projected_usage(slots) == 0));
  const Plan made = draft.finish(never);
  CHECK((made.decisions.empty() && made.node_changes.empty()));
}

TEST_CASE("planner: choose_node gives the best-scored node of those that pass") {
  ModelBuilder cluster("[{name: a}]");
  cluster.add_node("full", "memory:1", {{"zone", "a"}});
  cluster.add_node("busy", "memory:8", {{"zone", "b"}});
  cluster.add_node("idle", "memory:8", {{"zone", "a"}});
  cluster.add_ask("peer", "a", "memory:1", "full", loner());
  cluster.add_ask("load", "a", "memory:4", "busy");
  Draft draft(cluster.finish(), an_hour_later);
  const auto chosen = [&](const Ask& ask) {
    const auto node = choose_node(draft, ask, draft.filter_for(ask));
    return node ? draft.nodes()[*node].node->name : "none";
  };
  CHECK(chosen({.shape = shape_of("memory:1")}) == "idle");
  CHECK(chosen({.shape = shape_of("memory:1"), .traits = loner()}) == "busy");
  CHECK(chosen({.shape = shape_of("memory:5"), .traits = loner()}) == "none");
  CHECK(chosen({.required_node = "busy", .shape = shape_of("memory:1")}) == "busy");
}

TEST_CASE("planner: a gang is packed whole or not at all, and packing changes nothing") {
  ModelBuilder cluster("[{name: a}]");
  for (const char* zone : {"a", "b"}) cluster.add_node(zone, "slots:4", {{"zone", zone}});
  for (const char* name : {"m1", "m2", "m3"}) cluster.add_ask(name, "a", "slots:1", "", loner());
  ClusterModel& model = cluster.finish();
  const std::string before = state_of(model);
  std::vector<const WaitingAsk*> members;
  for (const ApplicationEntry* each : model.applications.all()) members.push_back(&only_ask_of(*each));
  Draft draft(model, an_hour_later);
  const auto packed = [&](std::size_t count) {
    const Gang gang(*model.applications.find("m1"), std::span(members).first(count));
    return Packer(draft, gang, {})
        .pack(free_spaces(model.nodes), Packer::Preference::NodeOrder)
        .value_or(Packing())
        .size();
  };
  CHECK(packed(2) == 2);
  CHECK(packed(3) == 0);
  CHECK(state_of(model) == before);
}

}  // namespace

TEST_CASE("a long plan shows its follower each third of its decisions, before it ends") {
  ModelBuilder cluster("[{name: batch}]");
  cluster.add_node("n1", "slots:20");
  for (int ask = 0; ask < 20; ++ask) cluster.add_ask(fmt::format("k{}", ask), "batch", "slots:1");
  ClusterModel& model = cluster.finish();
  model.batch_sizes.decisions_per_plan = 12;
  std::vector<std::size_t> seen;
  PlannerMemory memory;
  const Plan made = plan(model, memory, an_hour_later,
                         {.follower = [&](std::span<Decision> so_far) { seen.push_back(so_far.size()); }});
  CHECK(seen == std::vector<std::size_t>{4, 8});
  CHECK(made.decisions.size() == 12);
}
}  // namespace troupe
