#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include <absl/functional/function_ref.h>

#include "messages/constraints.hpp"

namespace troupe::kube {

// Named amounts of storage, each filed under a label that a node needs to reach it, so that one node's can be found
// among thousands of local disks.
class Shelves {
 public:
  using Item = std::pair<std::int64_t, std::string>;  // bytes and name

  void add(const Item& item, const NodeChoice& reach);
  void remove(const Item& item, const NodeChoice& reach);
  bool empty() const { return shelves_.empty(); }

  // The smallest of at least `bytes` that is accepted. `accepts` must check the rest of its reach.
  const Item* smallest(const Tags& node_labels, std::int64_t bytes,
                       absl::FunctionRef<bool(const std::string&)> accepts) const;

 private:
  std::map<Tags::value_type, std::set<Item>> shelves_;  // the empty label has those that need none in particular
};

}  // namespace troupe::kube
