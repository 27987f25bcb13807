#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/admission.hpp"
#include "runtime/kubernetes/objects/read.hpp"

// The annotation that a pod gets with its Binding. It is a stored format, which docs/reference/restarts.md defines.
namespace troupe::kube {

// What a restart must know of a running application, even if its first pod is gone.
struct AdmissionRecord {
  std::string application;  // its name in the core
  AdmissionPtr admission;   // null until the core has placed one of its pods

  // The originator, and what it said of the application. Of `terms`, only what with_terms() copies is stored.
  std::string ns;
  ObjectName originator;
  std::string owner;
  Time created{};
  std::shared_ptr<const ApplicationInfo> terms;
  bool omits_task_groups = false;  // the gang of `terms` is then that of the pod that carries the record

  std::vector<std::string> resolved_groups;  // from the group resolver, if `terms` has none

  Time started = never;  // the first allocation of this run
  bool backfilled = false;

  std::string task_group;  // of the pod that carried the record
  Time bound{};            // when that pod, or a later one, got its node; not stored
};

// `own`, with the originator's ID, queue, user and gang.
ApplicationInfo with_terms(ApplicationInfo own, const ApplicationInfo& terms);

// How every record on a pod of this scheduler begins. The webhook and the chart recognise a record by it.
std::string admission_record_prefix(std::string_view scheduler_name);

// The annotation for this pod. Empty if the pod's other annotations leave no room for it.
std::string write_admission_record(const AdmissionRecord& record, const Pod& pod, std::string_view task_group);

// The part of an annotation that an application's pods have in common. Empty unless it was written for this very pod,
// and the pod has a node.
std::string_view admission_record_body(std::string_view annotation, const Pod& pod);

// Parses `pod.admission_record`. If that cannot be used, the result is empty and `problem` is a sentence on the cause.
std::optional<AdmissionRecord> read_admission_record(const Pod& pod, const PodOptions& options, Interners& interners,
                                                     std::string& problem);

}  // namespace troupe::kube
