#pragma once

#include <cstddef>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Keeps the core's nodes like the store's.
class Nodes {
 public:
  explicit Nodes(Context& context) : context_(context) {}

  // Returns whether the node came, went, or was replaced by another of its name.
  bool refresh(const std::string& name);
  void hear(const NodeVerdict& verdict);

  bool has(const std::string& name) const { return told_.contains(name); }
  // Whether what the core now says of this name is about the node that bears it, and not about an earlier one.
  bool is_current(const std::string& name) const { return has(name) && !unanswered_.contains(name); }

 private:
  std::optional<Node> with_attach_limits(const std::string& name) const;
  void update(Node& told, const Node& node);
  void warn(const Node& node);

  Context& context_;
  absl::flat_hash_map<std::string, Node> told_;
  absl::flat_hash_map<std::string, std::size_t> unanswered_;
};

}  // namespace troupe::kube
