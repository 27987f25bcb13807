#pragma once

#include <map>
#include <string>
#include <vector>

#include "actors/planner/planner.hpp"

namespace troupe {

// Makes a ClusterModel by hand, with no actor: the nodes' reports and the offers are worked out from lists.
class ModelBuilder {
 public:
  // The leaves below the root, and the flavors, as YAML.
  explicit ModelBuilder(const std::string& leaves, const std::string& flavors = "[]");

  void add_node(const std::string& name, std::string_view capacity, const Tags& labels = {});
  // An application with one ask, both of that name. With a node, the ask runs there.
  void add_ask(const std::string& name, const std::string& leaf, std::string_view size, const std::string& node = "",
               TraitsPtr traits = nullptr);
  // To be called once, after the rest.
  ClusterModel& finish();

 private:
  void report_nodes();
  void offer_queues();

  ClusterModel model_;
  IdSource<AskId> ask_ids_;
  std::map<std::string, NodeView> nodes_;
};

// One line for each decision, such as `grant a n1`, `evict b` or `reserve a n1`.
std::vector<std::string> lines_of(const Plan& plan);

}  // namespace troupe
