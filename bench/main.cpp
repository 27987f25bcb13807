#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include "bench/in_process/in_process.hpp"
#include "bench/kubernetes/comparison.hpp"
#include "bench/kubernetes/pod_memory.hpp"
#include "bench/process_meter.hpp"
#include "bench/run.hpp"
#include "bench/server_process.hpp"

namespace troupe::bench {
namespace {

constexpr int workload_failed = 1;
constexpr int could_not_run = 2;

struct Options {
  std::vector<std::string> workloads;
  Target target;
  double scale = 1;
  double patience = Target().patience.count();
  std::string nodes_file;
  std::string pods_file;
  OnKubernetes kubernetes;
  bool in_process = false;
  InProcess core;
  bool json = false;
};

std::string help_footer() {
  std::string text = "Workloads, at scale 1:\n";
  for (const Workload& workload : all_workloads()) text += fmt::format("  {:<12}{}\n", workload.name, workload.summary);
  return text +
         R"(  kubernetes  500 nodes; kube-scheduler and then Troupe bind 5,000 pods; runs alone, and needs --kubeconfig
  leaf        5,000 nodes; 10,000 applications in one queue ask for 5 pods each; needs --in-process
  peers       as tenants, with anti-affinity and a spread over zones in each application; needs --in-process
  preferences as peers, but only preferred, with preferred nodes and soft taints too; needs --in-process
  devices     1,000 nodes with 8 DRA devices each; 5,250 pods select and take them all; needs --in-process
  lived-in    5,000 nodes near full, with work that waits; 4,000 pods come and go, one at a time; needs --in-process

Examples:
  troupe-bench burst latency --scale 0.2
  troupe-bench openb --nodes openb_node_list_all_node.csv --pods openb_pod_list_default.csv
  troupe-bench --address 127.0.0.1:9090 --pid 4242 --json

Exit status: 0 if every run passed its checks, 1 if one did not, 2 for bad arguments or files.)";
}

// CLI::Range lets "nan" through.
CLI::Validator positive_up_to(double largest) {
  const auto check = [largest](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value > 0 && value <= largest ? "" : fmt::format("{} is not a number above 0 and up to {}", text, largest);
  };
  return {check, ""};
}

void declare(CLI::App& app, Options& options) {
  app.add_option("workloads", options.workloads,
                 "Default: all but floor, churn and kubernetes; openb and compact only with --nodes and --pods")
      ->type_name("NAME");
  auto* address = app.add_option("--address", options.target.address,
                                 "Drive a scheduler that already runs. Each workload replaces its whole state")
                      ->type_name("HOST:PORT");
  app.add_option("--pid", options.target.pid, "That scheduler's process, for the CPU and memory figures")
      ->type_name("PID")
      ->check(positive_up_to(1 << 22))
      ->needs(address);
  app.add_option("--server", options.target.command,
                 "Start this for each workload; {grpc} and {http} become loopback addresses.\n"
                 "Default: troupe serve, from the folder of this program")
      ->type_name("COMMAND")
      ->excludes(address);
  app.add_option("--scale", options.scale, "Multiplies nodes, applications and pods. Default: 1")
      ->type_name("FACTOR")
      ->check(positive_up_to(1000));
  app.add_option("--patience", options.patience, "How long one phase of a workload may take. Default: 120")
      ->type_name("SECONDS")
      ->check(positive_up_to(86'400));
  auto* nodes = app.add_option("--nodes", options.nodes_file, "The node list for openb, as CSV")->type_name("FILE");
  app.add_option("--pods", options.pods_file, "The pod list for openb, as CSV")->type_name("FILE")->needs(nodes);
  nodes->needs("--pods");
  app.add_option("--kubeconfig", options.kubernetes.kubeconfig,
                 "For kubernetes: an administrator of a throw-away control plane")
      ->type_name("FILE")
      ->excludes(address, "--server", nodes);
  app.add_option("--peer", options.kubernetes.peer,
                 "For kubernetes: also run this scheduler of the pods that name yunikorn")
      ->type_name("COMMAND")
      ->needs("--kubeconfig");
  app.add_flag("--gangs", options.kubernetes.gangs,
               "For kubernetes: 100 gangs of 16 with task groups, in place of plain pods")
      ->needs("--kubeconfig");
  app.add_flag("--memory", options.kubernetes.memory, "For kubernetes: measure Troupe's memory for each pod instead")
      ->needs("--kubeconfig")
      ->excludes("--peer", "--gangs");
  app.add_option("--poll", options.target.poll, "Meanwhile, read every list of the REST API once a second")
      ->type_name("ENCODING")
      ->check(CLI::IsMember({"plain", "gzip"}))
      ->excludes(address, "--kubeconfig");
  app.add_flag("--flood", options.target.flood, "Afterwards, time /healthz beside 1,000 uploads and 24 list readers")
      ->excludes(address, "--kubeconfig");
  auto* in_process =
      app.add_flag("--in-process", options.in_process,
                   "Run tenants, leaf, peers, preferences, devices or lived-in on a core in this process")
          ->excludes(address, "--server", nodes, "--kubeconfig", "--poll", "--flood");
  app.add_option("--workers", options.core.workers, "That core's threads. Default: one a core")
      ->check(CLI::Range(1, 1024))
      ->needs(in_process);
  app.add_option("--partitions", options.core.partitions, "Its partitions, each with the whole workload. Default: 1")
      ->check(CLI::Range(1, 64))
      ->needs(in_process);
  app.add_flag("--json", options.json, "Print one JSON object a line instead of a table");
  app.footer(help_footer());
}

Target checked_target(const Options& options) {
  Target target = options.target;
  target.patience = Seconds(options.patience);
  if (target.command.empty()) target.command = default_server_command();
  if (target.command.find("{grpc}") == std::string::npos)
    throw std::invalid_argument("--server needs {grpc} where the command takes the address to listen on");
  if (target.pid && !ProcessMeter(target.pid).cpu_time())
    throw std::invalid_argument(fmt::format("--pid: there is no process {}", *target.pid));
  return target;
}

bool is_on_kubernetes(const Options& options) {
  const auto& names = options.workloads;
  if (options.kubernetes.kubeconfig.empty() && std::find(names.begin(), names.end(), "kubernetes") == names.end())
    return false;
  if (options.kubernetes.kubeconfig.empty() || names != std::vector<std::string>{"kubernetes"})
    throw std::invalid_argument("the workload kubernetes and --kubeconfig go together, and with no other workload");
  return true;
}

int run(const Options& options) {
  const Target target = checked_target(options);
  Inputs inputs{.scale = options.scale};
  if (!options.nodes_file.empty()) inputs.trace = read_openb_trace(options.nodes_file, options.pods_file);

  Progress progress(std::cerr, isatty(STDERR_FILENO) != 0);
  std::vector<Result> results;
  const auto record = [&](const Result& result) {
    results.push_back(result);
    if (options.json) std::cout << format_json(result) << '\n' << std::flush;
  };
  if (options.in_process) {
    // Only one workload runs in this process, because the peak of memory cannot be reset between two.
    record(run_in_process(options.workloads.size() == 1 ? options.workloads.front() : "", inputs, options.core,
                          target.patience));
  } else if (is_on_kubernetes(options) && options.kubernetes.memory) {
    record(measure_pod_memory(options.kubernetes, inputs, target.patience, progress));
  } else if (is_on_kubernetes(options)) {
    for (const Result& result : compare_on_kubernetes(options.kubernetes, inputs, target.patience, progress))
      record(result);
  } else {
    for (const Workload& workload : select_workloads(options.workloads, inputs))
      record(run_workload(workload, inputs, target, progress));
  }
  if (!options.json) std::cout << format_table(results);
  const auto passed = [](const Result& result) { return result.measurement.has_value(); };
  return std::all_of(results.begin(), results.end(), passed) ? 0 : workload_failed;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Puts load on a scheduler through the scheduler interface, checks its decisions and reports its speed.",
               "troupe-bench");
  Options options;
  declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : could_not_run;
  }
  return run(options);
}

}  // namespace
}  // namespace troupe::bench

int main(int argc, char** argv) {
  try {
    return troupe::bench::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "troupe-bench: " << error.what() << '\n';
    return troupe::bench::could_not_run;
  }
}
