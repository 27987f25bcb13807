#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tests/system/world/api_server.hpp"

namespace troupe::system_simulation {

// A pod that needs a node, whether or not it exists yet.
struct Demand {
  const Job* job;
  Amount size;
  Needs needs;

  static Demand of(const Pod& pod) { return {pod.job, pod.size, pod.needs}; }
  bool operator==(const Demand&) const = default;
};

// Whether the node's labels, taints and cordon allow it.
bool may_use(const Needs& needs, const Node& node);

// Whether a host port or anti-affinity keeps the two from sharing a node.
bool repel(const Demand& one, const Demand& other);

// The room that some of the pods leave on the nodes. It tries every way to pack, so its answers are exact, but
// it ignores affinity.
class Room {
 public:
  // A pod of another scheduler takes room on its nominated node too.
  Room(const ApiServer& api, const std::function<bool(const Pod&)>& counts);

  bool fits(std::span<const Demand> demands, bool in_one_zone = false);
  bool fits_on(const Demand& demand, const std::string& node) const;

 private:
  struct FreeNode {
    const Node* node;
    Amount free;
    std::vector<Demand> pods;

    bool takes(const Demand& demand) const;
  };

  bool pack(std::span<const Demand> demands, const std::string& zone, std::size_t first_node);

  std::vector<FreeNode> nodes_;
};

}  // namespace troupe::system_simulation
