#pragma once

#include "actors/planner/draft/flavor_quota.hpp"
#include "messages/advice.hpp"

namespace troupe {

// The room that the application's waiting placeholders lack. None if they all fit now.
std::optional<GangAdvice> advise_on_gang(const ApplicationDraft& application, const FlavorQuota& flavors, Draft& draft);

}  // namespace troupe
