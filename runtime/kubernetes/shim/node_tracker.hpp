#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Keeps the core's nodes in step with the store's. The core has a node outside the node selector only while it has to
// know of a pod there.
class NodeTracker {
 public:
  enum class Change : std::uint8_t {
    None,
    Crossed,   // it has left the node selector or come back, and the core keeps what it has there
    Replaced,  // it was added, removed, or replaced by another of its name
  };

  explicit NodeTracker(Context& context) : context_(context) {}

  // Sends the core what has changed.
  Change refresh(const std::string& name);
  void handle(const NodeVerdict& verdict);
  // These count the pods for whose sake the core needs a node that is outside.
  void retain(const std::string& name);
  void release(const std::string& name);

  bool has(const std::string& name) const { return sent_.contains(name); }
  // Whether pods may be placed on it.
  bool uses(const std::string& name) const { return has(name) && !context_.store.is_outside(name); }
  // Whether a pod may go where the core's notice says: the notice is about today's node, and not about an earlier one
  // of the same name.
  bool is_current(const std::string& name) const { return uses(name) && !unanswered_.contains(name); }

 private:
  // What the core was last told of a node, and the warnings that were posted for it.
  struct SentNode {
    std::string uid;
    Shape capacity;
    NodeTraitsPtr traits;
    std::vector<std::string> warnings;
  };

  NodeTraitsPtr traits_with_attach_limits(const Node& node) const;
  void add(const Node& node);
  void drop_soon_if_unneeded(const std::string& name);
  void update(SentNode& sent, const Node& node);
  void warn(const Node& node);

  Context& context_;
  absl::flat_hash_map<std::string, SentNode> sent_;
  absl::flat_hash_map<std::string, std::size_t> unanswered_;  // verdicts awaited, by node
  absl::flat_hash_map<std::string, std::size_t> retained_;    // by node
  absl::flat_hash_set<std::string> outside_;                  // as last refreshed
};

}  // namespace troupe::kube
