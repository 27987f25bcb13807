#pragma once

#include "runtime/history/run.hpp"
#include "runtime/history/spaces.hpp"
#include "runtime/http/team_member.hpp"

// What a team member may know of the history. With no member, nothing is left out.
namespace troupe::history {

Spaces spaces_of(const TeamMemberPtr& member);

// These hide the other tenants for whom the member's own work has waited, or was evicted.
void hide_others(Run& run, const TeamMemberPtr& member);
void hide_others(PodEviction& eviction, const TeamMemberPtr& member);

}  // namespace troupe::history
