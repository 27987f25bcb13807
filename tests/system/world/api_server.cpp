#include "tests/system/world/api_server.hpp"

#include <algorithm>
#include <stdexcept>

#include <absl/strings/str_split.h>
#include <absl/time/time.h>

namespace troupe::system_simulation {
namespace {

using kube::Kind;
using kube::Method;

// In whole seconds, as the real server keeps them.
std::string timestamp_of(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixNanos(unix_nanos(time)), absl::UTCTimeZone());
}

Time time_of(const std::string& timestamp) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, timestamp, &time, nullptr))
    throw std::runtime_error(timestamp + " is no time");
  return Time(std::chrono::nanoseconds(absl::ToUnixNanos(time)));
}

// Whether `given` names another UID or version than the object has.
bool differs_in(const char* key, const Json& given, const Json& object) {
  return given.contains(key) && given.at(key) != object.at("metadata").at(key);
}

}  // namespace

void ApiServer::watch(std::function<void(WatchEvent)> watcher) {
  watcher_ = std::move(watcher);
  for (const auto& [name, object] : objects_) announce(std::get<Kind>(name), object);
  for (const Pod& pod : pods_) {
    if (pod.exists()) announce(Kind::Pod, manifests_[pod.index]);
  }
}

void ApiServer::announce(Kind kind, const Json& object, bool exists) const {
  if (!watcher_) return;
  const Json& metadata = object.at("metadata");
  watcher_(
      {kind, metadata.at("uid"), metadata.value("namespace", ""), metadata.at("name"), exists ? object.dump() : ""});
}

void ApiServer::put(Kind kind, Json manifest) {
  Json& metadata = manifest["metadata"];
  Json& stored = objects_[{kind, metadata.value("namespace", ""), metadata.at("name")}];
  metadata["resourceVersion"] = std::to_string(++serial_);
  metadata["uid"] = stored.is_null() ? Json("uid-" + std::to_string(serial_)) : stored["metadata"]["uid"];
  metadata["creationTimestamp"] =
      stored.is_null() ? Json(timestamp_of(agenda_.now())) : stored["metadata"]["creationTimestamp"];
  stored = std::move(manifest);
  last_change_ = agenda_.now();
  announce(kind, stored);
}

void ApiServer::remove(Kind kind, const std::string& ns, const std::string& name) {
  const auto removed = objects_.extract({kind, ns, name});
  if (!removed) return;
  last_change_ = agenda_.now();
  announce(kind, removed.mapped(), false);
}

const Json* ApiServer::find(Kind kind, const std::string& ns, const std::string& name) const {
  const auto found = objects_.find({kind, ns, name});
  return found == objects_.end() ? nullptr : &found->second;
}

void ApiServer::put_node(Node node) {
  Node& stored = nodes_[node.name];
  node.changed = agenda_.now();
  node.lost = node.exists ? stored.lost : node.changed;
  stored = std::move(node);
  if (stored.exists) {
    Json manifest = node_manifest(stored);
    publish_devices(stored, manifest);
    put(Kind::Node, std::move(manifest));
  } else {
    remove(Kind::Node, "", stored.name);
    remove(Kind::ResourceSlice, "", stored.name);
  }
  for (Observer* observer : observers_) observer->observe_node(stored);
}

Amount ApiServer::used_on(const std::string& node) const {
  Amount used;
  for (const Pod& pod : pods_) {
    if (pod.holds_room() && pod.node == node) used += pod.size;
  }
  return used;
}

bool ApiServer::has_refused_placeholder_of(const Job& job) const {
  return std::ranges::count(refused_gangs_, &job) > 0;
}

void ApiServer::publish(const Pod& pod) {
  Json& manifest = manifests_[pod.index];
  manifest["metadata"]["resourceVersion"] = std::to_string(++serial_);
  last_pod_write_ = agenda_.now();
  announce(Kind::Pod, manifest, pod.exists());
}

void ApiServer::publish(const Pod& pod, PodEvent event) {
  last_change_ = agenda_.now();
  publish(pod);
  notify(pod, event);
}

void ApiServer::notify(const Pod& pod, PodEvent event) {
  if (event == PodEvent::Marked || event == PodEvent::Noticed) {
    last_victim_ = agenda_.now();
    if (event == PodEvent::Noticed || pod.chosen == never)
      pods_[pod.index].chosen = pods_[pod.index].ever_chosen.emplace_back(last_victim_);
  }
  if (event == PodEvent::Spared) pods_[pod.index].chosen = never;
  for (Observer* observer : observers_) observer->observe(pod, event);
}

const Pod* ApiServer::create(Pod pod, Json manifest) {
  if (const auto quota = resource_quotas_.find(pod.job->ns); quota != resource_quotas_.end()) {
    Amount room = quota->second;
    for (const Pod& other : pods_) {
      if (other.freed == never && other.job->ns == pod.job->ns) room -= other.size;
    }
    if (!pod.size.fits_in(room)) return nullptr;
  }
  pod.index = pods_.size();
  pod.uid = "pod-" + std::to_string(pod.index);
  pod.created = agenda_.now();
  manifest["metadata"]["uid"] = pod.uid;
  manifest["metadata"]["creationTimestamp"] = timestamp_of(pod.created);
  manifest["status"]["phase"] = "Pending";
  claim_devices(pod, manifest);
  Json& spec = manifest["spec"];
  spec["priority"] = priority_of(spec);
  const bool gated = spec.contains("schedulingGates");
  if (!gated) pod.ungated = pod.created;
  manifests_.push_back(std::move(manifest));
  const Pod& stored = pods_.emplace_back(std::move(pod));
  if (gated) set_condition(stored, {{"type", "PodScheduled"}, {"status", "False"}, {"reason", "SchedulingGated"}});
  publish(stored, PodEvent::Created);
  return &stored;
}

void ApiServer::ungate(const Pod& pod) {
  if (!pod.active()) return;
  pods_[pod.index].ungated = agenda_.now();
  manifests_[pod.index]["spec"].erase("schedulingGates");
  publish(pod, PodEvent::Ungated);
}

void ApiServer::nominate(const Pod& pod, const std::string& node) {
  pods_[pod.index].nominated_node = node;
  manifests_[pod.index]["status"]["nominatedNodeName"] = node;
  last_change_ = agenda_.now();
  publish(pod);
}

// A strategic merge: conditions are matched by their type.
void ApiServer::set_condition(const Pod& pod, const Json& condition) {
  Json& conditions = manifests_[pod.index]["status"]["conditions"];
  const auto found = std::find_if(conditions.begin(), conditions.end(),
                                  [&](const Json& each) { return each.at("type") == condition.at("type"); });
  Json& merged = found == conditions.end() ? conditions.emplace_back() : *found;
  merged.merge_patch(condition);
  if (merged.at("type") == "DisruptionTarget") {
    pods_[pod.index].marked_as_victim = merged.at("status") == "True";
    pods_[pod.index].victim_message = merged.value("message", "");
    if (pod.marked_as_victim) notify(pod, PodEvent::Marked);
  }
  if (merged.at("type") != "PodScheduled") return;
  pods_[pod.index].condition = merged.value("reason", "");
  pods_[pod.index].message = merged.value("message", "");
}

void ApiServer::bind(const Pod& pod, const std::string& node) {
  pods_[pod.index].node = node;
  pods_[pod.index].bound = agenda_.now();
  manifests_[pod.index]["spec"]["nodeName"] = node;
  set_condition(pod, {{"type", "PodScheduled"},
                      {"status", "True"},
                      {"reason", nullptr},
                      {"message", nullptr},
                      {"lastTransitionTime", timestamp_of(pod.bound)}});
  publish(pod, PodEvent::Bound);
}

void ApiServer::start(const Pod& pod) {
  if (!pod.runs()) return;
  manifests_[pod.index]["status"]["phase"] = "Running";
  manifests_[pod.index]["status"]["startTime"] = timestamp_of(agenda_.now());
  publish(pod, PodEvent::Started);
}

void ApiServer::leave(Pod& pod, Ending ending) {
  if (!pod.active()) return;
  pod.left = agenda_.now();
  pod.ending = ending;
  notify(pod, PodEvent::Left);
}

void ApiServer::free(Pod& pod) {
  if (pod.freed != never) return;
  pod.freed = agenda_.now();
  notify(pod, PodEvent::Freed);
}

void ApiServer::finish(const Pod& pod, Ending ending) {
  if (!pod.active()) return;
  Json& status = manifests_[pod.index]["status"];
  status["phase"] = ending == Ending::Succeeded ? "Succeeded" : "Failed";
  if (!pod.node.empty()) {
    status["containerStatuses"][0]["state"]["terminated"]["finishedAt"] = timestamp_of(agenda_.now());
  }
  last_change_ = agenda_.now();
  publish(pod);
  leave(pods_[pod.index], ending);
  free(pods_[pod.index]);
}

// Only a pod that holds room has a grace period.
void ApiServer::delete_gracefully(const Pod& pod, Ending ending) {
  Json& manifest = manifests_[pod.index];
  if (!pod.exists() || manifest["metadata"].contains("deletionTimestamp")) return;
  const int grace = pod.holds_room() ? manifest["spec"].value("terminationGracePeriodSeconds", 30) : 0;
  manifest["metadata"]["deletionTimestamp"] = timestamp_of(agenda_.now() + std::chrono::seconds(grace));
  manifest["metadata"]["deletionGracePeriodSeconds"] = grace;
  last_change_ = agenda_.now();
  if (grace > 0) publish(pod);
  leave(pods_[pod.index], ending);
  if (grace == 0) delete_at_once(pod);
}

void ApiServer::delete_at_once(const Pod& pod) {
  if (!pod.exists()) return;
  leave(pods_[pod.index], Ending::Deleted);
  free(pods_[pod.index]);
  pods_[pod.index].gone = agenda_.now();
  publish(pod, PodEvent::Gone);
}

kube::Answer ApiServer::handle(const kube::Call& call) {
  if (call.path.ends_with("/events")) {
    handle_event(call.body);
    return {201};
  }
  // Such as api, v1, namespaces, NS, pods, NAME, status.
  const std::vector<std::string> path = absl::StrSplit(call.path, '/', absl::SkipEmpty());
  if (path.size() > 6 && path[5] == "podgroups") return {patch_pod_group(path, Json::parse(call.body))};
  if (path.size() > 5 && path[5] == "resourceclaims") return {handle_claim(call, path)};
  if (path.size() < 5 || path[4] != "pods") throw std::runtime_error("the model server does not know " + call.path);
  if (path.size() == 5) return {create_placeholder(path[3], Json::parse(call.body))};
  return handle_pod(call, path);
}

// Such as apis, GROUP, VERSION, namespaces, NS, podgroups, NAME, status. Volcano's have no status subresource.
int ApiServer::patch_pod_group(const std::vector<std::string>& path, Json patch) {
  const Kind kind = path[1] == "scheduling.volcano.sh" ? Kind::VolcanoPodGroup : Kind::PodGroup;
  const Json* stored = find(kind, path[4], path[6]);
  if (stored == nullptr || (kind == Kind::VolcanoPodGroup) != (path.size() == 7)) return 404;
  if (differs_in("uid", patch["metadata"], *stored)) return 422;
  Json group = *stored;
  group["status"].merge_patch(patch["status"]);
  put(kind, std::move(group));
  return 200;
}

void ApiServer::handle_event(const std::string& body) {
  // Most calls are events, and only few of those are worth parsing.
  const auto has = [&](const char* text) { return body.find(text) != std::string::npos; };
  const bool warns_gang = has(R"("Warning")") && has(R"("GangScheduling")");
  const bool tells_victim = has(R"("Preempted")") || has(R"("EvictionNotice")");
  if (!warns_gang && !tells_victim) return;
  const Json event = Json::parse(body);
  const auto pod = std::ranges::find(pods_, event.at("regarding").at("uid").get<std::string>(), &Pod::uid);
  if (pod == pods_.end()) return;
  pod->warned |= warns_gang;
  if (tells_victim) pod->victim_event = event.at("note");
  last_pod_write_ = agenda_.now();
}

int ApiServer::create_placeholder(const std::string& ns, Json manifest) {
  Pod pod = read_placeholder(manifest);
  for (const Pod& other : pods_) {
    if (other.exists() && other.name == pod.name) return 409;
    if (other.uid == pod.owner_pod) pod.job = other.job;
  }
  if (pod.job == nullptr || pod.job->ns != ns) throw std::runtime_error(pod.name + " has no owner in its namespace");
  const Job* job = pod.job;
  // Its owner may be a pod of another job with the same ID, which it does not avoid.
  pod.needs.apart &= manifest["metadata"]["labels"].value("job", "") == job->name;
  manifest["metadata"]["namespace"] = ns;
  if (create(std::move(pod), std::move(manifest)) != nullptr) return 201;
  if (!has_refused_placeholder_of(*job)) refused_gangs_.push_back(job);
  return 403;
}

kube::Answer ApiServer::handle_pod(const kube::Call& call, const std::vector<std::string>& path) {
  const auto pod = std::ranges::find_if(
      pods_, [&](const Pod& each) { return each.exists() && each.name == path[5] && each.job->ns == path[3]; });
  if (pod == pods_.end()) return {404};
  const Json& manifest = manifests_[pod->index];
  if (call.method == Method::Get) return {200, manifest.dump()};
  Json body = Json::parse(call.body);
  const std::string subresource = path.size() > 6 ? path[6] : "";
  if (call.method == Method::Patch) return {handle_patch(*pod, std::move(body), subresource == "status")};
  if (subresource == "binding") return {handle_binding(*pod, body)};
  if (call.method != Method::Delete) throw std::runtime_error("the model server does not know " + call.path);
  if (differs_in("uid", body["preconditions"], manifest)) return {409};
  delete_gracefully(*pod, Ending::DeletedByTroupe);
  return {200};
}

int ApiServer::handle_binding(const Pod& pod, const Json& binding) {
  Json& manifest = manifests_[pod.index];
  const Json& metadata = binding.at("metadata");
  if (differs_in("uid", metadata, manifest) || !pod.node.empty() || pod.ungated == never) return 409;
  if (metadata.contains("annotations")) manifest["metadata"]["annotations"].update(metadata.at("annotations"));
  bind(pod, binding.at("target").at("name"));
  return 201;
}

void ApiServer::read_notice(Pod& pod) {
  const std::string text = manifests_[pod.index]["metadata"]["annotations"].value("troupe/evictAt", "");
  const Time evict_at = text.empty() ? never : time_of(text);
  if (std::exchange(pod.evict_at, evict_at) == evict_at) return;
  pod.noticed = text.empty() ? never : agenda_.now();
  last_change_ = agenda_.now();
  notify(pod, text.empty() ? PodEvent::Spared : PodEvent::Noticed);
}

// Both the pod and its status take changes of metadata, but only the status takes those of the status.
int ApiServer::handle_patch(Pod& pod, Json patch, bool of_status) {
  Json& manifest = manifests_[pod.index];
  if (differs_in("uid", patch["metadata"], manifest)) return 422;
  if (differs_in("resourceVersion", patch["metadata"], manifest)) return 409;
  if (!patch["metadata"].is_null()) manifest["metadata"].merge_patch(patch["metadata"]);
  read_notice(pod);
  if (Json& status = patch["status"]; of_status && !status.is_null()) {
    for (const Json& condition : status["conditions"]) set_condition(pod, condition);
    status.erase("conditions");
    manifest["status"].merge_patch(status);
    const std::string nominated = manifest["status"].value("nominatedNodeName", "");
    if (std::exchange(pod.nominated_node, nominated) != nominated) notify(pod, PodEvent::Nominated);
    pod.failure = manifest["status"].value("reason", "");
    if (pod.active() && status.value("phase", "") == "Failed") {
      finish(pod, Ending::FailedByTroupe);
      return 200;
    }
  }
  publish(pod);
  return 200;
}

}  // namespace troupe::system_simulation
