#pragma once

#include "runtime/kubernetes/objects/interner.hpp"
#include "runtime/kubernetes/objects/pod.hpp"
#include "runtime/kubernetes/objects/type_budget.hpp"

namespace troupe::kube {

struct PoolHash {
  std::size_t operator()(const Traits& traits) const;
  std::size_t operator()(const Membership& member) const;
  std::size_t operator()(const Gang& gang) const;
  std::size_t operator()(const NotScheduled& condition) const;
};

// What many objects have in common. One for each shim, used from one thread.
struct Pool {
  Interner<Resources> shapes;
  Interner<Tags> labels;
  Interner<Constraints> constraints;
  Interner<Traits, PoolHash> traits;
  Interner<Membership, PoolHash> members;
  Interner<Gang, PoolHash> gangs;
  Interner<NotScheduled, PoolHash> conditions;
  TypeBudget types;
};

}  // namespace troupe::kube
