#include "runtime/kubernetes/shim/nodes.hpp"

#include "runtime/kubernetes/objects/core_values.hpp"

namespace troupe::kube {

bool Nodes::refresh(const std::string& name) {
  const std::optional<Node> node = with_attach_limits(name);
  const auto told = told_.find(name);
  const bool known = told != told_.end();
  if (known && node && node->uid == told->second.uid) {
    update(told->second, *node);
    return false;
  }
  if (known) {
    context_.events.post(ObjectName{name, told->second.uid},
                         normal("NodeDeleted", "The scheduler has dropped the node"));
    context_.removals.emplace_back(RemoveNode{name});
    told_.erase(told);
  }
  if (node) {
    // It need not start drained, as its pods are in the same request.
    context_.inputs.emplace_back(addition_of(*node, false));
    told_.emplace(name, *node);
    ++unanswered_[name];
    warn(*node);
  }
  return known || node;
}

std::optional<Node> Nodes::with_attach_limits(const std::string& name) const {
  const Node* stored = context_.store.node(name);
  if (stored == nullptr) return std::nullopt;
  Node node = *stored;
  if (std::vector<AttachLimit> limits = context_.store.inventory().attach_limits(name); !limits.empty()) {
    auto traits = std::make_shared<NodeTraits>(*node.traits);
    traits->attach_limits = std::move(limits);
    node.traits = std::move(traits);
  }
  return node;
}

void Nodes::update(Node& told, const Node& node) {
  if (*node.capacity != *told.capacity) context_.inputs.emplace_back(ResizeNode{node.name, node.capacity});
  if (node.warnings != told.warnings) warn(node);
  NodeTraitsPtr traits = told.traits;
  if (*node.traits != *traits) {
    traits = node.traits;
    context_.inputs.emplace_back(RelabelNode{node.name, traits});
  }
  told = node;
  told.traits = std::move(traits);
}

void Nodes::warn(const Node& node) {
  for (const std::string& text : node.warnings) {
    context_.events.post(ObjectName{node.name, node.uid}, warning("InvalidObject", text));
  }
}

void Nodes::hear(const NodeVerdict& verdict) {
  if (--unanswered_[verdict.node] > 0) return;
  unanswered_.erase(verdict.node);
  if (const auto told = told_.find(verdict.node); told != told_.end()) {
    context_.events.post(ObjectName{verdict.node, told->second.uid},
                         verdict.refusal.empty() ? normal("NodeAccepted", "The scheduler has taken the node on")
                                                 : warning("NodeRejected", verdict.refusal));
  }
}

}  // namespace troupe::kube
