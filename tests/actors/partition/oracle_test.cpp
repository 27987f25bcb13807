// The planner's counters and memories against a recount from scratch, on seeded clusters that keep changing.
#include <algorithm>

#include "tests/simulation/dice.hpp"
#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

using simulation::Dice;
constexpr int pods_a_node = 4;

class Recount {
 public:
  Recount(const TypedCluster& cluster, const Traits& traits, const std::string& node)
      : cluster_(cluster), traits_(traits), needs_(*traits.constraints), node_(node) {
    for (const auto& [key, pod] : cluster.pods) {
      if (!pod.node.empty()) placed_.emplace_back(pod.ask.traits.get(), pod.node);
    }
  }

  bool allows() const {
    const auto here = std::count_if(placed_.begin(), placed_.end(), [&](auto& each) { return each.second == node_; });
    return here < pods_a_node && !first_unmet(needs_.node, *cluster_.nodes.at(node_), node_) && has_affinity() &&
           std::none_of(
               placed_.begin(), placed_.end(), [&](auto& each) { return conflicts(*each.first, each.second); }) &&
           std::all_of(needs_.spreads.begin(), needs_.spreads.end(), [&](auto& each) { return is_even(each); });
  }

 private:
  const std::string* domain(const std::string& node, const PeerTerm& term) const {
    return find_label(cluster_.nodes.at(node)->labels, term.topology);
  }
  bool is_near(const std::string& node, const PeerTerm& term) const {
    return domain(node, term) != nullptr && domain(node_, term) != nullptr &&
           *domain(node, term) == *domain(node_, term);
  }

  bool conflicts(const Traits& other, const std::string& node) const {
    bool found = false;
    for (const HostPort& port : needs_.ports) {
      for (const HostPort& taken : other.constraints->ports) found |= node == node_ && clash(port, taken);
    }
    for (const PeerTerm& term : needs_.anti_affinity) found |= is_near(node, term) && matches(term, other);
    for (const PeerTerm& term : other.constraints->anti_affinity)
      found |= is_near(node, term) && matches(term, traits_);
    return found;
  }

  bool has_affinity() const {
    const auto matches_all = [&](const Traits& traits) {
      return std::all_of(needs_.affinity.begin(), needs_.affinity.end(),
                         [&](auto& term) { return matches(term, traits); });
    };
    bool all_near = true;
    bool anywhere = false;
    for (const PeerTerm& term : needs_.affinity) {
      if (domain(node_, term) == nullptr) return false;
      bool near = false;
      for (const auto& [other, node] : placed_) {
        anywhere |= matches_all(*other) && domain(node, term) != nullptr;
        near |= matches_all(*other) && is_near(node, term);
      }
      all_near &= near;
    }
    return all_near || (!anywhere && matches_all(traits_));
  }

  bool makes_a_domain(const Spread& spread, const std::string& name) const {
    const NodeTraits& node = *cluster_.nodes.at(name);
    bool counts = true;
    for (const Spread& each : needs_.spreads) counts &= domain(name, each.peers) != nullptr;
    for (const NodeChoice& choice : needs_.node.choices)
      counts &= !spread.honours_choices || matches(choice, node, name);
    for (const Taint& taint : node.taints)
      counts &= !spread.honours_taints || tolerates(needs_.node.tolerations, taint);
    return counts;
  }

  bool is_even(const Spread& spread) const {
    if (!makes_a_domain(spread, node_)) return false;
    std::map<std::string, int> counts;
    for (const auto& [name, node] : cluster_.nodes) {
      if (makes_a_domain(spread, name)) counts[*domain(name, spread.peers)] = 0;
    }
    for (const auto& [other, node] : placed_) {
      if (makes_a_domain(spread, node) && !other->terminating && matches(spread.peers, *other)) {
        ++counts[*domain(node, spread.peers)];
      }
    }
    int lowest = std::cmp_less(counts.size(), spread.min_domains) ? 0 : counts.begin()->second;
    for (const auto& [name, count] : counts) lowest = std::min(lowest, count);
    return counts[*domain(node_, spread.peers)] + (matches(spread.peers, traits_) ? 1 : 0) - lowest <= spread.max_skew;
  }

  const TypedCluster& cluster_;
  const Traits& traits_;
  const Constraints& needs_;
  const std::string& node_;
  std::vector<std::pair<const Traits*, std::string>> placed_;
};

NodeTraits random_node(Dice& dice, const std::string& name) {
  NodeTraits node{.labels = {{"host", name}}, .cordoned = dice.percent(5)};
  if (dice.percent(85)) node.labels.emplace_back("zone", dice.one_of({"a", "b", "c"}));
  if (dice.percent(15)) node.taints.push_back({"gpu", "", "NoSchedule"});
  return node;
}

PeerTerm random_term(Dice& dice) {
  using enum Requirement::Test;
  PeerTerm term{.topology = dice.one_of({"host", "zone"})};
  const auto role = [&] { return dice.one_of({"web", "db", "cache"}); };
  if (dice.percent(90)) term.labels.push_back({"role", dice.percent(80) ? In : NotIn, {role(), role()}});
  if (dice.percent(75)) term.scopes = {dice.one_of({"x", "y"})};
  if (term.scopes.empty()) term.scope_labels = Selector{{"team", dice.percent(50) ? Exists : Absent}};
  return term;
}

ConstraintsPtr random_constraints(Dice& dice) {
  Constraints made;
  if (dice.percent(20)) made.node.choices = {{NodeRule::NodeAffinity, {{{"zone", Requirement::Test::NotIn, {"a"}}}}}};
  if (dice.percent(40)) made.node.tolerations = {{"gpu"}};
  if (dice.percent(20)) made.ports = {{"TCP", dice.one_of({"", "10.0.0.1", "10.0.0.2"}), 80}};
  while (dice.percent(25)) made.affinity.push_back(random_term(dice));
  while (dice.percent(20)) made.anti_affinity.push_back(random_term(dice));
  while (dice.percent(35)) {
    made.spreads.push_back(
        {random_term(dice), dice.between(1, 2), dice.between(1, 3), dice.percent(70), dice.percent(30)});
  }
  return std::make_shared<const Constraints>(std::move(made));
}

TraitsPtr random_traits(Dice& dice, ConstraintsPtr constraints) {
  Traits traits{
      std::move(constraints), dice.one_of({"x", "x", "y"}), {}, {{"role", dice.one_of({"web", "db", "cache"})}}};
  if (traits.scope == "y") traits.scope_labels = {{"team", "blue"}};
  traits.terminating = dice.percent(5);
  return std::make_shared<const Traits>(std::move(traits));
}

void change_something(Dice& dice, TypedCluster& cluster, int& last_key) {
  const std::string node = "n" + std::to_string(dice.between(1, 7));
  const int choice = dice.between(1, 10);
  if (!cluster.nodes.contains(node)) {
    cluster.add_node(node, "memory:" + std::to_string(pods_a_node), random_node(dice, node));
  } else if (choice == 1) {
    cluster.relabel(node, random_node(dice, node));
  } else if (choice == 2 && dice.percent(30)) {
    cluster.remove_node(node);
  } else if (choice <= 5 || cluster.pods.empty()) {
    const ConstraintsPtr constraints = random_constraints(dice);
    Ask ask{.application = "job", .shape = shape_of("memory:1"), .priority = dice.between(0, 1)};
    for (int more = dice.percent(10) ? 12 : dice.between(1, 3); more > 0; --more) {
      if (!ask.traits || dice.percent(20)) ask.traits = random_traits(dice, constraints);
      ask.key = "k" + std::to_string(++last_key);
      cluster.put(ask);
    }
  } else if (choice == 6) {
    TypedCluster::Pod pod = dice.any_of(cluster.pods).second;
    pod.ask.traits = random_traits(dice, pod.ask.traits->constraints);
    cluster.put(pod.ask, pod.node);
  } else {
    cluster.release(std::string(dice.any_of(cluster.pods).first));
  }
}

// Returns how many there are.
std::size_t check_waiting(const TypedCluster& cluster, std::string& faults) {
  std::size_t waiting = 0;
  for (const auto& [key, pod] : cluster.pods) {
    if (!pod.node.empty()) continue;
    ++waiting;
    for (const auto& [name, node] : cluster.nodes) {
      if (Recount(cluster, *pod.ask.traits, name).allows()) faults += key + " could run; ";
    }
  }
  return waiting;
}

}  // namespace

TEST_CASE("every placement meets every constraint, and no ask waits while a node would take it") {
  int placements = 0;
  int waits_beside_room = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    TypedCluster cluster({.reservations = false}, seed);
    cluster.add_application("job", "root.borrower");
    std::string faults;
    cluster.before_placing = [&](const Ask& ask, const std::string& node) {
      ++placements;
      if (!Recount(cluster, *ask.traits, node).allows()) faults += ask.key + " may not run on " + node + "; ";
    };
    for (int step = 0, last_key = 0; step < 60; ++step) {
      change_something(dice, cluster, last_key);
      cluster.run();
      const std::size_t waiting = check_waiting(cluster, faults);
      if (waiting > 0 && cluster.pods.size() - waiting < pods_a_node * cluster.nodes.size()) ++waits_beside_room;
      REQUIRE(faults == "");
    }
  }
  CHECK(placements > 500);
  CHECK(waits_beside_room > 500);
}

}  // namespace troupe
