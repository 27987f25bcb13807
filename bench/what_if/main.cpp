// Fills a store with a full cluster, and times what-ifs on it.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <stdexcept>

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <simdjson.h>

#include "messages/duration_text.hpp"
#include "runtime/config/load.hpp"
#include "runtime/what_if/on_kubernetes.hpp"

namespace troupe::what_if {
namespace {

constexpr int pods_a_node = 15;
constexpr int pods_an_application = 10;
constexpr int queues = 100;
constexpr Time now{std::chrono::seconds(1'800'000'000)};

std::shared_ptr<const Configuration> configuration_with(int guaranteed_pods) {
  std::string leaves = fmt::format("{{name: prod, resources: {{guaranteed: {{vcore: {}}}}}}}", 4 * guaranteed_pods);
  for (int queue = 0; queue < queues; ++queue) leaves += fmt::format(", {{name: q{}}}", queue);
  return load_config(
             fmt::format("partitions: [{{name: default, queues: [{{name: root, submitacl: '*', queues: [{}]}}]}}]",
                         leaves),
             Platform::Kubernetes)
      .configuration;
}

// A pod that has a node also has its admission record.
std::string pod_json(int number, const std::string& queue, const std::string& node) {
  const int application = number / pods_an_application;
  const std::string uid = fmt::format("{:08x}-0000-4000-8000-000000000000", number);
  const std::string record = fmt::format(
      R"({{\"scheduler\":\"yunikorn\",\"pod\":\"{0}\",\"version\":1,\"application\":\"job{1}\",\"queue\":\"{2}\",)"
      R"(\"levels\":[{{}}],\"started\":1799990000,\"originator\":{{\"namespace\":\"default\",\"name\":\"job{1}-0\",)"
      R"(\"uid\":\"first-of-{1}\",\"created\":1799990000,\"id\":\"job{1}\",\"queue\":\"{2}\",\"user\":\"nobody\"}}}})",
      uid, application, queue);
  return fmt::format(
      R"({{"metadata": {{"name": "job{1}-{2}", "namespace": "default", "uid": "{0}",)"
      R"("creationTimestamp": "2027-01-15T05:00:00Z", "annotations": {{"troupe/admission": "{5}"}},)"
      R"("labels": {{"applicationId": "job{1}", "queue": "{3}", "job-name": "job{1}", "index": "{2}"}},)"
      R"("ownerReferences": [{{"kind": "Job", "name": "job{1}", "uid": "owner{1}", "controller": true}}]}},)"
      R"("spec": {{"schedulerName": "yunikorn", "nodeName": "{4}",)"
      R"("containers": [{{"name": "main", "resources": {{"requests": {{"cpu": "4", "memory": "16Gi"}}}}}}]}}}})",
      uid, application, number % pods_an_application, queue, node, node.empty() ? "" : record);
}

void fill(kube::Store& store, int nodes, int waiting) {
  simdjson::dom::parser parser;
  const auto put = [&](kube::Kind kind, const std::string& json) { store.put(kind, parser.parse(json).value()); };
  put(kube::Kind::Namespace, R"({"metadata": {"name": "default"}})");
  for (int node = 0; node < nodes; ++node) {
    put(kube::Kind::Node,
        fmt::format(
            R"({{"metadata": {{"name": "n{0}", "uid": "n{0}", "labels": {{"kubernetes.io/hostname": "n{0}", "zone": "z{1}"}}}},)"
            R"("status": {{"allocatable": {{"cpu": "60", "memory": "256Gi", "pods": "110"}}}}}})",
            node, node % 3));
  }
  const int running = nodes * pods_a_node;
  for (int pod = 0; pod < running; ++pod)
    put(kube::Kind::Pod,
        pod_json(pod, fmt::format("root.q{}", pod / pods_an_application % queues), fmt::format("n{}", pod % nodes)));
  for (int pod = running; pod < running + waiting; ++pod) put(kube::Kind::Pod, pod_json(pod, "root.prod", ""));
}

void time_question(const std::string& name, const Question& question, const kube::Store& store, std::size_t starts) {
  const Origin origin{
      .registration = {.configuration = configuration_with(0), .users = std::make_shared<UserResolver>(nullptr)},
      .time = now};
  std::vector<double> copies;
  std::vector<double> answers;
  Outcome outcome;
  for (int run = 0; run < 5; ++run) {
    outcome = {};  // the route too frees the last sandbox after its answer
    const auto began = std::chrono::steady_clock::now();
    ClusterCopy copy{store.copy(), {.completing_timeout = origin.options.completing_timeout}};
    copies.push_back(in_seconds(std::chrono::steady_clock::now() - began));
    outcome = answer_on_kubernetes(question, origin, std::move(copy), [] { return true; });
    answers.push_back(in_seconds(std::chrono::steady_clock::now() - began));
  }
  if (outcome.started.size() != starts)
    throw std::runtime_error(fmt::format("{}: {} pods start, and not {}", name, outcome.started.size(), starts));
  std::ranges::sort(copies);
  std::ranges::sort(answers);
  fmt::print(
      "{:<10} copy {:5.1f} ms (at most {:5.1f}), answer {:5.0f} ms (at most {:5.0f}): {} start, {} are evicted, {} "
      "wait\n",
      name, copies[2] * 1e3, copies.back() * 1e3, answers[2] * 1e3, answers.back() * 1e3, outcome.started.size(),
      outcome.evicted.size(), outcome.waiting.size());
}

void run(int nodes) {
  const int waiting = nodes / 5;
  const auto all = static_cast<std::size_t>(waiting);
  kube::Store store{kube::PodOptions()};
  fill(store, nodes, waiting);
  time_question("nothing", {}, store, 0);
  time_question("guarantee", {.configuration = configuration_with(waiting)}, store, all);
  Question swap{.add_nodes = {{all, "n0"}}};
  for (int node = 0; node < nodes / 50; ++node) swap.drain.push_back(fmt::format("n{}", node));
  time_question("nodes", swap, store, all);
  const std::string gang = fmt::format(
      "{{apiVersion: batch/v1, kind: Job, metadata: {{name: train}}, spec: {{parallelism: {0}, template: {{"
      "metadata: {{labels: {{queue: root.prod}}, annotations: {{troupe/minMembers: '{0}'}}}},"
      "spec: {{containers: [{{name: main, resources: {{requests: {{cpu: 4}}}}}}]}}}}}}}}",
      waiting / 4);
  time_question("gang", {.configuration = configuration_with(2 * waiting), .manifests = {gang}}, store, all + all / 4);
}

}  // namespace
}  // namespace troupe::what_if

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  int nodes = 5000;
  if (arguments.size() > 1 || (arguments.size() == 1 && !absl::SimpleAtoi(arguments[0], &nodes)) || nodes < 100 ||
      nodes > 25'000) {
    std::fputs("usage: troupe-what-if-bench [NODES, from 100 to 25000]\n", stderr);
    return 2;
  }
  try {
    troupe::what_if::run(nodes);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "troupe-what-if-bench: %s\n", failure.what());
    return EXIT_FAILURE;
  }
}
