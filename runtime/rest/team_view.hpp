#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/views.hpp"
#include "runtime/http/team_member.hpp"

// What a team member may know. ask_partition() applies it, so a route that reads only such views is safe for teams.
namespace troupe {

// Stands in for the name of another tenant's application, pod or claim.
inline constexpr const char* hidden_name = "(hidden)";

// Empty if the application has none.
std::string_view space_of(const ApplicationSpec& spec);
// For the name of a pod or a claim, `namespace/name`.
bool sees_object(const TeamMember& member, std::string_view name);

// Leaves out the applications and pods of other namespaces, and hides their names in what is left. `summaries` gives
// all live applications, and is called only if a name has to be looked up.
void narrow_view(PartitionView& view, const TeamMember& member,
                 const std::function<std::vector<ApplicationSummary>()>& summaries);

// These are for the past, in which an application's name may have been anyone's. They hide every other application.
ReasonPtr without_other_applications(const ReasonPtr& reason);
// For a sentence about a reason, or a clause that says why a pod is evicted.
std::string without_other_applications(std::string_view text);

}  // namespace troupe
