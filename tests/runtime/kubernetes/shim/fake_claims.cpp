// The FakeApi's devices and ResourceClaims.
#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/runtime/kubernetes/shim/fake_api.hpp"

namespace troupe::kube {
namespace {

using nlohmann::json;

json json_at(const json& object, const char* pointer) { return object.value(json::json_pointer(pointer), json()); }

json results_of(const json& claim) { return json_at(claim, "/status/allocation/devices/results"); }

// What the write does, for `writes`.
std::string verb_of(const json& patch) {
  if (!patch.contains("status")) return patch["metadata"]["finalizers"].empty() ? "unprotect" : "protect";
  if (!patch["status"].contains("allocation")) return "reserve";
  return patch["status"]["allocation"].is_null() ? "clear" : "allocate";
}

}  // namespace

void FakeApi::put_devices(const std::string& node, int count, const std::string& patch) {
  json slice{{"spec", {{"driver", "gpu.example.com"}, {"nodeName", node}}}};
  slice["spec"]["pool"] = {{"name", node}, {"generation", 1}, {"resourceSliceCount", 1}};
  for (int index = 0; index < count; ++index) {
    slice["spec"]["devices"].push_back(
        {{"name", fmt::format("d{}", index)}, {"attributes", {{"index", {{"int", index}}}}}});
  }
  slice["spec"].merge_patch(json::parse(patch));
  put(Kind::ResourceSlice, node, slice.dump());
}

void FakeApi::put_resource_claim(const std::string& name, const std::string& request) {
  json exactly{{"deviceClassName", "gpu"}};
  exactly.merge_patch(json::parse(request));
  json claim;
  claim["spec"]["devices"]["requests"][0] = {{"name", "r"}, {"exactly", exactly}};
  put(Kind::ResourceClaim, name, claim.dump());
}

std::string FakeApi::claim_json(const std::string& name, const char* pointer) const {
  const auto found = objects_.find({Kind::ResourceClaim, name});
  const json value = found == objects_.end() ? json() : json_at(json::parse(found->second.json), pointer);
  std::string text = value.is_null() ? "" : value.dump();
  std::ranges::replace(text, '"', '\'');
  return text;
}

std::string FakeApi::devices_of(const std::string& claim) const {
  std::string text;
  for (const json& each : results_of(json::parse(objects_.at({Kind::ResourceClaim, claim}).json))) {
    text += fmt::format("{}{}/{}", text.empty() ? "" : " ", each.value("pool", ""), each.value("device", ""));
  }
  return text;
}

int FakeApi::handle_claim(const Call& call, const std::vector<std::string>& path) {
  const json body = json::parse(call.body);
  const std::string name = call.method == Method::Post ? body["metadata"].value("name", "") : path.at(6);
  const bool exists = objects_.contains({Kind::ResourceClaim, name});
  if (call.method == Method::Post) {
    if (exists) return 409;
    put(Kind::ResourceClaim, name, call.body);
    writes.push_back("create " + name);
    return 201;
  }
  if (!exists) return 404;
  const json& given = body.at(call.method == Method::Delete ? "preconditions" : "metadata");
  if (given.value("resourceVersion", "") != read(Kind::ResourceClaim, name, "/metadata/resourceVersion")) return 409;
  const std::string verb = call.method == Method::Delete ? "delete" : verb_of(body);
  if (verb == "allocate") check_free(name, call.body);
  if (verb == "clear" || verb == "delete") check_unused(name);
  verb == "delete" ? remove(Kind::ResourceClaim, name) : patch(Kind::ResourceClaim, name, call.body);
  writes.push_back(verb + ' ' + name);
  return 200;
}

void FakeApi::check_free(const std::string& claim, const std::string& patch) {
  if (!devices_of(claim).empty()) faults.push_back(claim + " is allocated again");
  for (const auto& [key, object] : objects_) {
    if (key.first != Kind::ResourceClaim) continue;
    for (const json& held : results_of(json::parse(object.json))) {
      for (const json& wanted : results_of(json::parse(patch))) {
        const bool may_share = held.contains("adminAccess") || wanted.contains("adminAccess") ||
                               (held.contains("shareID") && wanted.contains("shareID"));
        if (held["pool"] == wanted["pool"] && held["device"] == wanted["device"] && !may_share)
          faults.push_back(fmt::format("{} gets a device of {}", claim, key.second));
      }
    }
  }
}

void FakeApi::check_unused(const std::string& claim) {
  for (const auto& [name, pod] : pods) {
    const bool runs = capacities_.contains(pod.node) && !pod.finished();
    if (runs && std::ranges::count(pod.claims, claim) > 0)
      faults.push_back(fmt::format("{} loses the devices of {}", name, claim));
  }
}

void FakeApi::check_claims_of(const FakePod& pod) {
  for (const std::string& claim : pod.claims) {
    const std::string selector = claim_json(claim, "/status/allocation/nodeSelector/nodeSelectorTerms/0/matchFields");
    if (claim_json(claim, "/status/reservedFor").find('\'' + pod.uid + '\'') == std::string::npos ||
        (!selector.empty() && selector.find('\'' + pod.node + '\'') == std::string::npos)) {
      faults.push_back(fmt::format("{} is bound without the devices of {}", pod.name, claim));
    }
  }
}

void FakeApi::unreserve_ended_pods() {
  for (const auto& [key, object] : objects_) {
    if (key.first != Kind::ResourceClaim) continue;
    const json before = json_at(json::parse(object.json), "/status/reservedFor");
    json left;
    std::copy_if(before.begin(), before.end(), std::back_inserter(left), [&](const json& each) {
      const auto pod = pods.find(each.value("name", ""));
      return each.value("resource", "") != "pods" || (pod != pods.end() && !pod->second.finished());
    });
    if (left.size() == before.size()) continue;
    json change{{"status", {{"reservedFor", left}}}};
    if (left.empty()) change["status"]["allocation"] = change["metadata"]["finalizers"] = nullptr;
    patch(key.first, key.second, change.dump());
  }
}

}  // namespace troupe::kube
