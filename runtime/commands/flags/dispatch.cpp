#include "runtime/commands/flags/dispatch.hpp"

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include <absl/strings/numbers.h>
#include <unistd.h>

#include "runtime/commands/check_config.hpp"
#include "runtime/commands/demo.hpp"
#include "runtime/commands/flags/flags.hpp"
#include "runtime/commands/serve.hpp"

namespace troupe {
namespace {

std::string environment_variable(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  return text == nullptr ? "" : text;
}

bool reservations_disabled() {
  bool disabled = false;
  return absl::SimpleAtob(environment_variable("DISABLE_RESERVATION"), &disabled) && disabled;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string program = words.empty() ? "" : std::filesystem::path(words.front()).filename();
  const bool is_kubectl_plugin = program == "kubectl-troupe";
  CLI::App app("Troupe, a batch scheduler that speaks YuniKorn's protocol.",
               is_kubectl_plugin ? "kubectl troupe" : "troupe");
  app.set_version_flag("--version", "troupe " TROUPE_VERSION);
  app.require_subcommand(1);

  GrpcSchedulerOptions serve_options{.core = {.scheduler = {.reservations = !reservations_disabled()}}};
  serve_options.core.history = environment_variable("TROUPE_HISTORY");
  serve_options.state_folder = environment_variable("TROUPE_STATE_DIR");
  std::string config_file;
  CLI::App& serve_command = *app.add_subcommand("serve", "Schedule for a shim of your own, over gRPC");
  add_grpc_scheduler_options(serve_command, serve_options);
  add_grpc_tls_options(serve_command, serve_options.grpc_tls);
  add_http_tls_options(serve_command, serve_options.core.http_tls);
  serve_command.add_option("--config", config_file, "Queues for a shim that sends none; SIGHUP reads it again")
      ->type_name("FILE");

  kube::KubeOptions kube{.core = serve_options.core};
  CLI::App& kube_command = *app.add_subcommand("kube", "Schedule the pods of a Kubernetes cluster");
  add_kube_options(kube_command, kube);

  kube::admission::Options admission;
  CLI::App& admission_command = *app.add_subcommand("admission", "Run the admission webhook for a Kubernetes cluster");
  add_admission_options(admission_command, admission);

  GrpcSchedulerOptions demo{.grpc = {"127.0.0.1", 0},
                            .core = {.scheduler = {.completing_timeout = std::chrono::seconds(2)}}};
  Duration demo_length = Duration::max();
  CLI::App& demo_command = *app.add_subcommand("demo", "Run the scheduler with a made-up cluster that submits jobs");
  add_grpc_scheduler_options(demo_command, demo);
  add_duration(demo_command, "--for", demo_length, "Stop after this long");

  CLI::App& check_command =
      *app.add_subcommand("check-config", "Print a configuration's queues and warnings, or its errors");
  check_command.add_option("FILE", config_file, "Queue YAML, or a manifest or Helm values that hold it")
      ->type_name("FILE")
      ->required();
  Platform platform = Platform::Unknown;
  check_command
      .add_option_function<std::string>(
          "--for", [&](const std::string& name) { platform = name == "serve" ? Platform::Grpc : Platform::Kubernetes; },
          "The command that is to load the file; kube, if not given")
      ->check(CLI::IsMember({"kube", "serve"}));

  simulator::Options simulation{.scheduler = serve_options.core.scheduler};
  CLI::App& simulate_command = *app.add_subcommand("simulate", "Replay a workload, to try a configuration");
  add_simulate_options(simulate_command, simulation);

  ActOptions act;
  add_act_commands(app, act);

  // With CLI11's envname, the commands that were not chosen would overwrite the flag of the one that was.
  client::Options reader{.server = environment_variable("TROUPE_SERVER"),
                         .is_kubectl_plugin = is_kubectl_plugin,
                         .ca_file = environment_variable("TROUPE_CA"),
                         .token = environment_variable("TROUPE_TOKEN")};
  client::add_readers(app, reader);

  std::string script;
  CLI::App& completion_command = add_completion_command(app, script);
  if (const bool is_asked = argc > 1 && words[1] == "__complete"; is_asked || program == "kubectl_complete-troupe") {
    print_completions(app, {words.begin() + (is_asked ? 2 : 1), words.end()}, std::cout);
    return EXIT_SUCCESS;
  }

  CLI11_PARSE(app, argc, argv);
  if (completion_command) return std::cout << script << std::flush ? EXIT_SUCCESS : EXIT_FAILURE;
  if (serve_command) return serve(serve_options, config_file);
  if (kube_command) return kube::run_kube(kube);
  if (admission_command) return kube::admission::run(admission);
  if (!act.order.application.empty()) return run_act(act);
  if (demo_command) return run_demo(demo, demo_length);
  if (check_command) return check_config(config_file, std::cout, std::cerr, platform);
  if (simulate_command) return simulator::simulate(simulation, std::cout, std::cerr, isatty(STDERR_FILENO) == 1);
  return client::run(reader);
}

}  // namespace troupe
