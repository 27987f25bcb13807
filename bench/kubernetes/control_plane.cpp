#include "bench/kubernetes/control_plane.hpp"

#include <fmt/core.h>
#include <simdjson.h>

namespace troupe::bench {
namespace {

using kube::Method;

constexpr std::size_t calls_in_flight = 32;

// The full size of a list that was requested with a limit. The server does not count the rest if there is a selector.
std::int64_t size_of_list(const std::string& body) {
  simdjson::dom::parser parser;
  const auto list = parser.parse(body);
  simdjson::dom::array items;
  if (list["items"].get(items) != simdjson::SUCCESS) throw Failure("the server's answer is not a Kubernetes list");
  std::int64_t rest = 0;
  const bool has_rest = list["metadata"]["remainingItemCount"].get(rest) == simdjson::SUCCESS;
  return static_cast<std::int64_t>(items.size()) + (has_rest ? rest : 0);
}

// The names in these bodies are the harness's own, and need no escaping.
kube::Call node_creation(const Node& node) {
  const std::string size = fmt::format(R"({{"cpu":"{}m","memory":"{}","pods":"{}"}})", node.capacity.vcore,
                                       node.capacity.memory, node.capacity.pods);
  return {.method = Method::Post,
          .path = "/api/v1/nodes",
          .body = fmt::format(R"({{"metadata":{{"name":"{0}","labels":{{"{1}":"","kubernetes.io/hostname":"{0}"}}}},)"
                              R"("status":{{"capacity":{2},"allocatable":{2}}}}})",
                              node.id, ControlPlane::space, size)};
}

std::string annotations_of(const Ask& pod) {
  if (pod.task_group.empty()) return "";
  return fmt::format(
      R"("yunikorn.apache.org/task-group-name":"{0}","yunikorn.apache.org/schedulingPolicyParameters":"gangSchedulingStyle=Hard",)"
      R"("yunikorn.apache.org/task-groups":"[{{\"name\":\"{0}\",\"minMember\":{1},\"minResource\":{{\"cpu\":\"{2}m\",\"memory\":\"{3}\"}}}}]")",
      pod.task_group, ControlPlane::gang_members, pod.size.vcore, pod.size.memory);
}

kube::Call pod_creation(const Ask& pod, std::string_view scheduler) {
  return {.method = Method::Post,
          .path = ControlPlane::pods_path(),
          .body = fmt::format(
              R"({{"metadata":{{"name":"{}","labels":{{"yunikorn.apache.org/app-id":"{}"}},"annotations":{{{}}}}},)"
              R"("spec":{{"schedulerName":"{}","containers":[{{"name":"main","image":"pause",)"
              R"("resources":{{"requests":{{"cpu":"{}m","memory":"{}"}}}}}}]}}}})",
              pod.key, pod.application, annotations_of(pod), scheduler, pod.size.vcore, pod.size.memory)};
}

// It has the name, labels and owner that an indexed Job gives. Its environment brings it to 8 KB.
kube::Call running_pod_creation(std::int64_t number, const Node& node) {
  constexpr std::int64_t pods_in_job = 100;
  constexpr int variables = 11;
  std::string environment;
  for (int variable = 0; variable < variables; ++variable)
    environment += fmt::format(R"({}{{"name":"V{}","value":"{:x<450}"}})", variable == 0 ? "" : ",", variable, "");
  return {
      .method = Method::Post,
      .path = ControlPlane::pods_path(),
      .body = fmt::format(
          R"({{"metadata":{{"name":"{job}-{index}-abcde","labels":{{"yunikorn.apache.org/app-id":"{job}",)"
          R"("batch.kubernetes.io/job-name":"{job}","job-name":"{job}","batch.kubernetes.io/controller-uid":"{uid}",)"
          R"("controller-uid":"{uid}","batch.kubernetes.io/job-completion-index":"{index}"}},)"
          R"("ownerReferences":[{{"apiVersion":"batch/v1","kind":"Job","name":"{job}","uid":"{uid}",)"
          R"("controller":true}}]}},)"
          R"("spec":{{"schedulerName":"yunikorn","nodeName":"{node}","restartPolicy":"Never","containers":[{{)"
          R"("name":"main","image":"pause","env":[{env}],)"
          R"("resources":{{"requests":{{"cpu":"1","memory":"1Gi"}}}}}}]}}}})",
          fmt::arg("job", fmt::format("nightly-report-{}", number / pods_in_job)),
          fmt::arg("uid", fmt::format("00000000-0000-4000-8000-{:012}", number / pods_in_job)),
          fmt::arg("index", number % pods_in_job), fmt::arg("node", node.id), fmt::arg("env", environment))};
}

}  // namespace

std::string ControlPlane::pods_path() { return fmt::format("/api/v1/namespaces/{}/pods", space); }

void ControlPlane::require_unused() {
  const std::string nodes = fmt::format("/api/v1/nodes?limit=1&labelSelector=!{}", space);
  const std::string pods = fmt::format("/api/v1/pods?limit=1&fieldSelector=metadata.namespace!={}", space);
  for (const auto& [kind, path] : {std::pair{"nodes", nodes}, {"pods", pods}})
    if (size_of_list(call({.path = path})) > 0)
      throw std::invalid_argument(fmt::format("the cluster has {} of its own; use a throw-away control plane", kind));
}

void ControlPlane::set_up(const std::vector<Node>& nodes) {
  std::vector<kube::Call> calls{{.method = Method::Post,
                                 .path = "/api/v1/namespaces",
                                 .body = fmt::format(R"({{"metadata":{{"name":"{}"}}}})", space)}};
  for (const Node& node : nodes) calls.push_back(node_creation(node));
  call_all(calls);
}

void ControlPlane::add_pods(const std::vector<Ask>& pods, std::string_view scheduler) {
  std::vector<kube::Call> calls;
  calls.reserve(pods.size());
  for (const Ask& pod : pods) calls.push_back(pod_creation(pod, scheduler));
  call_all(calls);
}

void ControlPlane::add_running_pods(std::int64_t first, std::int64_t end, const std::vector<Node>& nodes) {
  constexpr std::size_t pods_at_once = 1000;
  for (std::int64_t number = first; number < end;) {
    std::vector<kube::Call> calls;
    for (; number < end && calls.size() < pods_at_once; ++number)
      calls.push_back(running_pod_creation(number, nodes.at(number % nodes.size())));
    call_all(calls);
  }
}

bool ControlPlane::is_bound(const Ask& pod) {
  simdjson::dom::parser parser;
  return parser.parse(call({.path = pods_path() + '/' + pod.key}))["spec"]["nodeName"].is_string();
}

std::int64_t ControlPlane::count_events() {
  return size_of_list(call({.path = fmt::format("/api/v1/namespaces/{}/events?limit=1", space)}));
}

void ControlPlane::remove_pods_and_events() {
  remove_all(pods_path() + "?");
  remove_all(fmt::format("/api/v1/namespaces/{}/events?", space));
  remove_all("/api/v1/namespaces/default/events?fieldSelector=involvedObject.kind=Node&");
}

void ControlPlane::clean_up() {
  remove_pods_and_events();
  remove_all(fmt::format("/api/v1/nodes?labelSelector={}&", space));
  // No controller runs that would finish the namespace's deletion.
  const std::string path = fmt::format("/api/v1/namespaces/{}", space);
  call({.method = Method::Delete, .path = path}, 404);
  call({.method = Method::Put,
        .path = path + "/finalize",
        .body = fmt::format(R"({{"metadata":{{"name":"{}"}},"spec":{{"finalizers":[]}}}})", space)},
       404);
}

// Deletes in pages, because a single call for all objects could time out.
void ControlPlane::remove_all(const std::string& list) {
  const auto deadline = Clock::now() + patience_;
  const kube::Call page{.method = Method::Delete, .path = list + "limit=500", .body = R"({"gracePeriodSeconds":0})"};
  while (size_of_list(call({.path = list + "limit=1"})) > 0) {
    if (Clock::now() > deadline) throw Failure(fmt::format("{} was not empty within {} s", list, patience_.count()));
    call(page);
  }
}

std::vector<std::string> ControlPlane::call_all(const std::vector<kube::Call>& calls, int tolerated) {
  std::vector<std::string> bodies;
  std::string error;
  std::size_t sent = 0;
  const std::function<void()> send_more = [&] {
    for (; error.empty() && sent < calls.size() && sent - bodies.size() < calls_in_flight; ++sent) {
      client_.send(calls[sent], [&, index = sent](kube::Answer answer) {
        if (!answer.ok() && (answer.status == 0 || answer.status != tolerated))
          error = fmt::format("{}: {}", calls[index].path, describe(answer));
        bodies.push_back(std::move(answer.body));
        send_more();
      });
    }
    if (sent == bodies.size()) client_.stop();
  };
  send_more();
  client_.run();
  if (!error.empty()) throw Failure(error);
  return bodies;
}

}  // namespace troupe::bench
