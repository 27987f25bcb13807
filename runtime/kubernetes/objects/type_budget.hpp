#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "runtime/kubernetes/objects/limits.hpp"

namespace troupe::kube {

// The table of resource types never shrinks. Pods and namespaces may fill only a part of it, so that whatever users
// write, there is room for the types that nodes offer.
struct TypeBudget {
  std::size_t left = max_types_from_users;

  // Interns all of `names`, which differ from each other, or none.
  bool admit(const std::vector<std::string_view>& names);
};

}  // namespace troupe::kube
