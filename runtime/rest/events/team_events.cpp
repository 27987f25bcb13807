#include "runtime/rest/events/team_events.hpp"

#include "runtime/rest/team_view.hpp"

namespace troupe {

bool sees_event(const TeamMember& member, const Event& event) {
  using enum EventRecord::Kind;
  const EventRecord& record = event.event_record;
  if (!record.pod.empty() && !sees_object(member, record.pod)) return false;
  if (const EventSubjectPtr& subject = event.event_batch->subject) return member.sees(subject->space);
  if (record.kind == ForeignCame || record.kind == ForeignWent) return sees_object(member, record.pod);
  return (record.kind >= NodeAdded && record.kind <= NodeRemoved) ||
         (record.kind >= QueueAdded && record.kind <= QuotaEnforced);
}

ShownEvent::ShownEvent(const Event& event, const TeamMemberPtr& member) : event_(event) {
  if (!member || member->has_all_spaces) return;
  batch_.time = event.event_batch->time;
  batch_.subject = event.event_batch->subject;
  batch_.reason = without_other_applications(event.event_batch->reason);
  event_.event_batch = &batch_;
  EventRecord& record = event_.event_record;
  if (record.kind == EventRecord::Kind::Victim && !sees_object(*member, record.note)) {
    record.note = "a pod";
    record.place = "another namespace";
  } else {
    note_ = without_other_applications(record.note);
    record.note = note_;
  }
}

}  // namespace troupe
