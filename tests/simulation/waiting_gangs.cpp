#include "tests/simulation/waiting_gangs.hpp"

#include <algorithm>

namespace troupe::simulation {
namespace {

WaitingGang waiting_gang(const Moment& moment, const ApplicationView& application) {
  const std::string& name = application.spec->name;
  WaitingGang gang{&moment.ledger.jobs.at(name), &application};
  Resources asked;
  for (const auto& [pod_name, pod] : moment.ledger.pods) {
    if (pod_name.first != name || !pod.is_placeholder()) continue;
    if (!pod.release) asked += pod.size;
    if (pod.allocated()) continue;
    gang.members.push_back(&pod);
    gang.total += pod.size;
    gang.least_priority = std::min(gang.least_priority, pod.sent.priority());
    gang.is_uniform &= pod.size == gang.members.front()->size && pod.required_node().empty();
  }
  gang.asked_in_full = resources_of(gang.job->request.placeholderask()).fits_in(asked);
  // One that has been complete once need not ask for all of its total again.
  gang.may_be_first = (gang.asked_in_full || gang.job->ever_allocated) && gang.total.fits_in(moment.view.capacity);
  for (const Bound& bound : bounds_on(*gang.job, moment.ledger)) gang.may_be_first &= gang.total.within(*bound.max);
  return gang;
}

}  // namespace

WaitingGangs waiting_gangs(const Moment& moment, const std::vector<Explanation>& explanations) {
  WaitingGangs gangs;
  for (const ApplicationViewPtr& application : moment.view.applications) {
    const std::string& name = application->spec->name;
    if (!moment.ledger.is_placed_whole(moment.ledger.jobs.at(name))) continue;
    if (WaitingGang gang = waiting_gang(moment, *application); !gang.members.empty()) gangs[name] = std::move(gang);
  }
  for (const Explanation& explanation : explanations) {
    for (const SharedReason& each : explanation.reasons) {
      const Reason& reason = *each.reason;
      if (reason.held_for.empty() && reason.estimated_start == never) continue;
      const std::string& first = reason.held_for.empty() ? explanation.application : reason.held_for;
      if (!at_or_empty(gangs, first).may_be_first)
        throw Violation("room is held for " + first + ", which has no claim");
      gangs.at(first).start = reason.estimated_start;
      for (auto& [name, gang] : gangs) gang.may_be_first = name == first;
    }
  }
  return gangs;
}

}  // namespace troupe::simulation
