#include "actors/node/node.hpp"
#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

class NodeActor : public Shell<NodeHandle> {
 public:
  NodeActor(caf::actor_config& config, const PartitionContext& partition_context, FleetHandle fleet, NodeRef node)
      : Shell(config, partition_context.options.clock_offset),
        partition_(partition_context.partition),
        fleet_(std::move(fleet)),
        node_(std::move(node)) {}

  const char* name() const override { return "node"; }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](NodeGrants& grants) { node_.take_grants(std::move(grants.work)); },
        [this](NodeWork& work) { post(fleet_, node_.apply(std::move(work))); },
        [this](Describe) { post(partition_, node_.view()); },
        [this](ListOccupants) { post(partition_, node_.occupants()); },
        [this](Stop) { quit(); },
    };
  }

 private:
  PartitionHandle partition_;
  FleetHandle fleet_;
  Node node_;
};

}  // namespace

NodeHandle spawn_node(caf::local_actor& parent, const PartitionContext& partition_context, FleetHandle fleet,
                      NodeRef node) {
  return parent.spawn<NodeActor, caf::monitored + caf::lazy_init>(partition_context, std::move(fleet), std::move(node));
}

}  // namespace troupe
