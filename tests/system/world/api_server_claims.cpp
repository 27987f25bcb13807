// The ApiServer's part in a world whose GPUs are DRA devices. Each claim belongs to one pod.
#include <algorithm>
#include <stdexcept>

#include "tests/system/world/api_server.hpp"

namespace troupe::system_simulation {
namespace {

using kube::Kind;

Json claim_part(const Json& claim, const char* pointer) { return claim.value(Json::json_pointer(pointer), Json()); }

}  // namespace

void ApiServer::offer_gpus_as(GpuKind kind) {
  gpu_kind_ = kind;
  if (kind == GpuKind::Advertised) return;
  put(Kind::DeviceClass, {{"metadata", {{"name", "gpu"}}}, {"spec", {{"extendedResourceName", Amount::gpu_name}}}});
}

void ApiServer::publish_devices(const Node& node, Json& manifest) {
  if (gpu_kind_ == GpuKind::Advertised) return;
  manifest["status"]["allocatable"].erase(Amount::gpu_name);
  Json spec{{"driver", "gpu.example.com"}, {"nodeName", node.name}};
  spec["pool"] = {{"name", node.name}, {"generation", 1}, {"resourceSliceCount", 1}};
  for (int index = 0; index < node.capacity.gpu; ++index) spec["devices"].push_back({{"name", std::to_string(index)}});
  put(Kind::ResourceSlice, {{"metadata", {{"name", node.name}}}, {"spec", spec}});
}

// As if the pod had a template, and the controller manager were quick.
void ApiServer::claim_devices(Pod& pod, Json& manifest) {
  if (gpu_kind_ != GpuKind::Claimed || !pod.ours() || pod.placeholder) return;
  const Json spec = claim_gpus(pod.size, manifest);
  if (spec.is_null()) return;
  pod.claim = "of-" + pod.uid;
  manifest["status"]["resourceClaimStatuses"][0] = {{"name", "gpus"}, {"resourceClaimName", pod.claim}};
  Json claim{{"metadata", {{"name", pod.claim}, {"namespace", pod.job->ns}}}};
  claim["metadata"]["ownerReferences"][0] = {{"uid", pod.uid}, {"controller", true}};
  claim["spec"] = spec;
  put(Kind::ResourceClaim, std::move(claim));
}

// Such as apis, GROUP, v1, namespaces, NS, resourceclaims, NAME, status.
int ApiServer::handle_claim(const kube::Call& call, const std::vector<std::string>& path) {
  Json body = Json::parse(call.body);
  const bool creates = call.method == kube::Method::Post;
  const Json* stored = find(Kind::ResourceClaim, path[4], creates ? body["metadata"].value("name", "") : path.at(6));
  if (creates == (stored != nullptr)) return creates ? 409 : 404;
  const Json version = claim_part(
      body, call.method == kube::Method::Delete ? "/preconditions/resourceVersion" : "/metadata/resourceVersion");
  if (!creates && version != stored->at("metadata").at("resourceVersion")) return 409;
  Json claim = creates ? Json{{"metadata", {{"namespace", path[4]}}}} : *stored;
  if (call.method != kube::Method::Delete) claim.merge_patch(body);
  Pod& pod = *std::ranges::find(pods_, claim["metadata"]["ownerReferences"][0].value("uid", ""), &Pod::uid);
  pod.claim = claim["metadata"]["name"];
  if (call.method == kube::Method::Delete) {
    if (!claim["metadata"]["finalizers"].empty()) throw std::runtime_error(pod.claim + " is deleted with a finalizer");
    delete_claim_of(pod);
    return 200;
  }
  pod.devices.clear();
  for (const Json& each : claim_part(claim, "/status/allocation/devices/results")) {
    pod.devices.emplace_back(each.at("pool"), each.at("device"));
  }
  pod.has_reservation = claim_part(claim, "/status/reservedFor/0/uid") == pod.uid;
  put(Kind::ResourceClaim, std::move(claim));
  notify(pod, PodEvent::ClaimChanged);
  return 200;
}

void ApiServer::delete_claim_of(const Pod& pod) {
  if (find(Kind::ResourceClaim, pod.job->ns, pod.claim) == nullptr) return;
  pods_[pod.index].devices.clear();
  pods_[pod.index].has_reservation = false;
  remove(Kind::ResourceClaim, pod.job->ns, pod.claim);
  notify(pod, PodEvent::ClaimChanged);
}

}  // namespace troupe::system_simulation
