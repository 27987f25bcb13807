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
// last resorts. It spares those that a later one has made needless.
//
// It evicts nobody. Its victims count as gone in the draft, so that each is judged by what its gang, queue and budget
// have left, and the caller rolls that back: a chooser is to be used within a Trial. If a candidate is part of a
// running gang, all allocation lists must be fresh.
class VictimChooser {
 public:
  VictimChooser(Draft& draft, const VictimPolicy& policy) : draft_(draft), policy_(policy) {}

  // Adds victims that were chosen in an earlier trial.
  void resume(const VictimSet& earlier);

  // The next three add victims if they find enough, and return whether they did.
  //
  // Clears the node for an ask: of the allocations whose port, volume, device or label makes it fail the filter, and of
  // as many more as `size` needs beside `room`. From then on, the peers that the ask needs there are spared.
  bool clear(NodeSlot node, const Resources& size, const Resources& room, const NodeFilter& filter);
  // Adds victims until they free `lack` on the node.
  bool free_room(NodeSlot node, Resources lack);
  // Adds candidates until they free `lack`, on whichever nodes.
  bool free_quota(std::span<Evictable* const> candidates, Resources lack);
  // Adds those among the candidates that fit in what is left of `excess`, so that no more goes than is in excess.
  void shed(std::span<Evictable* const> candidates, Resources excess);

  // Whether the node passes the filter once the victims, and all that is leaving there, have gone.
  bool passes(NodeSlot node, const NodeFilter& filter) const;
  void spare_peers(NodeSlot node, const NodeFilter& filter);
  // Supposes the ask placed, with the devices that it would get once the victims have gone.
  void suppose_placed(const Ask& ask, NodeSlot node);

  VictimSet take() { return std::move(chosen_); }
  const VictimSet& chosen() const { return chosen_; }

 private:
  using Candidates = absl::InlinedVector<Evictable*, 16>;
  using Test = absl::FunctionRef<bool(const Victim&)>;

  // What victims are to free.
  struct Goal {
    Resources lack;
    std::optional<NodeSlot> node;         // if it is room, and not quota
    const Resources* at_first = nullptr;  // what was lacking before a constraint's victims, if there were any
    bool at_most = false;                 // no victim may free more than is lacking, and less than all will do

    Resources freed_by(const Victim& victim) const {
      return node && victim.whole ? victim.room_on(*node) : victim.size();
    }
  };

  struct Attempt {
    VictimSet set;
    bool enough = false;
    std::size_t taken = 0;  // before the needless ones were spared
  };

  class Enumeration;

  Candidates candidates_on(NodeSlot node);
  // The victims that a filter on the node can see.
  std::vector<AskId> gone_from(NodeSlot node) const;
  std::optional<Victim> appraise(Evictable& candidate, const Resources& lack, Test helps);
  std::optional<Victim> appraise(Evictable& candidate, const Goal& goal, const Resources& left);
  void add(const Victim& victim);
  // Adds each victim that `appraisal` gives, and calls `is_done` after each. Returns whether `is_done` became true.
  bool add_until(std::span<Evictable* const> candidates, absl::FunctionRef<std::optional<Victim>(Evictable&)> appraisal,
                 Test is_done);
  bool all_or_none(NodeSlot node, const NodeFilter& filter, absl::FunctionRef<bool()> add_victims);
  bool meet_constraints(NodeSlot node, const Resources& size, const NodeFilter& filter);
  bool free_devices(NodeSlot node, const NodeFilter& filter);
  std::vector<Victim> device_holders(NodeSlot node, const NodeFilter& filter, const Resources& lack);
  bool reach(const Goal& goal, std::span<Evictable* const> candidates);
  Attempt attempt(const Goal& goal, std::span<Evictable* const> first, std::span<Evictable* const> then);
  void spare_awaited_peers(NodeSlot node);
  bool keeps_peers(NodeSlot node, const NodeFilter& filter, const Victim* also) const;

  Draft& draft_;
  const VictimPolicy& policy_;
  VictimSet chosen_;
  std::vector<std::pair<NodeSlot, NodeFilter>> needing_peers_;
};

}  // namespace troupe
