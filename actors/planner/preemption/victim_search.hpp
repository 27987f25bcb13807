#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "actors/planner/preemption/guarantee_policy.hpp"
#include "actors/planner/preemption/victim_chooser.hpp"

namespace troupe {

// The ask for which victims are sought.
struct Preemptor {
  const Ask& ask;
  const GuaranteePolicy& policy;
  const NodeFilter& filter;
};

// A node for an ask, and the victims that must go for it to run there.
struct Preemption {
  NodeSlot node = 0;
  VictimSet victims;
};

// Finds victims for a series of asks with the same leaf, size, priority and filter. It ranks the nodes once, and checks
// the best again for each ask. It needs fresh allocation lists, and is valid until the next grant.
class VictimSearch {
 public:
  // `nodes` are the candidates that are not reserved for the ask itself.
  VictimSearch(Draft& draft, const Preemptor& preemptor, const std::vector<NodeSlot>& nodes);

  // Nothing is evicted yet. `own` is the node that the ask has reserved; it wins a tie.
  std::optional<Preemption> find(const Preemptor& preemptor, std::optional<NodeSlot> own);

 private:
  struct Ranked {
    VictimSet::Cost cost;
    NodeSlot node = 0;
    AskId holder{};  // the ask whose reservation would be taken over, if any

    bool operator>(const Ranked& other) const { return std::tie(cost, node) > std::tie(other.cost, other.node); }
  };

  std::optional<Preemption> on_node(const Preemptor& preemptor, NodeSlot node);
  void rank_nodes_freed_by_gangs();
  std::optional<Preemption> best_ranked(const Preemptor& preemptor);
  bool free_headroom(const GuaranteePolicy& policy, VictimSet& victims);
  AskId holder_of(NodeSlot node) const;

  Draft& draft_;
  std::vector<Ranked> heap_;
  std::size_t gang_nodes_seen_;  // of the draft's `freed_by_gangs`
  // The candidates on all nodes, for freeing quota.
  std::optional<std::vector<Evictable*>> anywhere_;  // the best victim first
  std::size_t evicted_anywhere_ = 0;                 // how many at its start this plan has evicted
};

}  // namespace troupe
