#pragma once

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {

inline constexpr std::string_view unknown_user = "nobody";

// Sets the `member`, `placeholder` and `allow_preemption` of one of our pods, whose names and labels are read already.
void read_membership(const Field& object, const PodOptions& options, Pool& pool, Pod& pod);

// Sets the user and groups from the text of a `user.info`, unless that is empty. Throws Malformed.
void read_user(std::string_view text, Membership& member);

// Fills in the rest from the text.
void parse_gang(Gang& gang, TypeBudget& budget);

// Reads a part that the pod cannot safely be placed without.
template <class Read>
void read_or_hold(std::string_view part, Pod& pod, const Read& read) {
  if (auto flaw = flaw_in(part, read)) {
    if (pod.hold.empty()) pod.hold = *flaw;
    pod.warnings.push_back(std::move(*flaw));
  }
}

}  // namespace troupe::kube
