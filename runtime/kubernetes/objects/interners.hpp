#pragma once

#include "runtime/kubernetes/objects/interner.hpp"
#include "runtime/kubernetes/objects/pod.hpp"
#include "runtime/kubernetes/objects/resource_type_allowance.hpp"

namespace troupe::kube {

struct InternerHash {
  std::size_t operator()(const Traits& traits) const;
  std::size_t operator()(const ApplicationInfo& app_info) const;
  std::size_t operator()(const Gang& gang) const;
  std::size_t operator()(const NotScheduled& condition) const;
};

// The values that many objects share, to save memory. Each shim has one, and uses it from one thread.
struct Interners {
  Interners() = default;
  // A copy starts afresh, as hashing every value again would hold up the shim. Only gangs must stay the same objects:
  // their pointers tell whether two pods declare the same one.
  Interners(const Interners& other) : gangs(other.gangs), types(other.types) {}
  Interners& operator=(const Interners&) = delete;

  SharedLabels share_labels(Tags tags);

  Interner<Resources> shapes;
  Interner<SharedLabels::Label> labels;
  Interner<SharedLabels::List> label_lists;
  Interner<Constraints> constraints;
  Interner<Traits, InternerHash> traits;
  Interner<ApplicationInfo, InternerHash> app_infos;
  Interner<Gang, InternerHash> gangs;
  Interner<NotScheduled, InternerHash> conditions;
  Interner<std::string> admission_records;
  Interner<std::string> application_names;
  ResourceTypeAllowance types;
};

}  // namespace troupe::kube
