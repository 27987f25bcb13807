#pragma once

#include <vector>

#include "actors/planner/gangs/packer.hpp"
#include "actors/planner/gangs/shared_quota.hpp"

// A backfilled application that runs past its maximum running time is released, but only if it keeps the gang waiting.
namespace troupe {

// Those that have not been released yet, starting with the one that has overrun least.
std::vector<const ApplicationEntry*> overdue_borrowers(const Draft& draft, const ApplicationEntry& gang);

// Spares in turn each of `overdue` that the gang can do without, and returns the rest. The spaces and quotas count all
// of them as gone. It needs fresh allocation lists.
std::vector<ApplicationId> needed_among(const std::vector<const ApplicationEntry*>& overdue, const Gang& gang,
                                        std::vector<NodeSpace> spaces, std::vector<SharedQuota> quotas,
                                        const FlavorQuota& flavors, Draft& draft);

}  // namespace troupe
