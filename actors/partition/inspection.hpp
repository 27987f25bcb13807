#pragma once

#include <cstdint>
#include <vector>

#include "actors/partition/directory.hpp"

namespace troupe {

// The actors that are asked for their views in one go.
struct Visits {
  std::vector<NodeSlot> nodes;
  std::vector<ApplicationId> applications;

  std::size_t size() const { return nodes.size() + applications.size(); }
};

// One query being answered. It visits a slice of the actors at a time, between rounds, so that a long listing does
// not hold up scheduling.
class Inspection {
 public:
  static constexpr std::size_t slice = 1000;

  // Fills in what the directory knows.
  Inspection(const Query& query, Directory& directory);

  Visits next_visits(Directory& directory);
  void take(NodeViewPtr view) { view_.nodes.push_back(std::move(view)); }
  void take(ApplicationViewPtr view) { view_.applications.push_back(std::move(view)); }
  bool complete() const { return nodes_.empty() && applications_.empty(); }
  PartitionView finish();

 private:
  void select_nodes(const Query& query, const NodeIndex& nodes);
  void select_applications(const Query& query, Directory& directory);
  void add_totals(Directory& directory);
  void add_own_books(const Directory& directory);

  PartitionView view_;
  std::size_t slice_ = slice;
  std::vector<NodeRef> nodes_;  // still to visit
  std::vector<ApplicationId> applications_;
};

}  // namespace troupe
