#include "runtime/kubernetes/objects/pod_group.hpp"

#include <algorithm>
#include <array>

namespace troupe::kube {

const std::vector<PodGroupApi>& pod_group_apis() {
  static const std::vector<PodGroupApi> apis{
      {Kind::PluginsPodGroup, "scheduling.x-k8s.io", {"v1alpha1"}, "podgroups", "PodGroup"},
      {Kind::VolcanoPodGroup, "scheduling.volcano.sh", {"v1beta1"}, "podgroups", "PodGroup"},
      {Kind::PodGroup, "scheduling.k8s.io", {"v1beta1", "v1alpha3", "v1alpha2"}, "podgroups", "PodGroup"},
      {Kind::Workload, "scheduling.k8s.io", {"v1alpha1"}, "workloads", "Workload"},
  };
  return apis;
}

const PodGroupApi* pod_group_api(Kind kind) {
  const auto found = std::ranges::find(pod_group_apis(), kind, &PodGroupApi::kind);
  return found == pod_group_apis().end() ? nullptr : &*found;
}

std::string_view name_of(PodGroupPhase phase) {
  constexpr auto names = std::to_array<std::string_view>({"Pending", "Inqueue", "Running", "Unknown", "Completed"});
  return names.at(static_cast<std::size_t>(phase));
}

std::string_view scheduled_condition_in(std::string_view version) {
  return version == "v1alpha2" ? "PodGroupScheduled" : "PodGroupInitiallyScheduled";
}

}  // namespace troupe::kube
