#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/kubernetes/api/call.hpp"
#include "runtime/kubernetes/objects/pod.hpp"
#include "runtime/kubernetes/objects/settings.hpp"
#include "runtime/kubernetes/objects/storage.hpp"

// The calls that the shim makes. Any bytes may be passed as text.
namespace troupe::kube {

// What a call needs of a pod. It borrows the text.
struct PodRef {
  PodRef(std::string_view ns, std::string_view name, std::string_view uid) : ns(ns), name(name), uid(uid) {}
  PodRef(const Pod& pod) : PodRef(pod.ns, pod.name, pod.uid) {}  // NOLINT(google-explicit-constructor)

  std::string_view ns;
  std::string_view name;
  std::string_view uid;
};

// As the API writes times: in UTC, rounded down to a second.
std::string rfc3339_text(Time time);

Call get_pod(PodRef pod);

// These two get 409 if the name now belongs to another pod. The API server copies a Binding's annotations to its pod,
// which is how the pod gets its admission record, if that is not empty.
Call bind_pod(PodRef pod, std::string_view node, std::string_view admission_record = "");
Call delete_pod(PodRef pod);

// PodScheduled=False, and the nominated node or none. It gets 409 if the pod has changed since it was read.
Call mark_not_scheduled(const Pod& pod, const NotScheduled& condition, std::string_view nominated_node, Time now);
// The annotation with the act of a team member. It gets 409 likewise.
Call mark_own_act(const Pod& pod, const Act& act);
// These get 422 if the name now belongs to another pod.
Call clear_nominated_node(PodRef pod);
Call set_pod_status(PodRef pod, const std::string& status_json);
Call mark_notice(PodRef pod, const Eviction& eviction, Time now);
Call mark_disruption_target(PodRef pod, std::string_view message, Time now);
// Undoes a notice and, if `was_target`, the mark of an eviction too.
Call mark_called_off(PodRef pod, bool was_target, Time now);
Call mark_gang(PodRef pod, GangMark mark, Time now);
Call mark_failed(PodRef pod, std::string_view reason, std::string_view message);

// These two get 409 if the object has changed since it was read.
Call prebind_volume(const Volume& volume, const Claim& claim);
Call select_node(const Claim& claim, std::string_view node);

// For Volcano's PodGroup or Kubernetes' own, in this version of its API. It fails if the name now belongs to another.
Call set_pod_group_status(const PodGroup& group, std::string_view version, const PodGroupStatus& status, Time now);

// `tg-<application>-<group>-<suffix>`, made valid. The suffix is up to ten of a-z and 0-9.
std::string placeholder_name(std::string_view application, std::string_view group, std::string_view suffix);

// `source` is the originator, or a placeholder that stands in for it after a restart. `group` is one of its gang's.
Call create_placeholder(const Pod& source, const TaskGroup& group, std::string_view name,
                        const PlaceholderSettings& settings);

struct Event {
  bool warning = false;
  std::string reason;
  std::string action;  // empty: the same as the reason
  std::string note;    // cut to the API's limit
};

struct Reporter {
  std::string controller;  // the scheduler name
  std::string instance;    // such as the host name
};

// The event's name is made of the object's, the time and `serial`, which must differ between events of one time.
Call create_pod_event(PodRef pod, const Event& event, const Reporter& reporter, Time now, std::uint64_t serial);
Call create_node_event(const ObjectName& node, const Event& event, const Reporter& reporter, Time now,
                       std::uint64_t serial);

Call create_config_map_event(std::string_view ns, const ObjectName& map, const Event& event, const Reporter& reporter,
                             Time now, std::uint64_t serial);

}  // namespace troupe::kube
