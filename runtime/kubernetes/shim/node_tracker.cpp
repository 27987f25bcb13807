#include "runtime/kubernetes/shim/node_tracker.hpp"

#include "runtime/kubernetes/objects/core_values.hpp"

namespace troupe::kube {

NodeTracker::Change NodeTracker::refresh(const std::string& name) {
  const Node* node = context_.store.node(name);
  const bool is_outside = context_.store.is_outside(name);
  const bool has_crossed = is_outside ? outside_.insert(name).second : outside_.erase(name) > 0;
  const auto sent = sent_.find(name);
  const bool known = sent != sent_.end();
  if (known && node != nullptr && node->uid == sent->second.uid) {
    update(sent->second, *node);
    if (has_crossed) drop_soon_if_unneeded(name);
    return has_crossed ? Change::Crossed : Change::None;
  }
  if (known) {
    if (!sent->second.traits->outside) {
      context_.events.post(ObjectName{name, sent->second.uid},
                           normal("NodeDeleted", "The scheduler has dropped the node"));
    }
    context_.node_removals.emplace_back(RemoveNode{name});
    sent_.erase(sent);
  }
  if (node != nullptr && (!is_outside || retained_.contains(name))) add(*node);
  return known || has(name) || has_crossed ? Change::Replaced : Change::None;
}

void NodeTracker::add(const Node& node) {
  // The node need not start drained, as its running pods reach the core in the same request.
  AddNode addition = addition_of(node, false);
  addition.traits = traits_with_attach_limits(node);
  sent_.emplace(node.name, SentNode{node.uid, node.capacity, addition.traits, node.warnings});
  context_.inputs.emplace_back(std::move(addition));
  ++unanswered_[node.name];
  warn(node);
}

void NodeTracker::retain(const std::string& name) {
  ++retained_[name];
  if (const Node* node = context_.store.node(name); node != nullptr && !has(name)) add(*node);
}

void NodeTracker::release(const std::string& name) {
  if (--retained_[name] > 0) return;
  retained_.erase(name);
  drop_soon_if_unneeded(name);
}

// In the next step, so that the core hears of the pods' releases first, and does not take them for lost.
void NodeTracker::drop_soon_if_unneeded(const std::string& name) {
  context_.timers.after({}, [this, name] {
    if (!outside_.contains(name) || retained_.contains(name) || sent_.erase(name) == 0) return;
    context_.node_removals.emplace_back(RemoveNode{name});
  });
}

NodeTraitsPtr NodeTracker::traits_with_attach_limits(const Node& node) const {
  std::vector<AttachLimit> limits = context_.store.storage_cache().attach_limits(node.name);
  if (limits.empty()) return node.traits;
  auto traits = std::make_shared<NodeTraits>(*node.traits);
  traits->attach_limits = std::move(limits);
  return traits;
}

void NodeTracker::update(SentNode& sent, const Node& node) {
  if (*node.capacity != *sent.capacity) {
    sent.capacity = node.capacity;
    context_.inputs.emplace_back(ResizeNode{node.name, node.capacity});
  }
  if (node.warnings != sent.warnings) {
    sent.warnings = node.warnings;
    warn(node);
  }
  if (NodeTraitsPtr traits = traits_with_attach_limits(node); *traits != *sent.traits) {
    sent.traits = std::move(traits);
    context_.inputs.emplace_back(RelabelNode{node.name, sent.traits});
  }
}

void NodeTracker::warn(const Node& node) {
  if (node.traits->outside) return;
  for (const std::string& text : node.warnings) {
    context_.events.post(ObjectName{node.name, node.uid}, warning("InvalidObject", text));
  }
}

void NodeTracker::handle(const NodeVerdict& verdict) {
  if (--unanswered_[verdict.node] > 0) return;
  unanswered_.erase(verdict.node);
  if (const auto sent = sent_.find(verdict.node); sent != sent_.end() && uses(verdict.node)) {
    context_.events.post(ObjectName{verdict.node, sent->second.uid},
                         verdict.refusal.empty() ? normal("NodeAccepted", "The scheduler has taken the node on")
                                                 : warning("NodeRejected", verdict.refusal));
  }
}

}  // namespace troupe::kube
