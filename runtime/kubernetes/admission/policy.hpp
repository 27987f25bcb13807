#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/kubernetes/objects/settings.hpp"

namespace re2 {
class RE2;  // NOLINT(readability-identifier-naming)
}

namespace troupe::kube::admission {

// Regular expressions, any of which may match anywhere in a name.
class Patterns {
 public:
  Patterns() = default;
  // From a list with commas. Throws std::invalid_argument.
  explicit Patterns(const std::string& list);

  bool empty() const { return patterns_.empty(); }
  bool match(std::string_view name) const;

 private:
  std::vector<std::shared_ptr<const re2::RE2>> patterns_;
};

struct NamespaceFilter {
  Patterns only;  // empty: all
  Patterns except;

  bool passes(std::string_view space) const { return (only.empty() || only.match(space)) && !except.match(space); }
};

// The `admissionController.*` settings.
struct Policy {
  NamespaceFilter processed{.except = Patterns("^kube-system$")};
  NamespaceFilter labelled;
  Patterns spared_schedulers;
  bool unique_application_ids = false;
  bool bypass_auth = false;
  bool trust_controllers = true;
  Patterns system_users{"^system:serviceaccount:kube-system:,^system:kube-controller-manager$"};
  Patterns external_users;
  Patterns external_groups;
};

struct LoadedPolicy {
  Policy policy;
  std::vector<std::string> errors;  // each names its key
};

// A key that cannot be read keeps its `running` value. Faults in other keys do not matter here.
LoadedPolicy read_policy(const Settings& settings, const Policy& running);

}  // namespace troupe::kube::admission
