#pragma once

#include "runtime/kubernetes/admission/pod_patch.hpp"
#include "runtime/kubernetes/admission/request.hpp"

// For this folder's sources only.
namespace troupe::kube::admission {

// Whether the pod, or the pods of this template, name the scheduler themselves.
bool names_scheduler(const ReviewContext& context, const Field& pod);

// Whether they name another scheduler, whose pods and workloads the webhook leaves alone.
bool is_spared(const ReviewContext& context, const Field& pod);

// Whether the webhook routes the pod, or the pods of this template, to the scheduler.
bool is_routed(const ReviewContext& context, const Request& request, const Field& pod);

// Gives the request's new pod the scheduler's name, and the labels that its namespace calls for.
void route(const ReviewContext& context, const Request& request, PodPatch& patch);

}  // namespace troupe::kube::admission
