#pragma once

#include <string>

#include "runtime/http/team_member.hpp"
#include "runtime/records/event.hpp"

// What a team member may know of the events.
namespace troupe {

// Those of its namespaces, and those about nodes and queues that name no tenant.
bool sees_event(const TeamMember& member, const Event& event);

// An event that the caller sees, without the names of other tenants in its sentence.
class ShownEvent {
 public:
  ShownEvent(const Event& event, const TeamMemberPtr& member);
  ShownEvent(const ShownEvent&) = delete;
  ShownEvent& operator=(const ShownEvent&) = delete;

  const Event& event() const { return event_; }

 private:
  Event event_;  // may point into the rest
  EventBatch batch_;
  std::string note_;
};

}  // namespace troupe
