#include "tests/runtime/kubernetes/shim/fake_api.hpp"

#include <algorithm>
#include <random>

#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <simdjson.h>

namespace troupe::kube {
namespace {

using nlohmann::json;

json manifest_of(const FakePod& pod) {
  if (pod.placeholder()) return json::parse(pod.manifest);
  json object = json::parse(fmt::format(
      R"({{"metadata": {{"labels": {{"applicationId": "{}", "queue": "{}"}}}}, "spec": {{"schedulerName": "{}",
          "containers": [{{"name": "main", "resources": {{"requests": {{"cpu": "{}"}}}}}}]}}}})",
      pod.application, pod.queue, pod.application.empty() ? "other" : "yunikorn", pod.cpu));
  if (!pod.user.empty()) {
    object["metadata"]["annotations"]["yunikorn.apache.org/user.info"] = json{{"user", pod.user}}.dump();
  }
  if (pod.gang == 0) return object;
  json& annotations = object["metadata"]["annotations"];
  annotations["yunikorn.apache.org/task-group-name"] = "g";
  annotations["yunikorn.apache.org/schedulingPolicyParameters"] = pod.policy;
  annotations["yunikorn.apache.org/task-groups"] =
      fmt::format(R"([{{"name": "g", "minMember": {}, "minResource": {{"cpu": 1}}}}])", pod.gang);
  return object;
}

std::string timestamp(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixNanos(unix_nanos(time)), absl::UTCTimeZone());
}

std::string json_of(const FakePod& pod) {
  json object = manifest_of(pod);
  json& metadata = object["metadata"];
  metadata["name"] = pod.name;
  metadata["namespace"] = pod.ns;
  metadata["uid"] = pod.uid;
  metadata["resourceVersion"] = std::to_string(pod.version);
  metadata["creationTimestamp"] = timestamp(pod.created);
  if (pod.terminating) metadata["deletionTimestamp"] = timestamp(pod.grace_ends);
  if (!pod.evict_at.empty()) metadata["annotations"]["troupe/evictAt"] = pod.evict_at;
  if (!pod.act.empty()) metadata["annotations"]["troupe/act"] = pod.act;
  if (!pod.record.empty()) metadata["annotations"]["troupe/admission"] = pod.record;
  if (!pod.node.empty()) object["spec"]["nodeName"] = pod.node;
  object["status"]["phase"] = pod.phase;
  if (const auto scheduled = pod.conditions.find("PodScheduled"); scheduled != pod.conditions.end()) {
    object["status"]["conditions"][0] = {
        {"type", "PodScheduled"}, {"status", "False"}, {"reason", scheduled->second}, {"message", pod.message}};
  } else if (!pod.node.empty()) {
    object["status"]["conditions"][0] = {
        {"type", "PodScheduled"}, {"status", "True"}, {"lastTransitionTime", timestamp(pod.scheduled)}};
  }
  if (const auto gang = pod.conditions.find("troupe/Gang"); gang != pod.conditions.end()) {
    object["status"]["conditions"].push_back({{"type", gang->first}, {"status", "True"}, {"reason", gang->second}});
  }
  if (!pod.eviction.empty()) object["status"]["conditions"].push_back(json::parse(pod.eviction));
  if (pod.finished()) {
    object["status"]["containerStatuses"][0]["state"]["terminated"]["finishedAt"] = timestamp(pod.ended);
  }
  if (!pod.nominated.empty()) object["status"]["nominatedNodeName"] = pod.nominated;
  for (const std::string& claim : pod.claims) {
    object["spec"]["resourceClaims"].push_back({{"name", claim}, {"resourceClaimName", claim}});
  }
  if (!pod.extended_status.empty()) object["status"]["extendedResourceClaimStatus"] = json::parse(pod.extended_status);
  if (!pod.extra.empty()) object.merge_patch(json::parse(pod.extra));
  return object.dump();
}

std::string text_at(const json& object, const char* pointer) { return object.value(json::json_pointer(pointer), ""); }

void take_conditions(const json& patch, FakePod& pod) {
  for (const json& condition : patch["status"].value("conditions", json::array())) {
    pod.conditions[condition["type"]] = condition["reason"];
    if (condition["type"] != "troupe/Eviction") continue;
    pod.eviction = condition.dump();
    pod.eviction_message = condition["message"];
  }
  if (const json::json_pointer due("/metadata/annotations/troupe~1evictAt"); patch.contains(due)) {
    pod.evict_at = patch[due].is_null() ? "" : patch[due].get<std::string>();
  }
}

}  // namespace

void FakeApi::put(Kind kind, const std::string& name, const std::string& patch) {
  Change& object = objects_[{kind, name}];
  if (object.uid.empty()) object = {fmt::format("uid-{}", ++serial_), name};
  object.json = fmt::format(R"({{"metadata": {{"name": "{}", "namespace": "ns", "uid": "{}"}}}})", name, object.uid);
  this->patch(kind, name, patch);
}

void FakeApi::patch(Kind kind, const std::string& name, const std::string& patch) {
  Change& object = objects_.at({kind, name});
  json value = json::parse(object.json);
  value.merge_patch(json::parse(patch));
  value["metadata"]["resourceVersion"] = std::to_string(++serial_);
  object.json = value.dump();
  announce(kind, object);
}

std::string FakeApi::read(Kind kind, const std::string& name, const char* pointer) const {
  return text_at(json::parse(objects_.at({kind, name}).json), pointer);
}

void FakeApi::put_node(const std::string& name, int cpu, const std::string& patch) {
  capacities_[name] = cpu;
  json node = json::parse(patch);
  node["status"]["allocatable"] = {{"cpu", std::to_string(cpu)}, {"pods", "999"}};
  put(Kind::Node, name, node.dump());
}

void FakeApi::remove(Kind kind, const std::string& name) {
  if (const auto object = objects_.extract({kind, name})) announce(kind, {object.mapped().uid, name});
}

void FakeApi::create(FakePod pod) {
  pod.uid = fmt::format("uid-{}", ++serial_);
  pod.created = now;
  const std::string name = pod.name;
  changed(pods.emplace(name, std::move(pod)).first->first);
}

void FakeApi::changed(const std::string& name) {
  FakePod& pod = pods.at(name);
  pod.version = ++serial_;
  if (pod.terminating && !pod.finalizer && (pod.node.empty() || pod.placeholder() || pod.finished())) {
    announce(Kind::Pod, {pod.uid, name});
    pods.erase(pods.find(name));
  } else {
    announce(Kind::Pod, {pod.uid, name, json_of(pod)});
  }
}

void FakeApi::delete_pod(const std::string& name) {
  if (!std::exchange(pods.at(name).terminating, true)) pods.at(name).grace_ends = now + std::chrono::seconds(30);
  changed(name);
}

Answer FakeApi::handle(const Call& call) {
  const std::vector<std::string> path = absl::StrSplit(call.path, '/', absl::SkipEmpty());
  if (path.back() == "events") {
    const json event = json::parse(call.body);
    writes.push_back(fmt::format("event {} {}", text_at(event, "/regarding/name"), text_at(event, "/action")));
    return {201};
  }
  if (path.at(1) == "resource.k8s.io") return {handle_claim(call, path)};
  if (path.back() == "pods") {
    const json object = json::parse(call.body);
    const std::string name = text_at(object, "/metadata/name");
    if (pods.contains(name)) return {409, R"({"reason": "AlreadyExists"})"};
    create({.name = name,
            .application = text_at(object, "/metadata/labels/yunikorn.apache.org~1app-id"),
            .ns = path.at(3),
            .manifest = call.body});
    writes.push_back("create " + name);
    return {201};
  }
  if (path.back() == "configmaps") {
    put(Kind::Acts, text_at(json::parse(call.body), "/metadata/name"));
    return {201};
  }
  static const std::map<std::string, Kind> patched{
      {"persistentvolumes", Kind::Volume}, {"persistentvolumeclaims", Kind::Claim}, {"configmaps", Kind::Acts}};
  if (const Kind* kind = find_in(patched, path.at(path.size() - 2)))
    return {patch_version(*kind, path.back(), call.body)};
  if (path.size() > 6 && path.at(5) == "podgroups") {
    const bool has_subresource = path.at(1) == "scheduling.k8s.io";
    const Kind kind = has_subresource ? Kind::PodGroup : Kind::VolcanoPodGroup;
    const std::string& name = path.at(6);
    if (!objects_.contains({kind, name}) || has_subresource != (path.back() == "status")) return {404};
    if (text_at(json::parse(call.body), "/metadata/uid") != read(kind, name, "/metadata/uid")) return {409};
    patch(kind, name, call.body);
    writes.push_back("patch " + name);
    return {200};
  }
  const auto pod = pods.find(path.at(5));
  if (pod == pods.end()) return {404};
  return call.method == Method::Get ? Answer{200, json_of(pod->second)} : Answer{handle_pod(call, pod->second)};
}

int FakeApi::patch_version(Kind kind, const std::string& name, const std::string& body) {
  if (!objects_.contains({kind, name})) return 404;
  const char* version = "/metadata/resourceVersion";
  if (text_at(json::parse(body), version) != read(kind, name, version)) return 409;
  patch(kind, name, body);
  writes.push_back("patch " + name);
  return 200;
}

int FakeApi::handle_pod(const Call& call, FakePod& pod) {
  const json body = json::parse(call.body);
  if (text_at(body, call.method == Method::Delete ? "/preconditions/uid" : "/metadata/uid") != pod.uid) {
    return call.method == Method::Patch ? 422 : 409;
  }
  if (call.method == Method::Post) {
    return bind(pod, text_at(body, "/target/name"), text_at(body, "/metadata/annotations/troupe~1admission"));
  }
  const std::string name = pod.name;
  if (call.method == Method::Delete) {
    writes.push_back("delete " + name);
    delete_pod(name);
    return 200;
  }
  const std::string version = text_at(body, "/metadata/resourceVersion");
  if (!version.empty() && version != std::to_string(pod.version)) return 409;
  if (!body.contains("status")) {
    pod.act = text_at(body, "/metadata/annotations/troupe~1act");
    writes.push_back("annotate " + name);
    changed(name);
    return 200;
  }
  std::string reason = text_at(body, "/status/conditions/0/reason");
  if (const auto nominated = body["status"].find("nominatedNodeName"); nominated != body["status"].end()) {
    pod.nominated = nominated->is_null() ? "" : nominated->get<std::string>();
  }
  if (const auto claim = body["status"].find("extendedResourceClaimStatus"); claim != body["status"].end()) {
    pod.extended_status = claim->is_null() ? "" : claim->dump();
  }
  if (body["status"].contains("phase")) {
    pod.phase = text_at(body, "/status/phase");
    reason = pod.reason = text_at(body, "/status/reason");
  } else if (!reason.empty()) {
    take_conditions(body, pod);
    if (text_at(body, "/status/conditions/0/type") == "PodScheduled")
      pod.message = text_at(body, "/status/conditions/0/message");
  }
  writes.push_back(fmt::format("mark {} {}", name, reason));
  changed(name);
  return 200;
}

int FakeApi::bind(FakePod& pod, const std::string& node, const std::string& record) {
  if (!pod.node.empty() && pod.node != node && capacities_.contains(pod.node)) {
    faults.push_back(fmt::format("{} is on {}, and was sent to {}", pod.name, pod.node, node));
  }
  if (!pod.node.empty() || pod.terminating) return 409;
  pod.node = node;
  pod.scheduled = now;
  check_claims_of(pod);
  if (!record.empty()) pod.record = record;
  pod.conditions.erase("PodScheduled");
  int used = 0;
  for (const auto& [name, each] : pods) used += each.node == node && !each.finished() ? each.cpu : 0;
  if (used > capacities_.at(node)) faults.push_back(fmt::format("{} overfills {}", pod.name, node));
  writes.push_back(fmt::format("bind {} {}", pod.name, node));
  changed(pod.name);
  return 201;
}

void FakeApi::list(std::uint64_t seed) {
  watches_ = {};
  for (const auto& [object_key, object] : objects_) announce(object_key.first, object);
  for (const auto& [name, pod] : pods) announce(Kind::Pod, {pod.uid, name, json_of(pod)});
  for (std::deque<Change>& watch : watches_) std::shuffle(watch.begin(), watch.end(), std::mt19937_64(seed));
}

bool FakeApi::deliver(Kind kind, Store& store) {
  std::deque<Change>& watch = watches_.at(static_cast<std::size_t>(kind));
  if (watch.empty()) return false;
  const Change& change = watch.front();
  if (change.json.empty()) {
    store.remove(kind, change.uid, "ns", change.name);
  } else {
    simdjson::dom::parser parser;
    store.put(kind, parser.parse(change.json).value());
  }
  watch.pop_front();
  return true;
}

}  // namespace troupe::kube
