#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// What is evicted as one: an allocation, or all that is left of an indivisible gang.
struct Victim {
  Evictable* allocation = nullptr;  // of a whole gang, the member that had to go
  RunningGang* gang = nullptr;      // the gang that the allocation is part of, if any
  bool whole = false;

  Resources wanted_for;  // what was lacking where it was chosen
  // What it cost then.
  bool last_resort = false;
  bool opted_out = false;
  std::size_t breaches = 0;  // of disruption budgets
  std::size_t pods = 0;
  std::int32_t rank = no_priority;  // by the policy
  double share = 0;                 // of the cluster, added up over its types

  const Ask& ask() const { return *allocation->ask; }
  std::int32_t priority() const { return whole ? gang->highest_priority() : ask().priority; }
  // As quotas count it.
  const Resources& size() const { return whole ? gang->size() : ask().charge(); }
  Time started() const { return whole ? gang->latest_start() : allocation->started; }
  // How late it is taken. It is the least for an allocation that may go alone and breaks no budget.
  using Reluctance = std::tuple<bool, bool, bool, std::size_t>;
  Reluctance reluctance() const { return {last_resort, breaches > 0, whole && opted_out, whole ? pods : 0}; }
  // The room that it frees on one node.
  Resources room_on(NodeSlot node) const;

  template <class Visit>
  void visit_allocations(const Visit& visit) const {
    if (whole) {
      visit_staying(gang->parts(), visit);
    } else {
      visit(allocation);
    }
  }
  template <class Visit>
  void visit_allocations_on(NodeSlot node, const Visit& visit) const {
    if (whole) {
      visit_staying(gang->parts_on(node), visit);
    } else if (allocation->node == node) {
      visit(allocation);
    }
  }

 private:
  template <class Visit>
  static void visit_staying(std::span<Evictable* const> parts, const Visit& visit) {
    for (Evictable* part : parts) {
      if (!part->evicted) visit(part);
    }
  }
};

// What has to go if the candidate does. Its cost is not filled in.
Victim victim_for(Evictable& candidate, Draft& draft);

// How many of its pods the disruption budgets would not let go now.
std::size_t breaches_of(const Victim& victim, const DisruptionBudgets& budgets);

// The victims that must go for one purpose. A gang comes after those of its parts that were chosen singly.
struct VictimSet {
  // Less is better.
  struct Cost {
    std::size_t last_resorts = 0;
    std::size_t breaches = 0;  // of disruption budgets
    std::int32_t rank = no_priority;
    bool opted_out = false;
    bool ends_application = false;  // one loses its originator or its gang
    std::size_t pods = 0;
    double share = 0;

    // Whether any other set is better, however large.
    bool is_reluctant() const { return last_resorts > 0 || breaches > 0; }
    auto operator<=>(const Cost&) const = default;
  };

  std::vector<Victim> victims;

  Cost cost() const;
  bool has_whole_gang() const;
  // Of those of the gang that go singly.
  Resources size_of_members(const RunningGang& gang) const;
  // The room that they free on one node. For use while they count as gone.
  Resources room_on(NodeSlot node) const;
  // The set without one victim. None if that one goes anyway, with its gang.
  std::optional<VictimSet> without(std::size_t index) const;
  // All that is to be evicted, each once. For use after the trial in which the victims were chosen.
  std::vector<Evictable*> allocations() const;
};

}  // namespace troupe
