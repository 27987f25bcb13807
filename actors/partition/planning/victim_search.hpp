#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "actors/partition/planning/victim_laws.hpp"

namespace troupe {

// A node for an ask, and those who must go for it to run there.
struct Eviction {
  // Whether any victim opted out, whether any is an originator, and how many there are. Less is better.
  using Cost = std::tuple<bool, bool, std::size_t>;

  NodeSlot node = 0;
  std::vector<Candidate*> victims;

  Cost cost() const;
};

// Finds victims for a run of asks with the same leaf, size and priority. The nodes are ranked once; as each ask takes
// the best, the next is checked again. It needs fresh occupant lists, and lasts until the next grant.
class VictimSearch {
 public:
  // `nodes` are the candidates that are not reserved for the ask itself.
  VictimSearch(Draft& draft, const VictimLaws& laws, const Ask& ask, const std::vector<NodeSlot>& nodes);

  // Nothing is evicted yet. `own` is the node that the ask has reserved; it wins a tie.
  std::optional<Eviction> find(const VictimLaws& laws, const Ask& ask, std::optional<NodeSlot> own);

 private:
  struct Ranked {
    Eviction::Cost cost;
    NodeSlot node = 0;
    AskId holder{};  // of a reservation that may be taken over

    bool operator>(const Ranked& other) const { return std::tie(cost, node) > std::tie(other.cost, other.node); }
  };

  std::optional<Eviction> on_node(const VictimLaws& laws, const Ask& ask, NodeSlot node);
  std::optional<Eviction> best_ranked(const VictimLaws& laws, const Ask& ask);
  bool free_headroom(const VictimLaws& laws, Eviction& eviction);
  AskId holder_of(NodeSlot node) const;
  void count(const Candidate& victim, int sign);
  void count(const std::vector<Candidate*>& victims, int sign);

  Draft& draft_;
  std::vector<Ranked> heap_;
  std::optional<std::vector<Candidate*>> anywhere_;  // the best victim last
};

}  // namespace troupe
