#pragma once

#include <chrono>
#include <deque>
#include <vector>

#include "messages/work.hpp"

namespace troupe {

// How long a gang holds the room and quota of a lost member.
inline constexpr Duration vacancy_lifetime = std::chrono::seconds(60);

// One gang's vacancies, and the changes to nodes that follow from them.
class Vacancies {
 public:
  std::vector<Vacancy> all() const { return {vacancies_.begin(), vacancies_.end()}; }
  Time next_end() const { return vacancies_.empty() ? never : vacancies_.front().until; }

  // Holds the quota of the lost member, and its room unless `node` is null.
  void open(const AskPtr& lost, NodeRef node, Time now);
  // For a member like `model` that was lost before the scheduler started. It holds nothing until the planner moves it.
  void open_unseen(const AskPtr& model, std::string group, Time now, Time until);
  // The node has the vacancy's room already.
  void move(AskId vacancy, NodeRef node);
  void recharge(AskId vacancy, const NodeRef& node, const FlavorsPtr& flavors);
  void end(AskId vacancy);
  // Returns false if the task group has none without a node.
  bool end_one_without_room(const std::string& group);
  // Ends those that have run out, and those that `lack` does not want. Returns what the others leave lacking.
  Shortfall trim(Shortfall lack, Time now);

  void add_to(ResourceTotals& totals) const;
  void add_to(ApplicationView& view) const;
  std::vector<NodeChange> take_node_changes() { return std::exchange(node_changes_, {}); }

 private:
  Vacancy& add(const AskPtr& model, std::string group, Time now);
  void vacate(Vacancy& vacancy);

  std::deque<Vacancy> vacancies_;  // oldest first
  std::uint32_t opened_ = 0;
  std::vector<NodeChange> node_changes_;
};

}  // namespace troupe
