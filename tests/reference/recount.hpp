#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/reference/scenario.hpp"

namespace troupe::reference {

struct LiveApplication : Application {
  int since = 0;
  bool started = false;
  int backoff_until = 0;
};

// All that the reference carries from one decision to the next.
struct World {
  Configuration configuration;
  int now = 0;
  std::map<std::string, Node> nodes;
  std::vector<Ask> foreign;
  std::vector<LiveApplication> applications;        // as they were added
  std::map<std::string, std::string> reservations;  // ask to node
};

// The totals and orders of a World, computed from scratch. Each decision makes a new one.
class Recount {
 public:
  explicit Recount(const World& world);

  // The applications with waiting asks, as a depth-first walk meets them.
  std::vector<std::size_t> application_order() const;
  static std::vector<std::size_t> ask_order(const Application& application);
  const std::vector<const Node*>& node_order() const { return node_order_; }

  // Under `compact`, nodes with GPUs are in tiers above 0, by how many are free.
  std::int64_t tier_of(const Node& node) const;
  // How many more of the node's free GPUs would lack half their share of its CPU or memory.
  double stranded_by(const Amounts& size, const Node& node) const;

  Amounts free_on(const Node& node) const;
  // What it would have free once all that can end has ended.
  Amounts lasting_room_on(const Node& node) const;
  // Under the maximums below the root.
  Amounts queue_headroom(const Application& application) const;
  Amounts cluster_headroom() const;
  Amounts limit_headroom(const Application& application) const;
  bool has_place_for(const LiveApplication& application) const;
  int backoff_after(const Application& application) const;

 private:
  struct Tally {
    Amounts used{};
    Amounts pending{};
    int running = 0;
    std::optional<std::int64_t> top_priority;
  };
  struct QueueTally {
    Tally all;
    std::map<std::string, Tally> by_user;
    std::map<std::string, Tally> by_group;
  };

  void count(const LiveApplication& application);
  void walk(std::size_t queue, std::vector<std::size_t>& order) const;
  std::vector<std::size_t> sorted_children(std::size_t parent) const;
  std::vector<std::size_t> sorted_applications(std::size_t leaf) const;
  std::optional<std::int64_t> priority_of(std::size_t queue) const;
  double share_of(std::size_t queue) const;
  double usage_of(const Node& node) const;
  Amounts max_of(std::size_t queue) const;
  std::string group_of(const Application& application) const;
  std::vector<std::pair<const Limit*, Tally>> limits_on(const Application& application) const;
  template <class Value>
  Value inherited(std::size_t queue, std::optional<Value> Queue::* setting, Value otherwise) const;

  const World& world_;
  const std::vector<Queue>& queues_;
  std::vector<std::vector<std::size_t>> lineages_;
  std::vector<QueueTally> queue_tallies_;
  std::vector<Tally> application_tallies_;
  std::map<std::string, Amounts> taken_on_node_;
  std::map<std::string, Amounts> permanent_on_node_;
  Amounts capacity_{};
  std::vector<const Node*> node_order_;
};

}  // namespace troupe::reference
