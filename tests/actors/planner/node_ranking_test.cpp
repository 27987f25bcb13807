// Compares the choice by preferences, with its groups and caches, with one that rates every node from scratch.
#include <cmath>
#include <numeric>
#include <set>

#include "actors/planner/walk/choose_node.hpp"
#include "tests/simulation/dice.hpp"
#include "tests/support/asks.hpp"

namespace troupe {
namespace {

using Test = Requirement::Test;

class RankedCluster {
 public:
  struct Resident {
    Ask ask;
    NodeRef node;
  };

  explicit RankedCluster(NodePolicy policy) { model.nodes.set_order({policy}); }

  void add_node(const std::string& name, std::string_view capacity, NodeTraits traits) {
    const NodeRef& node = nodes.emplace_back(model.add_node(name, {}));
    report(node, {.capacity = amounts(capacity), .free = amounts(capacity)});
    relabel(node, std::move(traits));
  }
  void relabel(const NodeRef& node, NodeTraits traits) {
    NodeRoom room = room_of(node);
    room.traits = std::make_shared<const NodeTraits>(std::move(traits));
    report(node, std::move(room));
  }
  void remove_node(const NodeRef& node) {
    std::erase_if(residents, [&](const Resident& each) { return each.node == node; });
    model.nodes.remove(node);
    model.forget_node(node);
    std::erase(nodes, node);
  }
  NodeRef choose(const Ask& ask) {
    Draft draft(model, Time());
    const auto slot = choose_node(draft, ask, draft.filter_for(ask));
    return slot ? model.nodes[*slot].node : nullptr;
  }
  void place(Ask ask, const NodeRef& node) {
    ask.id = ask_ids_.next();
    NodeRoom room = room_of(node);
    room.free -= ask.size();
    report(node, std::move(room), {{ask.id, ask.traits}});
    residents.push_back({std::move(ask), node});
  }
  void end(std::size_t resident) {
    const Resident gone = residents.at(resident);
    residents.erase(residents.begin() + static_cast<std::ptrdiff_t>(resident));
    NodeRoom room = room_of(gone.node);
    room.free += gone.ask.size();
    report(gone.node, std::move(room), {{gone.ask.id}});
  }
  const NodeRoom& room_of(const NodeRef& node) const { return model.nodes[node->slot].room; }

  ClusterModel model;
  std::vector<NodeRef> nodes;
  std::vector<Resident> residents;

 private:
  void report(const NodeRef& node, NodeRoom room, std::vector<AllocationTraits> changes = {}) {
    NodeReport report{.node = node->slot, .room = std::move(room)};
    report.traits_changes.assign(changes.begin(), changes.end());
    model.update_node(report);
  }

  IdSource<AskId> ask_ids_;
};

// The rules of docs/reference/node-choice.md, node by node and pod by pod.
class PlainRanking {
 public:
  PlainRanking(RankedCluster& cluster, const Ask& ask)
      : cluster_(cluster), own_(*ask.traits), rules_(*own_.constraints) {
    const NodeFilter filter = cluster.model.constraints.filter_for(ask);
    for (const NodeRef& node : cluster.nodes) {
      if (ask.size().fits_in(cluster.room_of(node).free) && filter.passes(node->slot)) usable_.push_back(node);
    }
  }

  std::vector<NodeRef> most_preferred() const {
    std::map<NodeRef, std::int64_t> points;
    const auto add = [&](const std::vector<NodeRef>& nodes, auto rate, auto scale) {
      std::vector<std::int64_t> raw;
      raw.reserve(nodes.size());
      for (const NodeRef& node : nodes) raw.push_back((this->*rate)(node));
      if (raw.empty()) return;
      const auto [min, max] = std::ranges::minmax(raw);
      for (std::size_t index = 0; index < raw.size(); ++index) points[nodes[index]] += scale(raw[index], min, max);
    };
    add(usable_, &PlainRanking::taints,
        [](auto raw, auto, auto max) { return 3 * (100 - (max ? 100 * raw / max : 0)); });
    add(usable_, &PlainRanking::affinity, [](auto raw, auto, auto max) { return 2 * (max ? 100 * raw / max : 0); });
    add(usable_, &PlainRanking::peers, [](auto raw, auto min, auto max) {
      return max == min ? 0
                        : 2 * static_cast<int>(100 * (static_cast<double>(raw - min) / static_cast<double>(max - min)));
    });
    add(spread_nodes(), &PlainRanking::crowding,
        [](auto raw, auto min, auto max) { return 2 * (max ? 100 * (max + min - raw) / max : 100); });
    std::map<std::int64_t, std::vector<NodeRef>> by_points;
    for (const auto& [node, sum] : points) by_points[sum].push_back(node);
    return by_points.empty() ? std::vector<NodeRef>() : by_points.rbegin()->second;
  }

 private:
  const NodeTraits& traits_of(const NodeRef& node) const { return *cluster_.room_of(node).traits; }
  const std::string* label_of(const NodeRef& node, const PeerTerm& term) const {
    return find_label(traits_of(node).labels, term.topology);
  }
  bool share_a_domain(const NodeRef& one, const NodeRef& other, const PeerTerm& term) const {
    return label_of(one, term) != nullptr && label_of(other, term) != nullptr &&
           *label_of(one, term) == *label_of(other, term);
  }
  bool has_spread_labels(const NodeRef& node) const {
    return std::ranges::all_of(rules_.preferred.spreads,
                               [&](const Spread& spread) { return label_of(node, spread.peers) != nullptr; });
  }
  std::vector<NodeRef> spread_nodes() const {
    std::vector<NodeRef> nodes = usable_;
    std::erase_if(nodes, [&](const NodeRef& node) { return !has_spread_labels(node); });
    return nodes;
  }

  std::int64_t taints(const NodeRef& node) const {
    return std::ranges::count_if(traits_of(node).soft_taints,
                                 [&](const Taint& taint) { return !tolerates(rules_.node.tolerations, taint); });
  }
  std::int64_t affinity(const NodeRef& node) const {
    return weight_of(rules_.preferred.nodes, traits_of(node), node->name);
  }
  std::int64_t peers(const NodeRef& node) const {
    std::int64_t sum = 0;
    for (const RankedCluster::Resident& other : cluster_.residents) {
      const auto add = [&](std::int32_t weight, const PeerTerm& term, const Traits& subject) {
        if (share_a_domain(node, other.node, term) && matches(term, subject)) sum += weight;
      };
      const Traits& theirs = *other.ask.traits;
      for (const auto& [weight, term] : rules_.preferred.peers) add(weight, term, theirs);
      for (const auto& [weight, term] : theirs.constraints->preferred.peers) add(weight, term, own_);
      for (const PeerTerm& term : theirs.constraints->affinity) add(1, term, own_);
    }
    return sum;
  }
  std::int64_t crowding(const NodeRef& node) const {
    double sum = 0;
    for (const Spread& spread : rules_.preferred.spreads) {
      std::set<std::string_view> domains;
      for (const NodeRef& each : usable_) {
        if (has_spread_labels(each)) domains.insert(*label_of(each, spread.peers));
      }
      const auto crowd = std::ranges::count_if(cluster_.residents, [&](const RankedCluster::Resident& other) {
        const auto is_met = [&](const NodeChoice& each) {
          return matches(each, traits_of(other.node), other.node->name);
        };
        return share_a_domain(node, other.node, spread.peers) && matches(spread.peers, *other.ask.traits) &&
               has_spread_labels(other.node) && std::ranges::all_of(rules_.node.choices, is_met);
      });
      sum += static_cast<double>(crowd) * std::log(static_cast<double>(domains.size() + 2)) + (spread.max_skew - 1);
    }
    return std::llround(sum);
  }

  RankedCluster& cluster_;
  const Traits& own_;
  const Constraints& rules_;
  std::vector<NodeRef> usable_;
};

NodeRef chosen_by_policy(const RankedCluster& cluster, std::vector<NodeRef> nodes, const Resources& size) {
  if (nodes.empty()) return nullptr;
  const NodeIndex& index = cluster.model.nodes;
  std::ranges::sort(nodes,
                    [&](const auto& left, const auto& right) { return index.goes_before(left->slot, right->slot); });
  const auto first_from = [&](double score) {
    const auto found =
        std::ranges::find_if(nodes, [&](const auto& each) { return index.score_of(each->slot) >= score; });
    return found == nodes.end() ? std::nullopt : std::optional((*found)->slot);
  };
  return index[index.by_policy(size, nodes.front()->slot, first_from)].node;
}

PeerTerm role_by(const std::string& role, const std::string& topology) {
  return {.labels = {{"role", Test::In, {role}}}, .scopes = {"ns"}, .topology = topology};
}

TraitsPtr role_with(const std::string& role, Constraints constraints) {
  return std::make_shared<const Traits>(
      Traits{std::make_shared<const Constraints>(std::move(constraints)), "ns", {}, {{"role", role}}});
}

// Hosts and racks are too many for groups by value; zones are not.
NodeTraits random_host(simulation::Dice& dice, const std::string& name) {
  NodeTraits traits{
      {{"host", name}, {"rack", std::to_string(dice.between(0, 35))}, {"zone", std::to_string(dice.between(0, 2))}}};
  std::erase_if(traits.labels, [&](const auto&) { return dice.percent(4); });
  for (const char* key : {"old", "spot"}) {
    if (dice.percent(12)) traits.soft_taints.push_back({key, "", "PreferNoSchedule"});
  }
  if (dice.percent(8)) traits.taints.push_back({"kept", "", "NoSchedule"});
  return traits;
}

Requirement random_requirement(simulation::Dice& dice) {
  const Test test =
      dice.any_of(std::vector{Test::In, Test::In, Test::NotIn, Test::Exists, Test::Absent, Test::Greater});
  if (test == Test::Greater) return {dice.one_of({"rack", "zone"}), test, {dice.one_of({"1", "20"})}};
  const std::string key = dice.one_of({"host", "rack", "zone", ""});
  Requirement requirement{key, key.empty() && test != Test::NotIn ? Test::In : test, {}, key.empty()};
  for (int left = key == "zone" ? 1 : dice.between(1, 40); left > 0; --left)
    requirement.values.push_back(std::to_string(dice.between(0, key == "zone" ? 2 : 60)));
  return requirement;
}

TraitsPtr random_role(simulation::Dice& dice) {
  const auto term = [&] { return role_by(dice.one_of({"a", "a", "b"}), dice.one_of({"host", "rack", "zone"})); };
  Constraints rules;
  while (dice.percent(35)) rules.preferred.nodes.push_back({dice.between(1, 100), {random_requirement(dice)}});
  while (dice.percent(45))
    rules.preferred.peers.push_back({dice.between(1, 100) * (dice.percent(35) ? 1 : -1), term()});
  while (dice.percent(35)) rules.preferred.spreads.push_back({term(), dice.between(1, 3)});
  if (dice.percent(25)) rules.node.choices.push_back({NodeRule::NodeAffinity, {{random_requirement(dice)}}});
  if (dice.percent(30)) rules.node.tolerations.push_back({dice.one_of({"spot", "kept"})});
  if (dice.percent(15)) rules.affinity.push_back(term());
  if (dice.percent(15)) rules.spreads.push_back({term()});
  return role_with(dice.one_of({"a", "b"}), std::move(rules));
}

// The nodes that the planner looks at for each pod of one service, which has a pod for every second node.
double visits_for_each_replica(int nodes) {
  RankedCluster cluster(NodePolicy::Binpacking);
  for (int number = 0; number < nodes; ++number) {
    const std::string name = std::to_string(number);
    cluster.add_node(name, "memory:9",
                     {{{"host", name}, {"pool", std::to_string(number % 3)}, {"zone", std::to_string(number % 4)}}});
  }
  const Preferences apart{.peers = {{-100, role_by("a", "host")}},
                          .spreads = {{role_by("a", "zone")}, {role_by("a", "host")}}};
  const NodeNeeds two_pools{{{NodeRule::NodeSelector, {{{"pool", Test::NotIn, {"2"}}}}}}};
  const Ask ask{.shape = shape_of("memory:1"), .traits = role_with("a", {.node = two_pools, .preferred = apart})};
  const std::uint64_t before = cluster.model.nodes.visits();
  std::set<NodeRef> used;
  for (int left = nodes / 2; left > 0; --left) {
    const NodeRef node = cluster.choose(ask);
    REQUIRE(used.insert(node).second);
    cluster.place(ask, node);
  }
  return static_cast<double>(cluster.model.nodes.visits() - before) / static_cast<double>(used.size());
}

}  // namespace

TEST_CASE("preferences: groups of nodes give the choice that rating every node does") {
  int against_the_policy = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    simulation::Dice dice(seed);
    RankedCluster cluster(static_cast<NodePolicy>(seed % 3));
    int names = 0;
    const auto add_node = [&] {
      const std::string name = std::to_string(names++);
      cluster.add_node(name, dice.one_of({"memory:8", "memory:12,gpu:4", "memory:6,gpu:2"}), random_host(dice, name));
    };
    while (names < 60) add_node();
    const std::vector roles{random_role(dice), random_role(dice), random_role(dice)};
    for (int step = 0; step < 150; ++step) {
      const Ask ask{.shape = shape_of(dice.one_of({"memory:1", "memory:3", "memory:1,gpu:1"})),
                    .traits = dice.percent(10) ? random_role(dice) : dice.any_of(roles)};
      const NodeRef node = cluster.choose(ask);
      INFO("seed ", seed, ", step ", step);
      REQUIRE(node == chosen_by_policy(cluster, PlainRanking(cluster, ask).most_preferred(), ask.size()));
      if (!node) continue;
      against_the_policy += node != cluster.choose({.shape = ask.shape}) ? 1 : 0;
      cluster.place(ask, node);
      if (dice.percent(25)) cluster.end(dice.between(0, static_cast<int>(cluster.residents.size()) - 1));
      if (const NodeRef other = dice.any_of(cluster.nodes); dice.percent(3)) {
        cluster.relabel(other, random_host(dice, other->name));
      } else if (dice.percent(3)) {
        cluster.remove_node(other);
        add_node();
      }
    }
  }
  CHECK(against_the_policy > 300);
}

TEST_CASE("preferences: a pod's cost follows neither the cluster's size nor its service's") {
  CHECK(visits_for_each_replica(3000) < 1.5 * visits_for_each_replica(300));
}

TEST_CASE("preferences: an ask that none touches is not rated") {
  RankedCluster cluster(NodePolicy::Fair);
  cluster.add_node("n", "memory:9", {{{"host", "n"}}});
  const Ask repelling{.shape = shape_of("memory:1"),
                      .traits = role_with("a", {.preferred = {.peers = {{-1, role_by("b", "host")}}}})};
  cluster.place(repelling, cluster.nodes.front());
  const auto is_rated = [&](const std::string& role) {
    const Ask ask{.traits = role_with(role, {})};
    return cluster.model.constraints.rater_for(ask, {}).has_value();
  };
  CHECK(is_rated("b"));
  CHECK_FALSE(is_rated("c"));
  cluster.end(0);
  CHECK_FALSE(is_rated("b"));
  cluster.relabel(cluster.nodes.front(), {.soft_taints = {{"spot"}}});
  CHECK(is_rated("c"));
  cluster.remove_node(NodeRef(cluster.nodes.front()));
  CHECK_FALSE(is_rated("c"));
}

}  // namespace troupe
