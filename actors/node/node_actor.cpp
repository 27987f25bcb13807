#include "actors/node/node.hpp"
#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

class NodeActor : public Shell<NodeHandle> {
 public:
  NodeActor(caf::actor_config& config, const PartitionContext& partition_context, NodeRef node)
      : Shell(config, partition_context.options.clock_offset),
        partition_(partition_context.partition),
        node_(std::move(node)) {}

  const char* name() const override { return "node"; }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](NodeWork& work) { post(partition_, node_.apply(std::move(work))); },
        [this](Describe) { post(partition_, node_.view()); },
        [this](ListOccupants) { post(partition_, node_.occupants()); },
        [this](Stop) { quit(); },
    };
  }

 private:
  PartitionHandle partition_;
  Node node_;
};

}  // namespace

NodeHandle spawn_node(caf::local_actor& parent, const PartitionContext& partition_context, NodeRef node) {
  return parent.spawn<NodeActor, caf::monitored + caf::lazy_init>(partition_context, std::move(node));
}

}  // namespace troupe
