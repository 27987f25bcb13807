#include "tests/reference/decision.hpp"

#include <algorithm>
#include <set>

namespace troupe::reference {
namespace {

constexpr int seconds_before_reserving = 2;

double leftover(const Amounts& size, const Amounts& free) {
  double sum = 0;
  for (std::size_t type = 0; type < type_count; ++type) {
    if (free[type] <= 0) continue;
    sum += static_cast<double>(std::max<std::int64_t>(0, free[type] - size[type])) / static_cast<double>(free[type]);
  }
  return sum;
}

// `take`, `allocate`, `reserve` and the `try_` functions return whether they achieved something.
class Decision {
 public:
  Decision(World& world, std::set<std::string>& rules_met) : world_(world), recount_(world), rules_met_(rules_met) {}

  bool take() {
    if (world_.nodes.empty()) return false;
    const std::vector<std::size_t> order = recount_.application_order();
    for (const std::size_t application : order) {
      if (try_reserved_asks(world_.applications[application])) return true;
    }
    for (const std::size_t application : order) {
      if (try_all_asks(world_.applications[application])) return true;
    }
    return false;
  }

 private:
  bool try_reserved_asks(LiveApplication& application) {
    const auto has_reserved = [&](const Ask& ask) { return world_.reservations.contains(ask.key); };
    if (std::none_of(application.asks.begin(), application.asks.end(), has_reserved)) return false;
    for (const std::size_t place : Recount::ask_order(application)) {
      Ask& ask = application.asks[place];
      if (!has_reserved(ask)) continue;
      const Node& reserved = world_.nodes.at(world_.reservations.at(ask.key));
      if (!fits(ask.size, recount_.lasting_room_on(reserved))) return give_up_reservation(ask);
      if (!recount_.has_place_for(application) || !fits(ask.size, recount_.limit_headroom(application))) continue;
      if (!fits(ask.size, recount_.queue_headroom(application))) continue;
      if (has_room(reserved, ask)) return allocate(application, ask, reserved, "placed on its reserved node");
      if (!ask.required_node.empty()) continue;
      if (const Node* other = best_with_room(ask)) return allocate(application, ask, *other, "left its reserved node");
    }
    return false;
  }

  bool try_all_asks(LiveApplication& application) {
    if (world_.now < application.backoff_until) return false;
    if (!recount_.has_place_for(application)) {
      rules_met_.insert("held by an application count");
      return false;
    }
    const Amounts limit_headroom = recount_.limit_headroom(application);
    const Amounts queue_headroom = recount_.queue_headroom(application);
    const Amounts cluster_headroom = recount_.cluster_headroom();
    const int backoff_after_asks = recount_.backoff_after(application);
    int failures = 0;
    for (const std::size_t place : Recount::ask_order(application)) {
      if (backoff_after_asks > 0 && failures == backoff_after_asks) {
        application.backoff_until = world_.now + world_.configuration.backoff_seconds;
        rules_met_.insert("backed off");
        return false;
      }
      Ask& ask = application.asks[place];
      if (!fits(ask.size, limit_headroom)) {
        rules_met_.insert("held by a user or group limit");
      } else if (!fits(ask.size, queue_headroom) || (ask.required_node.empty() && !fits(ask.size, cluster_headroom))) {
        rules_met_.insert("held by a queue maximum");
      } else if (ask.required_node.empty() ? try_any_node(application, ask) : try_required_node(application, ask)) {
        return true;
      } else {
        ++failures;
      }
    }
    return false;
  }

  bool try_any_node(LiveApplication& application, Ask& ask) {
    if (const Node* node = best_with_room(ask)) return allocate(application, ask, *node, "allocated");
    if (world_.now - ask.created < seconds_before_reserving || world_.reservations.contains(ask.key)) return false;
    const auto cost_of = [&](const Node& node) {
      return std::pair(recount_.tier_of(node) > 0, leftover(ask.size, recount_.free_on(node)));
    };
    const Node* best = nullptr;
    for (const Node* node : recount_.node_order()) {
      if (node->drained || is_reserved_for_another(*node, ask) || !fits(ask.size, recount_.lasting_room_on(*node)))
        continue;
      if (best == nullptr || cost_of(*node) < cost_of(*best)) best = node;
    }
    return best != nullptr && reserve(ask, *best, "reserved");
  }

  bool try_required_node(LiveApplication& application, Ask& ask) {
    if (!world_.nodes.contains(ask.required_node)) return false;
    const Node& node = world_.nodes.at(ask.required_node);
    if (!fits(ask.size, recount_.lasting_room_on(node))) return false;
    cancel_ordinary_reservation(node);
    if (has_room(node, ask)) return allocate(application, ask, node, "placed on its required node");
    return !world_.reservations.contains(ask.key) && reserve(ask, node, "reserved its required node");
  }

  void cancel_ordinary_reservation(const Node& node) {
    for (const LiveApplication& application : world_.applications) {
      for (const Ask& ask : application.asks) {
        const auto held = world_.reservations.find(ask.key);
        if (held == world_.reservations.end() || held->second != node.name || !ask.required_node.empty()) continue;
        world_.reservations.erase(held);
        rules_met_.insert("lost its reservation");
      }
    }
  }

  // Of the first node of each tier, the one that strands the least.
  const Node* best_with_room(const Ask& ask) {
    std::vector<const Node*> firsts;
    for (const Node* node : recount_.node_order()) {
      if (has_room(*node, ask) && (firsts.empty() || recount_.tier_of(*firsts.back()) != recount_.tier_of(*node)))
        firsts.push_back(node);
    }
    const auto best =
        std::ranges::min_element(firsts, {}, [&](const Node* node) { return recount_.stranded_by(ask.size, *node); });
    if (best != firsts.begin()) rules_met_.insert("passed a node to keep its GPUs usable");
    return best == firsts.end() ? nullptr : *best;
  }

  bool has_room(const Node& node, const Ask& ask) const {
    if (!fits(ask.size, recount_.free_on(node))) return false;
    return ask.required_node == node.name || (!node.drained && !is_reserved_for_another(node, ask));
  }

  bool is_reserved_for_another(const Node& node, const Ask& ask) const {
    for (const auto& [key, name] : world_.reservations) {
      if (name == node.name && key != ask.key) return true;
    }
    return false;
  }

  bool allocate(LiveApplication& application, Ask& ask, const Node& node, const char* rule) {
    ask.node = node.name;
    application.started = true;
    world_.reservations.erase(ask.key);
    rules_met_.insert(rule);
    return true;
  }

  bool reserve(const Ask& ask, const Node& node, const char* rule) {
    world_.reservations[ask.key] = node.name;
    rules_met_.insert(rule);
    return true;
  }

  bool give_up_reservation(const Ask& ask) {
    world_.reservations.erase(ask.key);
    rules_met_.insert("could never use its reservation");
    return true;
  }

  World& world_;
  const Recount recount_;
  std::set<std::string>& rules_met_;
};

}  // namespace

void decide_all(World& world, Coverage& coverage) {
  const std::size_t allocated_before = coverage["allocated"];
  for (bool achieved = true; achieved;) {
    std::set<std::string> rules_met;
    achieved = Decision(world, rules_met).take();
    for (const std::string& rule : rules_met) ++coverage[rule];
  }
  if (coverage["allocated"] - allocated_before > 128) ++coverage["placed more than 128 at once"];
}

}  // namespace troupe::reference
