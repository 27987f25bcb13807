#include "runtime/what_if/stand_in.hpp"

#include <algorithm>
#include <utility>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/shim/leaving.hpp"
#include "runtime/what_if/claim_stand_in.hpp"

namespace troupe::what_if {
namespace {

// The parts of an API path. Those that it lacks are empty.
struct Target {
  explicit Target(const std::string& path) {
    std::vector<std::string> parts = absl::StrSplit(path, '/', absl::SkipEmpty());
    auto part = parts.begin() + (parts.front() == "api" ? 2 : 3);
    const auto next = [&] { return part == parts.end() ? std::string() : percent_decoded(*part++); };
    resource = next();
    if (resource == "namespaces") {
      ns = next();
      resource = next();
    }
    name = next();
    subresource = next();
  }

  std::string ns;
  std::string resource;
  std::string name;
  std::string subresource;
};

}  // namespace

// A pod that has long outstayed its grace period is stuck, and stays.
StandIn::StandIn(NewObjects& objects, const kube::Shim& shim, OutcomeRecorder& recorder, Time now)
    : objects_(objects), shim_(shim), recorder_(recorder) {
  timers_.advance_to(now);
  std::vector<std::pair<Time, std::string>> leaving;
  for (const kube::PodPtr& pod : store_.pods()) {
    if (pod->terminating && later(pod->extras->grace_ends, kube::overdue_after) > now)
      leaving.emplace_back(pod->extras->grace_ends, pod->uid);
  }
  std::ranges::sort(leaving);
  for (const auto& [end, uid] : leaving) timers_.after(std::max(end, now) - now, [this, key = uid] { remove(key); });
}

Subject StandIn::subject_of(const kube::Pod& pod) const {
  std::string application = shim_.standing_of(pod.uid).application;
  if (application.empty() && pod.ours()) application = pod.app_info->application;
  return {pod.uid, kube::key_in(pod.ns, pod.name), std::move(application)};
}

void StandIn::take(const Notices& notices) {
  for (const Notice& notice : notices.items) {
    if (const auto* released = std::get_if<Released>(&notice)) releases_[released->ask->key] = *released;
  }
}

kube::Answer StandIn::handle(const kube::Call& call) {
  const Target target(call.path);
  if (target.resource == "pods" && target.name.empty()) {
    objects_.create(kube::Kind::Pod, kube::Json::parse(call.body), target.ns, timers_.now());
  } else if (target.resource == "pods") {
    write_pod(call, target.subresource);
  } else if (target.resource == "persistentvolumeclaims") {
    provision_claim(kube::key_in(target.ns, target.name), objects_);
  } else if (target.resource == "persistentvolumes") {
    bind_volume(target.name, objects_);
  } else if (target.resource == "resourceclaims") {
    write_resource_claim(call, target.ns, target.name, objects_, timers_.now());
  }
  return {.status = 200};
}

// The marks that the shim leaves for a restart are of no use here.
void StandIn::write_pod(const kube::Call& call, std::string_view subresource) {
  simdjson::dom::parser parser;
  const kube::Field body("body", parser.parse(call.body).value());
  const bool deletes = call.method == kube::Method::Delete;
  const kube::PodPtr pod = store_.pod(body[deletes ? "preconditions" : "metadata"]["uid"].string());
  if (!pod) return;
  const kube::Field status = body["status"];
  if (deletes) {
    const Released& released = releases_[pod->uid];
    evict(*pod, std::string(released.message), released.eviction.get());
  } else if (subresource == "binding") {
    bind(*pod, body["target"]["name"].string());
  } else if (status["phase"].text() == "Failed") {
    const bool rejected = status["reason"].text() == "ApplicationRejected";
    const std::string why = (rejected ? "Its application is rejected: " : "") + status["message"].string();
    recorder_.fails(subject_of(*pod), why, rejected, timers_.now());
    remove(pod->uid);
  } else if (const kube::Field extended = status["extendedResourceClaimStatus"]) {
    kube::Pod next = as_read(*pod, store_);
    kube::DeviceUses uses = *next.extras->device_uses;
    uses.extended_claim = extended["resourceClaimName"].string();
    next.extras.edit().device_uses = std::make_shared<const kube::DeviceUses>(std::move(uses));
    store_.put_pod(std::move(next));
  }
}

void StandIn::bind(const kube::Pod& pod, std::string node) {
  if (!pod.placeholder) recorder_.starts(subject_of(pod), node, timers_.now());
  kube::Pod next = as_read(pod, store_);
  next.node = std::move(node);
  next.scheduled = std::chrono::floor<std::chrono::seconds>(timers_.now());
  next.phase = kube::Phase::Running;
  next.not_scheduled = nullptr;
  store_.put_pod(std::move(next));
}

void StandIn::evict(const kube::Pod& pod, std::string why, const Eviction* eviction) {
  if (pod.terminating) return;
  deleted_.insert(pod.uid);
  if (!pod.placeholder) recorder_.is_evicted(subject_of(pod), pod.node, std::move(why), eviction, timers_.now());
  const bool is_replaced = !pod.placeholder && !pod.bare() && !deleted_.contains(pod.owner);
  const auto replace = [this, original = as_read(pod, store_)] {
    recorder_.note_replacement(objects_.replace(original, timers_.now()), original.uid);
  };
  // A StatefulSet needs the pod's name for its replacement.
  const bool needs_name = pod.of_stateful_set;
  if (is_replaced && !needs_name) replace();
  const Duration grace = terminate(pod);
  if (is_replaced && needs_name) timers_.after(grace, replace);
}

Duration StandIn::terminate(const kube::Pod& pod) {
  kube::Pod next = as_read(pod, store_);
  const Duration grace = pod.node.empty() ? Duration() : Duration(pod.grace_period);
  next.terminating = true;
  next.extras.edit().grace_ends = timers_.now() + grace;
  timers_.after(grace, [this, uid = pod.uid] { remove(uid); });
  store_.put_pod(std::move(next));
  return grace;
}

// Kubernetes deletes the pods that a pod owns, such as a Spark driver's executors, once that has gone.
void StandIn::remove(const std::string& uid) {
  const kube::PodPtr pod = store_.pod(uid);
  if (!pod) return;
  deleted_.insert(uid);
  store_.remove(kube::Kind::Pod, uid, pod->ns, pod->name);
  if (pod->extras->device_uses) gone_with_claims_.push_back(pod);
  if (pod->placeholder || !pod->ours()) return;
  for (const std::string& each : pods_owned_by(uid)) {
    const kube::PodPtr owned = store_.pod(each);
    if (owned) evict(*owned, fmt::format("it is deleted with its owner, the pod {}", pod->name));
  }
}

bool StandIn::release_claims() {
  const std::vector<kube::PodPtr> gone = std::exchange(gone_with_claims_, {});
  for (const kube::PodPtr& pod : gone) release_resource_claims(*pod, objects_);
  return !gone.empty();
}

const std::vector<std::string>& StandIn::pods_owned_by(const std::string& uid) {
  if (!by_owner_) {
    by_owner_.emplace();
    for (const kube::PodPtr& pod : store_.pods()) {
      if (!pod->bare() && (store_.pods().contains(pod->owner) || deleted_.contains(pod->owner)))
        (*by_owner_)[pod->owner].push_back(pod->uid);
    }
  }
  std::vector<std::string>& owned = (*by_owner_)[uid];
  std::ranges::sort(owned);
  return owned;
}

}  // namespace troupe::what_if
