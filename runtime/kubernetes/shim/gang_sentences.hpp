#pragma once

#include <string>

#include "messages/reasons.hpp"
#include "runtime/kubernetes/shim/tracked_application.hpp"

// What a gang's real pods are told of the waits that only the shim knows.
namespace troupe::kube {

std::string placeholder_sentence(const Reason& reason);
// For a gang that is still reserving.
std::string reserving_sentence(const TrackedGang& gang);
// What to add to a pod's message while its gang gets no placeholders. Empty otherwise.
std::string hindrance_sentence(const Submission& submission);

}  // namespace troupe::kube
