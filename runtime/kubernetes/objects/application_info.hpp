#pragma once

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {

inline constexpr std::string_view unknown_user = "nobody";

// Sets the `app_info`, `placeholder` and `allow_preemption` of one of our pods. Read its names and labels first.
void read_application_info(const Field& object, const PodOptions& options, Interners& interners, Pod& pod);

// Sets the user and groups from the text of a `user.info`, unless that is empty. Throws Malformed.
void read_user(std::string_view text, ApplicationInfo& app_info);

// Parses `gang.text` into the gang's other fields.
void parse_gang(Gang& gang, ResourceTypeAllowance& allowance);

template <class Read>
void read_or_warn(std::string_view part, Pod& pod, const Read& read) {
  if (auto problem = problem_in(part, read)) pod.extras.edit().warnings.push_back(std::move(*problem));
}

// Reads a part that the pod cannot safely be placed without. If that is malformed, the pod is blocked.
template <class Read>
void read_or_block(std::string_view part, Pod& pod, const Read& read) {
  if (auto problem = problem_in(part, read)) {
    if (pod.extras->blocked_reason.empty()) pod.extras.edit().blocked_reason = *problem;
    pod.extras.edit().warnings.push_back(std::move(*problem));
  }
}

}  // namespace troupe::kube
