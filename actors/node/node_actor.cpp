#include "actors/node/node.hpp"
#include "actors/shell.hpp"
#include "actors/spawn.hpp"

namespace troupe {
namespace {

class NodeActor : public Shell<NodeHandle> {
 public:
  NodeActor(caf::actor_config& config, const Surroundings& surroundings, NodeRef node)
      : Shell(config, surroundings.options.clock_offset), partition_(surroundings.partition), node_(std::move(node)) {}

  const char* name() const override { return "node"; }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](NodeWork& work) { post(partition_, node_.apply(std::move(work))); },
        [this](Describe) { post(partition_, node_.view()); },
        [this](Stop) { quit(); },
    };
  }

 private:
  PartitionHandle partition_;
  Node node_;
};

}  // namespace

NodeHandle spawn_node(caf::local_actor& parent, const Surroundings& surroundings, NodeRef node) {
  return parent.spawn<NodeActor, caf::monitored + caf::lazy_init>(surroundings, std::move(node));
}

}  // namespace troupe
