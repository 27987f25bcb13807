#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "actors/node/node.hpp"
#include "actors/planner/planner.hpp"
#include "actors/queue/application_line.hpp"
#include "messages/batch_sizes.hpp"

namespace troupe {

// A ClusterModel that follows its own plans, with one PlannerMemory throughout, as in a partition but with no actor.
class LiveModel {
 public:
  // An application whose asks are all alike.
  struct Job {
    std::string name;
    std::string leaf;
    std::string size;
    int members = 0;  // of a whole gang; zero for one plain ask
    Duration limit{};
    std::string topology;
    TraitsPtr traits;
  };

  // The leaves below the root, as YAML.
  explicit LiveModel(const std::string& leaves);

  void add_node(const std::string& name, std::string_view capacity, const Tags& labels = {});
  // With a node, it runs there already.
  void submit(const Job& job, const std::string& node = "");
  // Turns a waiting gang into one that has started, and whose asks are to replace lost members.
  void degrade(const std::string& name);
  void end(const std::string& name);
  // Plans and commits until nothing more is decided.
  void settle();

  bool runs(const std::string& name) const { return !jobs_.at(name).nodes.empty(); }
  std::vector<std::string> running() const;
  // How often the planner has looked at a node or a gang.
  std::uint64_t visits() const { return model.nodes.visits() + memory.gangs.waiting.visits(); }
  // Plans on a copy of the model with `other`, a new memory. Returns the plan, and the first gang after it.
  std::pair<Plan, FirstGang> plan_afresh(PlannerMemory& other) const;

  ClusterModel model;
  PlannerMemory memory;
  Time now{std::chrono::hours(1)};

 private:
  struct Entry {
    Job job;
    ApplicationId id{};
    Time since;
    std::vector<AskPtr> asks;
    std::vector<NodeSlot> nodes;  // of the asks; empty while they wait
    Time ends = never;
    bool backfilled = false;
    bool degraded = false;
  };
  struct Leaf {
    ApplicationLine line{BatchSizes().chunk};
    ResourceTotals resources;
    bool changed = true;
  };

  void tell(NodeSlot node, NodeEvent event);
  void commit(Plan& plan);
  void start(Entry& entry) const;
  void offer(const Entry& entry);
  void offer_queues();

  std::vector<Node> nodes_;
  std::map<std::string, Entry> jobs_;
  std::map<QueueId, Leaf> leaves_;
  IdSource<AskId> ask_ids_;
};

}  // namespace troupe
