#include "runtime/kubernetes/watches/follow_cluster.hpp"

#include <array>
#include <map>
#include <memory>

#include "runtime/kubernetes/shim/store.hpp"

namespace troupe::kube {
namespace {

struct Watched {
  Kind kind;
  std::string_view path;
  bool is_optional = false;  // an account that has no right to it can still schedule
};

constexpr auto collections = std::to_array<Watched>({
    {Kind::Namespace, "/api/v1/namespaces"},
    {Kind::PriorityClass, "/apis/scheduling.k8s.io/v1/priorityclasses"},
    {Kind::Volume, "/api/v1/persistentvolumes"},
    {Kind::Claim, "/api/v1/persistentvolumeclaims"},
    {Kind::Node, "/api/v1/nodes"},
    // Finished pods are watched too, as a placeholder that has failed must still be deleted.
    {Kind::Pod, "/api/v1/pods"},
    {Kind::DisruptionBudget, "/apis/policy/v1/poddisruptionbudgets", true},
    {Kind::StorageClass, "/apis/storage.k8s.io/v1/storageclasses", true},
    {Kind::CsiDriver, "/apis/storage.k8s.io/v1/csidrivers", true},
    {Kind::StorageCapacity, "/apis/storage.k8s.io/v1/csistoragecapacities", true},
    {Kind::CsiNode, "/apis/storage.k8s.io/v1/csinodes", true},
    {Kind::VolumeAttachment, "/apis/storage.k8s.io/v1/volumeattachments", true},
});

WatchHandler handler_for(Kind kind, Store& store, const ApiClient::Task& changed) {
  const auto put = [&store, changed, kind](const simdjson::dom::element& object) {
    store.put(kind, object);
    changed();
  };
  const auto gone = [&store, changed, kind](const std::string& uid, const std::string& space, const std::string& name) {
    store.remove(kind, uid, space, name);
    changed();
  };
  return {put, gone};
}

Watches::Discovered follow_pod_groups(const PodGroupApi& api, Watches& watches, Store& store,
                                      const ApiClient::Task& changed) {
  const Kind kind = api.kind;
  PodGroupCache& cache = store.pod_groups();
  // Any other PodGroup matters only once a pod names it, and that pod starts a check at once.
  const bool admits_empty = kind == Kind::VolcanoPodGroup && store.options().scheduler_names.has_volcano();
  const auto checking = [&cache, kind] { cache.begin_check(kind); };
  const auto listed = [&cache, kind, changed](std::string_view version) {
    cache.note_served(kind, version);
    changed();
  };
  const auto absent = [&cache, kind, changed] {
    cache.note_absent(kind);
    changed();
  };
  const auto unreadable = [&cache, kind, changed] {
    cache.note_unreadable(kind);
    changed();
  };
  return watches.follow_if_served({api.group, api.versions, api.plural, std::chrono::seconds(admits_empty ? 2 : 60)},
                                  {handler_for(kind, store, changed), checking, listed, absent, unreadable});
}

// The three kinds without which no device can be allocated.
constexpr auto device_collections = std::to_array<std::pair<Kind, std::string_view>>({
    {Kind::DeviceClass, "deviceclasses"},
    {Kind::ResourceSlice, "resourceslices"},
    {Kind::ResourceClaim, "resourceclaims"},
});

void follow_devices(Watches& watches, Store& store, const ApiClient::Task& changed, std::vector<Relist>& relists) {
  constexpr std::string_view group = "resource.k8s.io";
  constexpr std::chrono::seconds period(60);
  DeviceCache& cache = store.device_cache();
  const ApiClient::Task nothing = [] {};
  const auto take_version = [&cache, changed](int minor) {
    cache.set_minor_version(minor);
    changed();
  };
  for (const auto& [each, plural] : device_collections) {
    const Kind kind = each;
    // Slices are listed again when the watch is lost, as it is in an upgrade.
    const auto listed = [&watches, &cache, kind, changed, take_version](std::string_view /*version*/) {
      if (kind == Kind::ResourceSlice) watches.read_minor_version(take_version);
      cache.set_readable(kind, true);
      changed();
    };
    const auto missing = [&cache, kind, changed] {
      cache.set_readable(kind, false);
      changed();
    };
    const DiscoveredWatch::Handler handler{handler_for(kind, store, changed), nothing, listed, missing, missing};
    relists.push_back(watches.follow_if_served({group, {"v1"}, plural, period}, handler).relist);
  }
  const DiscoveredWatch::Handler handler{handler_for(Kind::DeviceTaintRule, store, changed), nothing,
                                         [](std::string_view /*version*/) {}, nothing, nothing};
  relists.push_back(
      watches.follow_if_served({group, {"v1", "v1beta2", "v1alpha3"}, "devicetaintrules", period}, handler).relist);
}

}  // namespace

std::vector<Relist> follow_cluster(Watches& watches, Store& store, const ApiClient::Task& changed) {
  const auto checks = std::make_shared<std::map<Kind, ApiClient::Task>>();
  const ApiClient::Task after_change = [&store, checks, changed] {
    for (const auto& [kind, check] : *checks) {
      if (store.pod_groups().wants_check(kind)) check();
    }
    changed();
  };
  std::vector<Relist> relists;
  relists.reserve(collections.size() + pod_group_apis().size());
  for (const auto& [kind, path, is_optional] : collections) {
    relists.push_back(watches.follow(std::string(path), handler_for(kind, store, after_change), is_optional));
  }
  for (const PodGroupApi& api : pod_group_apis()) {
    Watches::Discovered discovered = follow_pod_groups(api, watches, store, after_change);
    relists.push_back(std::move(discovered.relist));
    checks->emplace(api.kind, std::move(discovered.check));
  }
  follow_devices(watches, store, changed, relists);
  return relists;
}

Relist follow_acts(Watches& watches, const std::string& space, Store& store, const ApiClient::Task& changed) {
  return watches.follow(config_map_watch_path(space, acts_map_name), handler_for(Kind::Acts, store, changed));
}

}  // namespace troupe::kube
