#include "runtime/client/acts/act_writer.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/format.h>

#include "runtime/client/acts/answers.hpp"
#include "runtime/kubernetes/objects/act_record.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::client {
namespace {

constexpr std::size_t pods_at_each_end = 4;

// The latest act counts, so a caller whose clock is behind must still come after those before.
void put_after(const Act& earlier, Act& act) {
  act.time = std::max(act.time, later(earlier.time, std::chrono::milliseconds(1)));
}

// The scheduler may split pods without an ID further than this command can tell, so a named pod stands alone.
std::vector<const kube::Pod*> pods_that_stand_for(const Target& target) {
  std::vector<const kube::Pod*> pods;
  for (std::size_t place = 0; place < target.pods.size(); ++place) {
    const kube::Pod& pod = target.pods[place].pod;
    const bool is_at_an_end = place < pods_at_each_end || place + pods_at_each_end >= target.pods.size();
    if (pod.uid == target.named || (is_at_an_end && (target.named.empty() || !target.is_shared))) pods.push_back(&pod);
  }
  return pods;
}

// A scheduler that has just started may not have created it yet.
kube::Answer read_acts_map(const Cluster& cluster, const std::string& path) {
  constexpr int tries = 5;
  kube::Answer answer = cluster.call({.path = path});
  for (int tried = 1; answer.status == 404 && tried < tries; ++tried) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    answer = cluster.call({.path = path});
  }
  return answer;
}

const Act* latest_own_act(const Target& target) {
  const Act* latest = nullptr;
  for (const ListedPod& each : target.pods) {
    const Act* own = each.pod.extras->own_act.get();
    if (own != nullptr && (latest == nullptr || latest->time < own->time)) latest = own;
  }
  return latest;
}

}  // namespace

std::string caller_of(const Cluster& cluster) {
  const kube::Answer answer =
      cluster.call({.method = kube::Method::Post,
                    .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                    .body = R"({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"})"});
  simdjson::dom::parser parser;
  const kube::Field review("review", body_of(answer, "ask Kubernetes who you are", parser));
  std::string name = review["status"]["userInfo"]["username"].string();
  if (name.empty()) throw Failure("Kubernetes does not say who you are.");
  return name;
}

std::optional<std::string> record_as_operator(const Cluster& cluster, const Target& target, Act act) {
  const std::string space = cluster.scheduler_space();
  const std::string path = kube::acts_map_path(space);
  const std::string what = fmt::format("the ConfigMap {} in the namespace {}", kube::acts_map_name, space);
  const kube::Answer map = read_acts_map(cluster, path);
  if (map.status == 404)
    return fmt::format("No scheduler has created {}. Name the scheduler's namespace with --scheduler-namespace.", what);
  const auto refusal = [&](const kube::Answer& answer) {
    return fmt::format("An operator needs get and patch on {} ({}).", what, kube::describe(answer));
  };
  if (map.status == 403) return refusal(map);
  simdjson::dom::parser parser;
  for (const auto& [key, record] : kube::read_act_map(body_of(map, "read " + what, parser)).records)
    put_after(record.act, act);

  const std::vector<const kube::Pod*> pods = pods_that_stand_for(target);
  const std::string key = pods.front()->uid + (act.is_about_order() ? ".order" : ".hold");
  kube::ActRecord record{std::move(act), pods.front()->ns, target.application};
  for (const kube::Pod* each : pods) record.add(*each);
  kube::Json patch;
  patch["data"][key] = kube::write_act_record(record);
  const kube::Answer answer =
      cluster.call({kube::Method::Patch, path, std::string(kube::merge_patch_type), kube::json_text(patch)});
  if (answer.status == 403) return refusal(answer);
  require_ok(answer, "write to " + what);
  return std::nullopt;
}

bool has_own_hold(const Target& target) {
  const Act* latest = latest_own_act(target);
  return latest != nullptr && latest->kind != Act::Kind::Release;
}

// The scheduler passes the act on to other pods, as far as a restart needs that.
std::optional<std::string> record_as_member(const Cluster& cluster, const Target& target, Act act) {
  if (const Act* latest = latest_own_act(target)) put_after(*latest, act);
  std::vector<const kube::Pod*> pods{pods_that_stand_for(target).back()};
  for (const auto& [pod, controller] : target.pods) {
    if (pod.extras->own_act && &pod != pods.front() && (target.named.empty() || !target.is_shared))
      pods.push_back(&pod);
  }
  for (const kube::Pod* pod : pods) {
    const std::string path = fmt::format("/api/v1/namespaces/{}/pods/{}", url_escaped(pod->ns), url_escaped(pod->name));
    const kube::Answer answer =
        cluster.call({kube::Method::Patch, path, std::string(kube::merge_patch_type), kube::own_act_patch(*pod, act)});
    if (answer.status == 403) return fmt::format("A team member needs patch on its pods ({}).", kube::describe(answer));
    if (answer.status != 404 || pod == pods.front()) require_ok(answer, "annotate the pod " + pod->name);
  }
  return std::nullopt;
}

}  // namespace troupe::client
