#include "runtime/kubernetes/objects/annotation_slips.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/submissions/application_tags.hpp"

namespace troupe::kube {
namespace {

constexpr auto users_annotations = std::to_array<std::string_view>(
    {min_members_tag, disruption_tag, topology_tag, preferred_topology_tag, max_runtime_tag});

bool is_one_of_users(std::string_view key) {
  return std::ranges::find(users_annotations, key) != users_annotations.end();
}

void warn_of_unknown_annotation(const Field& annotations, Pod& pod) {
  for (const Field& each : annotations.members()) {
    const std::string_view key = each.name();
    if (!key.starts_with("troupe/") || is_one_of_users(key) || key == keys::workload || key == keys::admission_record ||
        key == keys::evict_at || key == keys::act)
      continue;
    pod.extras.edit().warnings.push_back(fmt::format("The annotation {} is unknown, and has no effect; Troupe's are {}",
                                                     excerpt(key), fmt::join(users_annotations, ", ")));
    return;
  }
}

void warn_of_unknown_style(const std::string& parameters, Pod& pod) {
  for (const absl::string_view pair : absl::StrSplit(parameters, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
    const std::string text(pair);
    if (!lower_case(text).starts_with("gangschedulingstyle")) continue;
    if (text == "gangSchedulingStyle=Hard" || text == "gangSchedulingStyle=Soft") continue;
    pod.extras.edit().warnings.push_back(
        fmt::format("{} in {} is not understood; write gangSchedulingStyle=Hard or gangSchedulingStyle=Soft",
                    excerpt(text), keys::policy_parameters));
    return;
  }
}

}  // namespace

void warn_of_annotation_slips(const Field& annotations, const ApplicationInfo& app_info, Pod& pod) {
  warn_of_unknown_annotation(annotations, pod);
  warn_of_unknown_style(app_info.policy_parameters, pod);
  for (const std::string_view key : users_annotations) {
    if (find_label(pod.labels, key) != nullptr && !annotations[key]) {
      pod.extras.edit().warnings.push_back(fmt::format("{} has no effect as a label; write it as an annotation", key));
    }
  }
}

}  // namespace troupe::kube
