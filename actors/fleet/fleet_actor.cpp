#include <vector>

#include "actors/fleet/fleet.hpp"
#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

// The shell around Fleet. It spawns and stops the nodes. All that a node gets passes through here, so it is in order.
class FleetActor : public Shell<FleetHandle> {
 public:
  FleetActor(caf::actor_config& config, PartitionContext partition_context)
      : Shell(config, partition_context.options.clock_offset), partition_context_(std::move(partition_context)) {}

  const char* name() const override { return "fleet"; }

  void on_exit() override {
    for (const NodeHandle& node : std::exchange(nodes_, {})) post(node, Stop{});
  }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](NodeReport& report) {
          if (report.removed) post(std::exchange(nodes_[report.node], nullptr), Stop{});
          fleet_.take(std::move(report));
          if (fleet_.answered()) post(partition_context_.partition, fleet_.finish());
        },
        [this](FleetWork& work) {
          for (const NodeRef& node : work.joining) add_node(node);
          std::vector<NodeWork> batches = fleet_.sort(std::move(work.changes));
          fleet_.await(batches.size());
          for (NodeWork& batch : batches) {
            const NodeHandle& node = nodes_[batch.node];
            post(node, std::move(batch));
          }
        },
        [this](FleetGrants& grants) {
          for (NodeWork& batch : fleet_.sort(std::move(grants.commits))) {
            const NodeHandle& node = nodes_[batch.node];
            post(node, NodeGrants{std::move(batch)});
          }
        },
        [this](const FleetQuery& query) {
          for (const NodeSlot slot : query.views) post(nodes_[slot], Describe{});
          for (const NodeSlot slot : query.occupants) post(nodes_[slot], ListOccupants{});
        },
        [this](Stop) { quit(); },
    };
  }

 private:
  void add_node(const NodeRef& node) {
    if (node->slot >= nodes_.size()) nodes_.resize(node->slot + 1);
    nodes_[node->slot] = spawn_node(*this, partition_context_, this, node);
  }

  PartitionContext partition_context_;
  Fleet fleet_;
  std::vector<NodeHandle> nodes_;  // by slot
};

}  // namespace

FleetHandle spawn_fleet(caf::local_actor& parent, const PartitionContext& partition_context) {
  return parent.spawn<FleetActor, caf::monitored + caf::lazy_init>(partition_context);
}

}  // namespace troupe
