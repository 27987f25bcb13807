#pragma once

#include <string>
#include <string_view>

#include "runtime/kubernetes/objects/cluster.hpp"
#include "runtime/kubernetes/objects/interners.hpp"
#include "runtime/kubernetes/objects/pod.hpp"
#include "runtime/kubernetes/objects/scheduler_names.hpp"
#include "runtime/kubernetes/objects/storage.hpp"

namespace simdjson::dom {
class element;  // NOLINT(readability-identifier-naming)
}

// Kubernetes JSON to plain values. No input makes these throw: what cannot be read is named in the result.
namespace troupe::kube {

struct PodOptions {
  SchedulerNames scheduler_names;
  bool unique_application_ids = false;
  bool gangs_disabled = false;
  Selector node_selector;  // the nodes that pods may be placed on
};

Pod read_pod(const simdjson::dom::element& object, const PodOptions& options, Interners& interners);
// A node that `usable` does not match is marked as outside, and has no capacity.
Node read_node(const simdjson::dom::element& object, Interners& interners, const Selector& usable = {});
Namespace read_namespace(const simdjson::dom::element& object, Interners& interners);
PriorityClass read_priority_class(const simdjson::dom::element& object);
Claim read_claim(const simdjson::dom::element& object);
Volume read_volume(const simdjson::dom::element& object);
StorageClass read_storage_class(const simdjson::dom::element& object);
CsiDriver read_csi_driver(const simdjson::dom::element& object);
StorageCapacity read_storage_capacity(const simdjson::dom::element& object);
CsiNode read_csi_node(const simdjson::dom::element& object);
VolumeAttachment read_volume_attachment(const simdjson::dom::element& object);
DisruptionBudget read_disruption_budget(const simdjson::dom::element& object);
ConfigMap read_config_map(const simdjson::dom::element& object);
PodGroup read_pod_group(Kind kind, const simdjson::dom::element& object);
// Whether this answer of discovery, an APIResourceList, has the resource.
bool lists_resource(const std::string& resource_list, std::string_view plural);
// Of an answer to `/version`. Zero if it has none.
int minor_version_in(const std::string& version_info);

}  // namespace troupe::kube
