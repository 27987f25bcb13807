#pragma once

#include <tuple>
#include <vector>

#include "actors/planner/draft/running_gang.hpp"

namespace troupe {

// What is evicted as one: an allocation, or all that is left of an indivisible gang.
struct Victim {
  Evictable* allocation = nullptr;  // of a whole gang, the member that had to go
  RunningGang* gang = nullptr;      // the gang that the allocation is part of, if any
  bool whole = false;

  // What it cost when it was chosen.
  bool last_resort = false;
  bool opted_out = false;
  std::size_t breaches = 0;  // of disruption budgets
  std::size_t pods = 0;

  const Ask& ask() const { return *allocation->ask; }
  std::int32_t priority() const { return whole ? gang->highest_priority() : ask().priority; }
  const Resources& size() const { return whole ? gang->size() : ask().size(); }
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

// How many of its pods the disruption budgets would not let go now.
std::size_t breaches_of(const Victim& victim, const DisruptionBudgets& budgets);

// The victims that must go for one purpose. A gang comes after those of its parts that were chosen singly.
struct VictimSet {
  // How many are last resorts, how many pods break a disruption budget, whether any opted out, whether an application
  // ends (as it loses its originator or its gang), and how many pods go. Less is better.
  using Cost = std::tuple<std::size_t, std::size_t, bool, bool, std::size_t>;

  std::vector<Victim> victims;

  Cost cost() const;
  bool has_whole_gang() const;
  // All that is to be evicted, each once. For use after the trial in which the victims were chosen.
  std::vector<Evictable*> allocations() const;
};

}  // namespace troupe
