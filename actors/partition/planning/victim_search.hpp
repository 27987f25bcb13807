#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "actors/partition/planning/eviction.hpp"
#include "actors/partition/planning/victim_laws.hpp"

namespace troupe {

struct Preemptor {
  const Ask& ask;
  const VictimLaws& laws;
  const NodeFilter& filter;
};

// Finds victims for a run of asks with the same leaf, size, priority and filter. The nodes are ranked once; as each ask
// takes the best, the next is checked again. It needs fresh occupant lists, and lasts until the next grant.
class VictimSearch {
 public:
  // `nodes` are the candidates that are not reserved for the ask itself.
  VictimSearch(Draft& draft, const Preemptor& preemptor, const std::vector<NodeSlot>& nodes);

  // Nothing is evicted yet. `own` is the node that the ask has reserved; it wins a tie.
  std::optional<Eviction> find(const Preemptor& preemptor, std::optional<NodeSlot> own);

 private:
  struct Ranked {
    Eviction::Cost cost;
    NodeSlot node = 0;
    AskId holder{};  // of a reservation that may be taken over

    bool operator>(const Ranked& other) const { return std::tie(cost, node) > std::tie(other.cost, other.node); }
  };

  std::optional<Eviction> on_node(const Preemptor& preemptor, NodeSlot node);
  bool clear_the_way(const Preemptor& preemptor, Eviction& eviction);
  std::optional<Eviction> best_ranked(const Preemptor& preemptor);
  bool free_headroom(const VictimLaws& laws, Eviction& eviction);
  AskId holder_of(NodeSlot node) const;

  Draft& draft_;
  std::vector<Ranked> heap_;
  std::optional<std::vector<Candidate*>> anywhere_;  // the best victim last
};

}  // namespace troupe
