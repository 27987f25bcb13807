#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "runtime/client/subcommands.hpp"
#include "runtime/commands/act.hpp"
#include "runtime/commands/admission.hpp"
#include "runtime/commands/grpc_scheduler.hpp"
#include "runtime/commands/kube.hpp"
#include "runtime/simulator/simulate.hpp"

// For this folder's sources only, as CLI11 is slow to compile. Each function binds flags to the value that it is given.
namespace troupe {

// value_flags.cpp
void add_address(CLI::App& command, const std::string& flag, Address& address, const std::string& help);
CLI::Option* add_address(CLI::App& command, const std::string& flag, std::optional<Address>& address,
                         const std::string& help);
CLI::Option* add_duration(CLI::App& command, const std::string& flag, Duration& duration, const std::string& help);
CLI::Option* add_text(CLI::App& command, const std::string& flag, const std::string& kind, std::string& text,
                      const std::string& help);

// scheduler_flags.cpp
void add_core_options(CLI::App& command, MonitoredCoreOptions& options);
void add_grpc_scheduler_options(CLI::App& command, GrpcSchedulerOptions& options);
void add_grpc_tls_options(CLI::App& command, TlsFiles& files);
void add_http_tls_options(CLI::App& command, TlsFiles& files);

// kubernetes_flags.cpp
void add_kube_options(CLI::App& command, kube::KubeOptions& options);
void add_admission_options(CLI::App& command, kube::admission::Options& options);

// act_flags.cpp: hold, release, promote and cancel.
void add_act_commands(CLI::App& app, ActOptions& options);

// completion.cpp
CLI::App& add_completion_command(CLI::App& app, std::string& script);
// Prints what the last of the `words` may become, as kubectl expects of a plugin: a line for each word, with a tab and
// its description, and then `:0` to offer files or `:4` not to.
void print_completions(const CLI::App& app, std::vector<std::string> words, std::ostream& out);

// simulate_flags.cpp
void add_simulate_options(CLI::App& command, simulator::Options& options);

namespace client {

// client_flags.cpp: the commands that read a running scheduler.
void add_readers(CLI::App& app, Options& options);
// Adds one such command, with the flags that lead to the scheduler, --partition and --json.
CLI::App& add_reader(CLI::App& app, Options& options, Command which, const std::string& name, const std::string& help,
                     const std::string& examples);
// Adds --kubeconfig, --context, -n or --namespace, and --scheduler-namespace. add_reader() does that itself.
void add_cluster_flags(CLI::App& command, ClusterOptions& options);

// what_if_flags.cpp
void add_what_if(CLI::App& app, Options& options);
void add_shadow(CLI::App& app, Options& options);

}  // namespace client
}  // namespace troupe
