#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "actors/node/node.hpp"
#include "actors/planner/planner.hpp"
#include "actors/queue/queue.hpp"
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
    std::string user = "ann";
    bool may_preempt = false;
    std::string required_node;
    std::int32_t priority = 0;
  };

  // The queues below the root, and the flavors, as YAML.
  explicit LiveModel(const std::string& queues, const std::string& flavors = "[]");

  void add_node(const std::string& name, std::string_view capacity, const Tags& labels = {});
  void relabel(const std::string& node, const Tags& labels);
  void tell(NodeSlot node, NodeEvent event);
  // With a node, it runs there already.
  void submit(const Job& job, const std::string& node = "");
  // Turns a waiting gang into one that has started, and whose asks are to replace lost members.
  void degrade(const std::string& name);
  void hold(const std::string& name, bool is_held = true);
  void promote(const std::string& name);
  // A victim, too, stays until it is ended.
  void end(const std::string& name);
  // Plans and commits until nothing more is decided.
  void settle();

  bool runs(const std::string& name) const { return !jobs_.at(name).nodes.empty(); }
  std::vector<std::string> running() const;
  std::uint64_t visits() const { return model.visits().total(); }
  // Plans on a copy of the model with `other`, a new memory. Returns the plan, and the first gang after it.
  std::pair<Plan, FirstGang> plan_afresh(PlannerMemory& other) const;

  ClusterModel model;
  PlannerMemory memory;
  PlannerOptions options{.reservations = false};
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
    bool held = false;
    ActsPtr acts;
    std::map<AskId, ReservedNode> reservations;
    EvictionPtr eviction;  // only of a job with one ask
  };
  // A queue, with what it has yet to hear.
  struct Branch {
    Queue queue{BatchSizes().chunk};
    std::vector<ApplicationWork> joining;
    std::vector<ApplicationReport> reports;
    std::set<QueueId> changed_children;
  };

  void commit(Plan& plan);
  void take(Entry& entry, const ApplicationEvent& event);
  void reserve(Entry& entry, const to_application::Reserve& reserve);
  void evict(Entry& entry, EvictionPtr eviction);
  void start(Entry& entry) const;
  ApplicationOffer offer_of(const Entry& entry) const;
  void offer(const Entry& entry, bool has_ended = false);
  void note_change(QueueId queue);
  QueueReport report_of(QueueId id, Duration parent_half_life);
  void offer_queues();

  std::vector<Node> nodes_;
  std::map<std::string, Entry> jobs_;
  std::map<QueueId, Branch> branches_;
  std::map<std::string, Shape> shapes_;  // shared, as a shim's are
  IdSource<AskId> ask_ids_;
};

}  // namespace troupe
