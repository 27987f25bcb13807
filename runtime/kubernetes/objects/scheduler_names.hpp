#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <absl/strings/str_join.h>

namespace troupe::kube {

// The values of `spec.schedulerName` that make a pod ours.
struct SchedulerNames {
  std::vector<std::string> all{"yunikorn"};  // never empty

  // The name that signs events, and that the webhook gives to the pods that it routes.
  const std::string& first() const { return all.front(); }
  bool contains(std::string_view name) const { return std::ranges::find(all, name) != all.end(); }
  // Whether we stand in for Volcano. Its PodGroups are then ours even before they have pods.
  bool has_volcano() const { return contains("volcano"); }
  std::string text() const { return absl::StrJoin(all, ", "); }
};

}  // namespace troupe::kube
