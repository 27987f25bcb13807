#include <algorithm>
#include <limits>

#include "runtime/commands/flags/flags.hpp"

namespace troupe::client {
namespace {

CLI::Option* add_names(CLI::App& command, const std::string& flag, const std::string& kind,
                       std::vector<std::string>& names, const std::string& help) {
  const auto given = [](const std::string& value) { return std::string(value.empty() ? "must not be empty" : ""); };
  return command.add_option(flag, names, help)->type_name(kind)->check(given);
}

void check_what_if(const WhatIfOptions& options) {
  if (options.node_counts.size() != options.model_nodes.size()) {
    throw CLI::ValidationError("--add-nodes", "each one needs one --like NODE, as in --add-nodes 3 --like gpu-7");
  }
  if (std::ranges::count(options.manifest_files, "-") + (options.config_file == "-" ? 1 : 0) > 1) {
    throw CLI::ValidationError("--submit", "only one file can be standard input");
  }
}

}  // namespace

void add_what_if(CLI::App& app, Options& options) {
  CLI::App& command = add_reader(app, options, Command::WhatIf, "what-if",
                                 "Say which pods would start, be evicted or wait after a change, without making it",
                                 "  troupe what-if --config queues.yaml\n"
                                 "  troupe what-if --drain gpu-3 --add-nodes 2 --like gpu-7\n"
                                 "  troupe what-if --submit job.yaml -n research --user alice");
  WhatIfOptions& changes = options.what_if;
  add_text(command, "--config", "FILE", changes.config_file,
           "Try these queues: queue YAML, or a manifest or Helm values that hold it; - is standard input");
  add_names(command, "--drain", "NODE", changes.drain, "Try draining this node");
  command.add_option("--add-nodes", changes.node_counts, "Try this many more nodes, like the one that --like names")
      ->type_name("N")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  add_names(command, "--like", "NODE", changes.model_nodes, "The node that --add-nodes copies");
  CLI::Option* submit = add_names(command, "--submit", "FILE", changes.manifest_files,
                                  "Try submitting this manifest; - is standard input");
  command.get_option("--namespace")->description("For manifests that name none (default: the kubeconfig's)");
  add_text(command, "-u,--user", "NAME", options.user, "Who submits the manifests")->needs(submit);
  add_duration(command, "--within", changes.within,
               "How far to look ahead (default: as far as the queues' delays need)");
  command.add_option("--limit", changes.limit, "Show at most this many pods of each outcome")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command.parse_complete_callback([&changes] { check_what_if(changes); });
}

void add_shadow(CLI::App& app, Options& options) {
  CLI::App& command = add_reader(app, options, Command::Shadow, "shadow",
                                 "Show where `troupe kube --shadow` differs from the scheduler in charge",
                                 "  troupe shadow\n  troupe shadow --json");
  command.remove_option(command.get_option("--partition"));
}

}  // namespace troupe::client
