#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "actors/planner/gangs/packer.hpp"
#include "actors/planner/preemption/queue_preemption.hpp"

namespace troupe {

// Finds the nodes and the victims for a gang. The packer clears one node at a time, so this tries several orders of the
// nodes, and takes the cheapest result.
class GangVictimSearch {
 public:
  using Result = QueuePreemption::Result;

  GangVictimSearch(SearchContext& context, const Gang& gang) : context_(context), draft_(context.draft), gang_(gang) {}

  // Nothing is evicted yet.
  std::optional<Result> find();

 private:
  using Spaces = std::vector<NodeSpace>;

  Spaces promising_spaces() const;
  bool could_be_enough(const Spaces& spaces) const;
  std::optional<Result> find_among(const Spaces& spaces);
  bool could_evict_on(const Spaces& spaces);
  std::optional<Result> without_victims(Spaces spaces, const VictimSet& gone = {});
  std::optional<Result> with_victims(const Spaces& spaces);
  std::optional<Result> with_a_large_last_resort(const Spaces& spaces);
  std::optional<Result> under(const VictimPolicy& policy, const Spaces& spaces);
  void try_order(const VictimPolicy& policy, Spaces spaces, std::optional<Result>& best,
                 Packer::Clearing clearing = Packer::Clearing::ForOneMember);
  std::pair<bool, std::size_t> gangs_in_the_way(const VictimPolicy& policy, const NodeSpace& space);
  void spare_the_needless(Result& result, const Spaces& spaces);

  SearchContext& context_;
  Draft& draft_;
  const Gang& gang_;
  std::size_t visits_ = 0;
};

}  // namespace troupe
