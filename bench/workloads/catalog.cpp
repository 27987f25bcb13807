#include "bench/workloads/catalog.hpp"

#include <array>
#include <stdexcept>

#include <fmt/core.h>

namespace troupe::bench {
namespace {

constexpr std::array workloads{
    Workload{.name = "floor",
             .summary = "as burst, on a server that only echoes each ask: what gRPC alone costs",
             .run = run_burst,
             .by_default = false,
             .on_echo = true},
    Workload{"burst", "5,000 nodes; 2 applications ask for 50,000 equal pods", run_burst},
    Workload{"tenants", "5,000 nodes; 5,000 applications in 100 queues ask for 10 pods each, of 16 shapes",
             run_tenants},
    Workload{"gangs", "2,000 nodes; 1,000 gangs of 16 get placeholders, then replace them with real pods", run_gangs},
    Workload{"full", "1,000 full nodes, 16,000 waiting pods; 20 times, 100 pods end and others take their room",
             run_full},
    Workload{"restart", "loading 5,000 nodes, 7,500 applications and 75,000 running pods, until a new pod is placed",
             run_restart},
    Workload{"latency", "5,000 nodes; 1,000 pods, each asked for when the one before is placed", run_latency},
    Workload{"preemption", "5,000 full nodes; a queue wins back its guarantee of 10,000 pods", run_preemption},
    Workload{"backlog", "idle CPU and latency beside 100,000 waiting pods of 2,000 shapes that fit no node",
             run_backlog},
    Workload{.name = "openb",
             .summary = "Alibaba's GPU trace, all pods at once, bin-packed; needs --nodes and --pods",
             .run = run_openb,
             .needs_trace = true},
    Workload{.name = "compact",
             .summary = "as openb, under the node policy compact",
             .run = run_compact,
             .needs_trace = true},
    Workload{.name = "churn",
             .summary = "5,000,000 pods pass through 1,000 nodes; shows whether the server's memory stays flat",
             .run = run_churn,
             .by_default = false},
};

const Workload& workload_named(const std::string& name) {
  std::string known;
  for (const Workload& workload : workloads) {
    if (workload.name == name) return workload;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", workload.name);
  }
  throw std::invalid_argument(fmt::format(
      "there is no workload '{}'; choose from {}, or see --help for those that need --in-process", name, known));
}

}  // namespace

std::span<const Workload> all_workloads() { return workloads; }

std::vector<Workload> select_workloads(const std::vector<std::string>& names, const Inputs& inputs) {
  const auto can_run = [&inputs](const Workload& workload) { return !workload.needs_trace || inputs.trace; };
  std::vector<Workload> selected;
  for (const std::string& name : names) {
    selected.push_back(workload_named(name));
    if (!can_run(selected.back()))
      throw std::invalid_argument(
          fmt::format("{} needs Alibaba's trace: pass --nodes openb_node_list_all_node.csv --pods "
                      "openb_pod_list_default.csv, from cluster-trace-gpu-v2023/csv in "
                      "https://github.com/alibaba/clusterdata",
                      name));
  }
  if (names.empty())
    for (const Workload& workload : workloads)
      if (workload.by_default && can_run(workload)) selected.push_back(workload);
  return selected;
}

}  // namespace troupe::bench
