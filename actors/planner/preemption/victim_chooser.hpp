#pragma once

#include <optional>
#include <span>
#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/preemption/victim_policy.hpp"

namespace troupe {

// Chooses the victims of every kind of preemption. It takes the allocations that can go alone, in the policy's order.
// Then it takes whole gangs, the smallest first, then victims that break a disruption budget, and then the policy's
// last resorts.
//
// It evicts nobody. Its victims count as gone in the draft, so that each is judged by what its gang, queue and budget
// have left, and the caller rolls that back: a chooser is to be used within a Trial. If a candidate is part of a
// running gang, all allocation lists must be fresh.
class VictimChooser {
 public:
  VictimChooser(Draft& draft, const VictimPolicy& policy) : draft_(draft), policy_(policy) {}

  // The allocations of all nodes that the policy does not forbid now, in its order.
  std::vector<Evictable*> candidates_anywhere();

  // Adds victims that were chosen in an earlier trial.
  void resume(const VictimSet& earlier);

  // The next three add victims, and return whether those are enough.
  //
  // Adds the allocations on the node whose port, volume or label makes the node fail the filter.
  bool meet_constraints(NodeSlot node, const NodeFilter& filter);
  // Adds victims until they free `lack` on the node. With a filter, it spares the peers that the ask needs.
  bool free_room(NodeSlot node, Resources lack, const NodeFilter* filter = nullptr);
  // Adds candidates until they free `lack`, on whichever nodes.
  bool free_quota(std::span<Evictable* const> candidates, Resources lack);

  // Adds those among the candidates that fit in what is left of `excess`, so that no more goes than is in excess.
  void shed(std::span<Evictable* const> candidates, Resources excess);

  VictimSet take() { return std::move(chosen_); }
  const std::vector<Victim>& victims() const { return chosen_.victims; }
  // The allocations that the victims have on the node.
  std::vector<AskId> gone_from(NodeSlot node) const;

 private:
  using Candidates = absl::InlinedVector<Evictable*, 16>;
  using Test = absl::FunctionRef<bool(const Victim&)>;

  // What victims are to free.
  struct Goal {
    Resources lack;
    std::optional<NodeSlot> node;  // if it is room, and not quota
    const NodeFilter* filter = nullptr;
    bool at_most = false;  // no victim may free more than is lacking, and less than all will do
  };
  struct Attempt {
    VictimSet set;
    bool enough = false;
  };

  Candidates candidates_on(NodeSlot node);
  Victim victim_for(Evictable& candidate);
  std::optional<Victim> appraise(Evictable& candidate, Test helps);
  void add(const Victim& victim);
  // Adds each victim that `helps`, and calls `is_done` after each. Returns whether `is_done` became true.
  bool add_until(std::span<Evictable* const> candidates, Test helps, Test is_done);

  bool reach(const Goal& goal, std::span<Evictable* const> candidates);
  Attempt attempt(const Goal& goal, std::span<Evictable* const> first, std::span<Evictable* const> then);
  bool is_a_needed_peer(const Victim& victim, const Goal& goal) const;

  Draft& draft_;
  const VictimPolicy& policy_;
  VictimSet chosen_;
};

}  // namespace troupe
