#pragma once

#include <cstdint>
#include <vector>

#include "actors/partition/history.hpp"
#include "actors/planner/explain/explainer.hpp"

namespace troupe {

// The nodes and applications to ask for their views.
struct ViewRequests {
  std::vector<NodeSlot> nodes;
  std::vector<ApplicationId> applications;

  std::size_t size() const { return nodes.size() + applications.size(); }
};

// A query that is being answered. It asks a slice of the actors at a time, between rounds, so that a long listing does
// not hold up scheduling.
class RunningQuery {
 public:
  static constexpr std::size_t slice = 1000;

  // Fills in what the partition knows without asking another actor. A query in depth needs fresh allocation lists.
  RunningQuery(const Query& query, ClusterModel& model, const EndedApplications& ended, Time now, bool reservations);

  ViewRequests next_view_requests(ClusterModel& model, Time now);
  void take(NodeViewPtr view) { view_.nodes.push_back(std::move(view)); }
  void take(ApplicationView view, ClusterModel& model);
  void take(PastUseTable table) { view_.past_use = std::move(table); }
  bool complete() const { return nodes_.empty() && applications_.empty(); }
  PartitionView finish();

 private:
  // How many classes of asks get a count of the nodes' obstacles. Each count looks at every node.
  static constexpr std::size_t counted_classes = 32;

  void add_device_pools(const Query::Selection& selection, const ClusterModel& model);
  void select_applications(const Query::Selection& selection, const ApplicationIndex& applications);
  void summarise_nodes(const NodeIndex& nodes);
  // Summarises the selected applications, or all if the query selects none.
  void summarise_applications(const Query& query, ClusterModel& model, Time now);
  void add_reasons(const Query& query, ClusterModel& model, Time now, bool reservations);
  void add_totals(const ClusterModel& model, const EndedApplications& ended);
  void add_own_totals(const ClusterModel& model);

  PartitionView view_;
  bool wants_ask_reasons_;
  std::optional<Explainer> explainer_;  // of this slice
  std::size_t slice_ = slice;
  std::vector<NodeRef> nodes_;  // still to visit
  std::vector<ApplicationId> applications_;
};

}  // namespace troupe
