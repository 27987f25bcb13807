#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/walk/rating_scale.hpp"

namespace troupe {

// One ask's search among the open nodes of a domain.
struct NodeSearch {
  const Resources& size;
  const NodeFilter& filter;
  const GangDomain& domain;
  absl::FunctionRef<bool(NodeSlot)> also_passes;
};

// Finds the nodes that an ask prefers most, of those that it can use. It rates only the first such node of each group
// (see Grouping), and the exceptions. The arguments must outlive it.
class NodeRanking {
 public:
  NodeRanking(const Draft& draft, const NodeRater& rater, const NodeSearch& search);

  // The one of them that the node policy chooses. Call it before any other ranking is made.
  std::optional<NodeSlot> best() const;
  // For a node that the ask can use.
  bool is_among_best(NodeSlot slot) const { return scale_.points(rater_.rate(slot)) >= most_points_; }

 private:
  struct Candidate {
    NodeSlot node = 0;
    const DomainIndex::Group* group = nullptr;  // if the node stands for the rest of its group
    Rating rating;
  };

  bool is_in_small_domain() const;
  void add_groups(NodeGroupCache& cache);
  void find_earlier_options(Candidate& candidate) const;
  bool can_use(NodeSlot slot) const;
  bool can_use_in_group(NodeSlot slot) const { return !exceptions_.contains(slot) && can_use(slot); }
  std::size_t count_domains(std::size_t spread) const;
  std::size_t count_usable_nodes() const;
  void keep_the_best();

  const NodeIndex& nodes_;
  const NodeRater& rater_;
  const NodeSearch& search_;
  Grouping grouping_;
  absl::flat_hash_set<NodeSlot> exceptions_;
  std::vector<Candidate> candidates_;
  RatingScale scale_;
  std::int64_t most_points_ = 0;
};

}  // namespace troupe
