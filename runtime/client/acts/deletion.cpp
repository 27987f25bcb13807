#include "runtime/client/acts/deletion.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "runtime/client/acts/answers.hpp"
#include "runtime/client/acts/controller_ref.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::client {
namespace {

using Object = Deletion::Object;

constexpr std::size_t most_controllers = 16;  // above one pod; it also ends a circle of owners

// It starts runs, and does not bring back one that is deleted.
bool is_schedule(const std::string& kind) { return kind.starts_with("Cron") || kind.starts_with("Scheduled"); }

bool is_workload(const std::string& kind) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"Deployment", "JobSet", "LeaderWorkerSet", "Pod", "RayCluster", "ReplicaSet",
                                       "ReplicationController", "SparkApplication", "StatefulSet", "Workflow"});
  return kind.ends_with("Job") || std::ranges::count(kinds, kind) > 0;
}

// Reads the controllers above pods, each once.
class Controllers {
 public:
  explicit Controllers(const Cluster& cluster) : cluster_(cluster) {}

  // From the pod's own upwards, as far as they exist and would replace what is below them.
  std::vector<Object> above(const ListedPod& listed) {
    std::vector<Object> chain;
    for (std::optional<ObjectRef> next = listed.controller;
         next && !is_schedule(next->kind) && chain.size() < most_controllers;) {
      const std::optional<Found>& found = find(*next);
      if (!found) break;
      chain.push_back(found->object);
      next = found->controller;
    }
    return chain;
  }

 private:
  struct Found {
    Object object;
    std::optional<ObjectRef> controller;
  };

  const std::optional<Found>& find(const ObjectRef& ref) {
    const auto known = found_.find(ref.uid);
    return known != found_.end() ? known->second : found_.emplace(ref.uid, read(ref)).first->second;
  }

  std::optional<Found> read(const ObjectRef& ref) {
    const std::optional<std::string> path = path_of(ref);
    if (!path) return std::nullopt;
    const kube::Answer answer = cluster_.call({.path = *path});
    if (answer.status == 404) return std::nullopt;
    const kube::Field metadata = kube::Field("object", body_of(answer, "read " + ref.text(), parser_))["metadata"];
    if (metadata["uid"].text() != ref.uid || metadata["deletionTimestamp"]) return std::nullopt;
    return Found{{ref, *path}, controller_in(metadata)};
  }

  // Nothing if the cluster has no such kind. Whoever makes a pod writes its references, so every part is escaped.
  std::optional<std::string> path_of(const ObjectRef& ref) {
    const std::size_t slash = ref.api_version.find('/');
    const std::string api = slash == std::string::npos
                                ? "/api/" + url_escaped(ref.api_version)
                                : fmt::format("/apis/{}/{}", url_escaped(ref.api_version.substr(0, slash)),
                                              url_escaped(ref.api_version.substr(slash + 1)));
    const auto [known, is_new] = discovered_.try_emplace(api);
    if (is_new) known->second = cluster_.call({.path = api});
    if (known->second.status == 404) return std::nullopt;
    const kube::Field list("list", body_of(known->second, "look up the API " + ref.api_version, parser_));
    for (const kube::Field& each : list["resources"].items()) {
      if (each["kind"].text() != ref.kind || each["name"].text().find('/') != std::string_view::npos) continue;
      if (!each["namespaced"].flag())
        throw Failure(
            fmt::format("Its controller {} belongs to the whole cluster, so it is not cancelled.", ref.text()));
      return fmt::format("{}/namespaces/{}/{}/{}", api, url_escaped(cluster_.space()), each["name"].text(),
                         url_escaped(ref.name));
    }
    return std::nullopt;
  }

  const Cluster& cluster_;
  simdjson::dom::parser parser_;
  std::map<std::string, kube::Answer> discovered_;     // by the API's path
  std::map<std::string, std::optional<Found>> found_;  // by UID
};

// A pod with what is above it.
struct Lineage {
  const ListedPod* listed = nullptr;
  std::vector<Object> controllers;

  const std::string& root() const { return controllers.empty() ? listed->pod.uid : controllers.back().ref.uid; }
};

Object object_of(const kube::Pod& pod, bool is_owned) {
  return {{"v1", "Pod", pod.name, pod.uid},
          fmt::format("/api/v1/namespaces/{}/pods/{}", url_escaped(pod.ns), url_escaped(pod.name)),
          is_owned};
}

void require_one_workload(const std::vector<Lineage>& lineages, const Target& target) {
  const auto is_apart = [&](const Lineage& each) { return each.root() != lineages.front().root(); };
  if (std::ranges::none_of(lineages, is_apart)) return;
  throw Failure(
      fmt::format("{} is shared by unrelated pods that have no application ID. Name one of them, such as pod/{}, or "
                  "add --all to cancel them all.",
                  target.application, lineages.front().listed->pod.name));
}

void require_nothing_else(const std::vector<Lineage>& lineages, const Target& target, Controllers& controllers) {
  std::map<std::string, const ObjectRef*> roots;  // by the UID of each controller at or below them
  std::set<std::string> kinds;
  for (const Lineage& lineage : lineages) {
    for (const Object& each : lineage.controllers) {
      if (!is_workload(each.ref.kind)) {
        throw Failure(
            fmt::format("{} would bring its pods back, and may be more than this application. Add --all to delete "
                        "that, with all that it owns.",
                        each.ref.text()));
      }
      roots.emplace(each.ref.uid, &lineage.controllers.back().ref);
      kinds.insert(each.ref.kind);
    }
  }
  for (const ListedPod& other : target.others) {
    auto root = roots.find(other.pod.uid);
    if (root == roots.end() && other.controller && kinds.contains(other.controller->kind)) {
      const std::vector<Object> chain = controllers.above(other);
      if (!chain.empty()) root = roots.find(chain.back().ref.uid);
    }
    if (root == roots.end()) continue;
    throw Failure(fmt::format(
        "Deleting {} would also end the pod {}, which is not in this application. Add --all to do so anyway.",
        root->second->text(), other.pod.name));
  }
}

// The precondition spares a newer object of the same name, and makes the answer 409.
void send_delete(const Cluster& cluster, const Object& object, bool is_trial) {
  kube::Json options{{"propagationPolicy", "Background"}, {"preconditions", {{"uid", object.ref.uid}}}};
  if (is_trial) options["dryRun"] = kube::Json::array({"All"});
  const kube::Answer answer =
      cluster.call({.method = kube::Method::Delete, .path = object.path, .body = kube::json_text(options)});
  const bool goes_anyway = answer.status == 404 || answer.status == 409 || (object.is_owned && answer.status == 403);
  if (!goes_anyway) require_ok(answer, "delete " + object.ref.text());
}

}  // namespace

Deletion plan_deletion(const Cluster& cluster, const Target& target, bool all) {
  Controllers controllers(cluster);
  std::vector<Lineage> lineages;
  lineages.reserve(target.pods.size());
  for (const ListedPod& each : target.pods) lineages.push_back({&each, controllers.above(each)});
  Deletion deletion;
  const auto named =
      std::ranges::find(lineages, target.named, [](const Lineage& each) { return each.listed->pod.uid; });
  if (target.is_shared && named != lineages.end()) {
    const std::string root = named->root();
    deletion.ends_application = std::erase_if(lineages, [&](const Lineage& each) { return each.root() != root; }) == 0;
  }
  if (!all && target.is_shared) require_one_workload(lineages, target);
  if (!all) require_nothing_else(lineages, target, controllers);

  std::set<std::string> seen;
  for (const Lineage& each : lineages) {
    if (!each.controllers.empty() && seen.insert(each.root()).second)
      deletion.objects.push_back(each.controllers.back());
  }
  for (const Lineage& each : lineages) {
    if (!seen.contains(each.listed->pod.uid))
      deletion.objects.push_back(object_of(each.listed->pod, !each.controllers.empty()));
  }
  return deletion;
}

void check_deletion(const Cluster& cluster, const Deletion& deletion) {
  for (const Object& each : deletion.objects) {
    if (!each.is_owned) send_delete(cluster, each, true);
  }
}

void carry_out(const Cluster& cluster, const Deletion& deletion) {
  for (const Object& each : deletion.objects) send_delete(cluster, each, false);
}

}  // namespace troupe::client
