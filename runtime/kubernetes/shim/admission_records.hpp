#pragma once

#include <string>

#include "runtime/kubernetes/shim/context.hpp"

// Keeps each application's admission record: its pods get it with their Bindings, and give it back after a restart.
namespace troupe::kube {

// Sets the `app_info` and `record` of a pod that is about to join its first application.
void read_pod_terms(TrackedPod& tracked, Context& context);

// Takes over the record of a real pod that has joined, if it is the latest.
void take_record_from(TrackedPod& tracked, TrackedApplication& app);

// Before a submission: leaves the application with a record only if it continues the run that the record is of.
void choose_record(TrackedApplication& app);

// Puts into `spec` what the record carries over, or starts a new record from the submission's originator.
void apply_record(TrackedApplication& app, ApplicationSpec& spec);
// Then gives it its groups, or its refusal. Groups that were looked up are kept in the record.
void resolve_user(TrackedApplication& app, ApplicationSpec& spec, const Context& context);

// These two bring the record up to date with what the core says.
void note_placement(TrackedApplication& app, const TrackedPod& tracked, const Placed& placed, const Context& context);
void note_state(TrackedApplication& app, ApplicationState state);

// The annotation for the pod's Binding. Empty if it gets none.
std::string record_for_binding(const TrackedPod& tracked);

}  // namespace troupe::kube
