#include "runtime/rest/history/team_history.hpp"

#include "runtime/rest/team_view.hpp"

namespace troupe::history {

Spaces spaces_of(const TeamMemberPtr& member) {
  if (!member || member->has_all_spaces) return std::nullopt;
  return std::vector(member->spaces.begin(), member->spaces.end());
}

void hide_others(Run& run, const TeamMemberPtr& member) {
  if (!member || member->has_all_spaces) return;
  for (Stretch& each : run.timeline) each.message = without_other_applications(each.message);
}

void hide_others(PodEviction& eviction, const TeamMemberPtr& member) {
  if (!member || sees_object(*member, eviction.pod)) return;
  const bool is_for_one_pod = !eviction.application.empty();
  eviction = {is_for_one_pod ? "the room was for a pod of another namespace, in queue " + eviction.queue
                             : without_other_applications(eviction.cause)};
}

}  // namespace troupe::history
