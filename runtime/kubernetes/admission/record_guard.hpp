#pragma once

#include "runtime/kubernetes/admission/request.hpp"

// Only the scheduler may write a pod's admission record. A record on a new pod or in a template needs no guard: it
// counts only if it has the pod's UID, which nobody knows before the pod exists. For this folder's sources only.
namespace troupe::kube::admission {

// Undoes a change of the record with a warning, so that `kubectl apply` and `replace` of an exported pod still work.
void undo_change_of_record(const ReviewContext& context, const Request& request, Verdict& verdict);

// Throws Denied if the request changes the record.
void deny_change_of_record(const ReviewContext& context, const Request& request);

}  // namespace troupe::kube::admission
