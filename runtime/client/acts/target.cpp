#include "runtime/client/acts/target.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/client/acts/answers.hpp"
#include "runtime/client/acts/controller_ref.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::client {
namespace {

constexpr std::string_view pod_prefix = "pod/";

// The scheduler's names are not known here, so any pod that names a scheduler other than Kubernetes' own may be its.
ListedPod read_listed(const simdjson::dom::element& object, kube::Interners& interners) {
  const kube::Field root("pod", object);
  kube::PodOptions options;
  if (std::string name = root["spec"]["schedulerName"].string(); !name.empty() && name != "default-scheduler")
    options.scheduler_names.all = {std::move(name)};
  return {kube::read_pod(object, options, interners), controller_in(root["metadata"])};
}

bool is_without_id(const kube::ApplicationInfo& info) { return !info.has_id && info.workload.empty(); }

// What the pods of one application have in common.
std::vector<std::string> key_of(const kube::Pod& pod) {
  const kube::ApplicationInfo& info = *pod.app_info;
  if (info.has_id) return {info.application};
  if (!is_without_id(info)) return {info.application, info.workload, info.user};
  return {info.application, info.scheduler_name, info.user, info.queue};
}

// The scheduler adds the namespace or the user, and then a number, to a name that is taken.
bool may_be_named(const kube::Pod& pod, const std::string& name) {
  const kube::ApplicationInfo& info = *pod.app_info;
  const std::string longer = info.application + '@' + (is_without_id(info) ? info.user : pod.ns);
  return name == info.application || name == longer || name.starts_with(longer + '@');
}

const kube::Pod& pod_named(const std::vector<ListedPod>& pods, const std::string& name, const std::string& space) {
  const auto found = std::ranges::find(pods, name, [](const ListedPod& each) { return each.pod.name; });
  if (found == pods.end()) {
    throw Failure(fmt::format("The namespace {} has no pod {} that waits or runs. Name another with --namespace.",
                              space, excerpt(name)));
  }
  if (!found->pod.ours()) throw Failure(fmt::format("The pod {} is not scheduled by Troupe.", name));
  return found->pod;
}

// A run that is being deleted counts only if there is no other.
const kube::Pod& first_pod_of(const std::vector<ListedPod>& pods, const std::string& name, const std::string& space) {
  for (const bool terminating : {false, true}) {
    std::map<std::vector<std::string>, const kube::Pod*> firsts;
    for (const auto& [pod, controller] : pods) {
      if (pod.ours() && pod.terminating == terminating && may_be_named(pod, name)) firsts.emplace(key_of(pod), &pod);
    }
    if (firsts.size() == 1) return *firsts.begin()->second;
    if (firsts.empty()) continue;
    throw Failure(fmt::format(
        "{} applications of the namespace {} may be {}. Name a pod of the one that you mean, such as pod/{} or pod/{}.",
        firsts.size(), space, excerpt(name), firsts.begin()->second->name, firsts.rbegin()->second->name));
  }
  throw Failure(fmt::format("The namespace {} has no application {} that waits or runs. Name another with --namespace.",
                            space, excerpt(name)));
}

}  // namespace

std::string ObjectRef::text() const { return lower_case(kind) + '/' + name; }

std::vector<ListedPod> list_real_pods(const Cluster& cluster, const std::string& name) {
  std::string path = fmt::format("/api/v1/namespaces/{}/pods?limit=500", url_escaped(cluster.space()));
  if (!name.empty()) path += "&fieldSelector=" + url_escaped("metadata.name=" + name);
  kube::Interners interners;
  simdjson::dom::parser parser;
  std::vector<ListedPod> pods;
  for (std::string next = path; !next.empty();) {
    const simdjson::dom::element list =
        body_of(cluster.call({.path = next}), "list the pods of the namespace " + cluster.space(), parser);
    if (simdjson::dom::array items; list["items"].get(items) == simdjson::SUCCESS) {
      for (const simdjson::dom::element each : items) pods.push_back(read_listed(each, interners));
    }
    const std::string token = kube::Field("list", list)["metadata"]["continue"].string();
    next = token.empty() ? "" : path + "&continue=" + url_escaped(token);
  }
  std::erase_if(pods, [](const ListedPod& each) { return each.pod.finished() || each.pod.placeholder; });
  std::ranges::sort(pods, {}, [](const ListedPod& each) { return std::tie(each.pod.created, each.pod.name); });
  return pods;
}

Target find_target(const Cluster& cluster, const std::string& word) {
  std::vector<ListedPod> pods = list_real_pods(cluster);
  std::string pod_name = word.starts_with(pod_prefix) ? word.substr(pod_prefix.size()) : "";
  // The scheduler may be set to give each pod without an ID one of its own, which ends with its UID.
  for (const auto& [pod, controller] : pods) {
    if (pod.ours() && is_without_id(*pod.app_info) && word.ends_with('-' + pod.uid)) pod_name = pod.name;
  }
  const kube::Pod first =
      pod_name.empty() ? first_pod_of(pods, word, cluster.space()) : pod_named(pods, pod_name, cluster.space());
  Target target{.application = first.app_info->application,
                .named = pod_name.empty() ? "" : first.uid,
                .is_shared = is_without_id(*first.app_info)};
  for (ListedPod& each : pods) {
    const bool belongs =
        each.pod.ours() && each.pod.terminating == first.terminating && key_of(each.pod) == key_of(first);
    if (belongs || !each.pod.terminating) (belongs ? target.pods : target.others).push_back(std::move(each));
  }
  return target;
}

}  // namespace troupe::client
