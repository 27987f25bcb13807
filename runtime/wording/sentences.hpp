#pragma once

#include <string>
#include <string_view>

#include "messages/act.hpp"
#include "messages/reasons.hpp"

// Reasons in words, the same for REST, the events and Kubernetes.
namespace troupe {

// Such as `queue-max`.
std::string_view name_of(Reason::Code code);
// Such as `too-small` or `taint`.
std::string_view name_of(const Obstacle& obstacle);

// Such as `2027-01-15 08:00:00 UTC`.
std::string clock_time(Time time);
// Whom a limit binds, such as `user ann in queue root.a`.
std::string limited_party(const Reason& reason);
std::string sentence_of(const Reason& reason);

// Such as "It was held by ann at 2027-01-02 10:00:00 UTC."
std::string sentence_of(const Act& act);

}  // namespace troupe
