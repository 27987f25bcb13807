#pragma once

#include "actors/planner/gangs/protection.hpp"
#include "actors/planner/gangs/waiting_gang.hpp"
#include "actors/planner/preemption/queue_preemption.hpp"

// A gang preempts as one ask, and only if all of it will then fit. Each member then has a firm reservation.
namespace troupe {

// A quick test: false is certain, but true may be wrong.
bool may_preempt_for(const WaitingGang& waiting, const ApplicationDraft& application, const QueuePreemption& preemption,
                     Draft& draft);

// Adds the triggers for a gang that has not preempted. Returns false if they are not known.
bool await_preemption(const WaitingGang& waiting, const ApplicationDraft& application,
                      const QueuePreemption& preemption, Triggers& triggers);
// For a gang that has not started. `protection` is null if no room is held.
void preempt_for(const WaitingGang& waiting, ApplicationDraft& application, const Protection* protection,
                 QueuePreemption& preemption, Draft& draft);

// Whether the ask is a placeholder that is placed by itself, but is of no use unless all of its gang's are.
bool preempts_only_with_its_gang(const Ask& ask, const ApplicationDraft& application);
// For all such placeholders of the application. Returns whether room is now being freed.
bool preempt_for_placeholders(ApplicationDraft& application, const Rival* first_gang, QueuePreemption& preemption,
                              Draft& draft);

// For the replacements of the degraded gangs. Returns when time alone may change the outcome.
// Many gangs are tried only at intervals, for which it keeps `not_before`.
Time preempt_for_repairs(QueuePreemption& preemption, Draft& draft, Time& not_before);

}  // namespace troupe
