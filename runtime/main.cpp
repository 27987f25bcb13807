#include <cstdlib>
#include <iostream>

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>
#include <unistd.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "runtime/cli/subcommands.hpp"
#include "runtime/config/check_command.hpp"
#include "runtime/demo/demo.hpp"
#include "runtime/kubernetes/admission/command.hpp"
#include "runtime/kubernetes/kube.hpp"
#include "runtime/serve.hpp"
#include "runtime/simulator/simulate.hpp"

namespace troupe {
namespace {

void add_address(CLI::App& command, const std::string& flag, Address& address, const std::string& help) {
  const auto read = [flag, &address](const std::string& text) {
    try {
      address = Address::parse(text);
    } catch (const std::invalid_argument& failure) {
      throw CLI::ValidationError(flag, failure.what());
    }
  };
  command.add_option_function<std::string>(flag, read, help)->type_name("HOST:PORT")->default_str(address.text());
}

CLI::Option* add_duration(CLI::App& command, const std::string& flag, Duration& duration, const std::string& help) {
  const auto read = [flag, &duration](const std::string& text) {
    duration = parse_duration(text).value_or(Duration());
    if (duration <= Duration()) throw CLI::ValidationError(flag, "needs a positive duration, such as 500ms, 30s or 1h");
  };
  return command.add_option_function<std::string>(flag, read, help)->type_name("DURATION");
}

void add_host_options(CLI::App& command, HostOptions& options) {
  add_address(command, "--http", options.http, "Where the REST API is served");
  const auto read_origins = [&options](const std::vector<std::string>& texts) {
    try {
      for (const std::string& text : texts) options.origins.push_back(parse_origin(text));
    } catch (const std::invalid_argument& failure) {
      throw CLI::ValidationError("--allow-origin", failure.what());
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--allow-origin", read_origins, "Let web pages from this origin read the REST API; may be repeated")
      ->type_name("ORIGIN")
      ->delimiter(',');
  add_duration(command, "--completing-timeout", options.scheduler.completing_timeout,
               "How long an idle application is Completing before it is Completed")
      ->default_str(format_duration(options.scheduler.completing_timeout));
  command.add_option("--workers", options.threading.workers, "Threads that run the actors (default: one a core)")
      ->check(CLI::Range(1, 1024));
  command.add_flag_callback(
      "--work-stealing", [&options] { options.threading.policy = Threading::Policy::Stealing; },
      "Give each worker a queue of its own, in place of one that all share");
}

void add_service_options(CLI::App& command, ServiceOptions& options) {
  add_address(command, "--grpc", options.grpc, "Where the shim connects; port 0 takes a free one");
  add_host_options(command, options.host);
  command.add_flag("--insecure", options.insecure, "Allow gRPC beyond loopback without client certificates");
}

// An unset variable in a script must not turn TLS off, or pick another cluster.
CLI::Option* add_text(CLI::App& command, const std::string& flag, const std::string& kind, std::string& text,
                      const std::string& help) {
  const auto given = [kind](const std::string& value) { return value.empty() ? "needs a " + lower_case(kind) : ""; };
  return command.add_option(flag, text, help)->type_name(kind)->check(given);
}

void add_grpc_tls_options(CLI::App& command, TlsFiles& files) {
  add_text(command, "--grpc-cert", "FILE", files.certificate, "Serve gRPC over TLS with this PEM certificate chain");
  add_text(command, "--grpc-key", "FILE", files.key, "Its private key");
  add_text(command, "--grpc-client-ca", "FILE", files.client_ca,
           "Require client certificates that these authorities signed");
}

void add_http_tls_options(CLI::App& command, TlsFiles& files) {
  add_text(command, "--http-cert", "FILE", files.certificate,
           "Serve the REST API over TLS with this PEM certificate chain");
  add_text(command, "--http-key", "FILE", files.key, "Its private key");
}

void add_election_options(CLI::App& command, kube::KubeOptions& options) {
  CLI::Option* elect = command.add_flag("--leader-elect", options.leader_elect,
                                        "Schedule only while holding a Lease, and stand by otherwise");
  kube::ElectionOptions& election = options.election;
  add_text(command, "--lease-name", "NAME", election.lease_name, "The Lease, which is in --namespace")
      ->capture_default_str()
      ->needs(elect);
  const auto add = [&](const std::string& flag, Duration& duration, const std::string& help) {
    add_duration(command, flag, duration, help)->default_str(format_duration(duration))->needs(elect);
  };
  add("--lease-duration", election.lease_duration, "How long after the last renewal a standby takes over");
  add("--renew-deadline", election.renew_deadline, "How long after the last renewal the leader stops");
  add("--retry-period", election.retry_period, "How often the Lease is renewed");
}

void add_cluster_options(CLI::App& command, std::string& kubeconfig, std::string& space) {
  add_text(command, "--kubeconfig", "FILE", kubeconfig,
           "How to log in (default: KUBECONFIG, the pod's service account, or ~/.kube/config)");
  add_text(command, "--namespace", "NAME", space, "Where the ConfigMaps are")
      ->envname("NAMESPACE")
      ->capture_default_str();
}

void add_kube_options(CLI::App& command, kube::KubeOptions& options) {
  add_cluster_options(command, options.kubeconfig, options.space);
  add_text(command, "--scheduler-name", "NAME", options.scheduler_name,
           "Schedule the pods with this spec.schedulerName")
      ->capture_default_str();
  add_election_options(command, options);
  add_host_options(command, options.host);
  add_http_tls_options(command, options.host.http_tls);
}

void add_admission_options(CLI::App& command, kube::admission::Options& options) {
  add_address(command, "--listen", options.listen, "Where the API server connects");
  add_text(command, "--cert", "FILE", options.tls.certificate, "The PEM certificate chain; read again when it changes")
      ->required();
  add_text(command, "--key", "FILE", options.tls.key, "Its private key")->required();
  add_cluster_options(command, options.kubeconfig, options.scheduler.space);
  add_text(command, "--scheduler-name", "NAME", options.scheduler.name, "Give pods this spec.schedulerName")
      ->capture_default_str();
  add_text(command, "--scheduler-account", "USER", options.scheduler.account,
           "The user that the scheduler logs in as (default: system:serviceaccount:NAMESPACE:troupe)");
}

void add_simulate_options(CLI::App& command, simulator::Options& options) {
  CLI::Option* swf = add_text(command, "--swf", "FILE", options.swf, "A log in the Standard Workload Format");
  CLI::Option* nodes = add_text(command, "--nodes", "FILE", options.nodes, "The cluster, as CSV")->excludes(swf);
  add_text(command, "--jobs", "FILE", options.jobs, "The jobs, as CSV")->excludes(swf)->needs(nodes);
  nodes->needs("--jobs");
  command.add_option("--config", options.configs, "Queues to try; repeat it to compare up to four side by side")
      ->type_name("FILE");
  command.add_option("--arrival-scale", options.arrival_scale, "Multiply the submit times; below 1 raises the load")
      ->type_name("X");
  command.add_flag("--backfill", options.backfill, "Place gangs whole and backfill, by the jobs' time limits");
  add_duration(command, "--placeholder-timeout", options.gangs.placeholder_timeout,
               "How long a gang may hold some of its placeholders")
      ->default_str("15m");
  command.add_flag("--hard-gangs", options.gangs.hard,
                   "Submit a gang again when that runs out, instead of going on pod by pod");
  command.add_flag("--json", options.json, "Print JSON");
  add_text(command, "--report", "FILE.html", options.report, "Also write a page with plots");
  command.footer(
      "Examples:\n  troupe simulate --swf log.swf.gz --arrival-scale 0.7 --backfill\n"
      "  troupe simulate --nodes nodes.csv --jobs jobs.csv --config now.yaml --config next.yaml");
}

bool reservations_disabled() {
  bool disabled = false;
  const char* text = std::getenv("DISABLE_RESERVATION");  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  return text != nullptr && absl::SimpleAtob(text, &disabled) && disabled;
}

int run(int argc, char** argv) {
  CLI::App app("Troupe, a batch scheduler that speaks YuniKorn's protocol.", "troupe");
  app.set_version_flag("--version", "troupe " TROUPE_VERSION);
  app.require_subcommand(1);

  ServiceOptions service{.host = {.scheduler = {.reservations = !reservations_disabled()}}};
  std::string config_file;
  CLI::App& serve_command = *app.add_subcommand("serve", "Run the scheduler");
  add_service_options(serve_command, service);
  add_grpc_tls_options(serve_command, service.grpc_tls);
  add_http_tls_options(serve_command, service.host.http_tls);
  serve_command.add_option("--config", config_file, "Queues for a shim that sends none; SIGHUP reads it again")
      ->type_name("FILE");

  kube::KubeOptions kube{.host = service.host};
  CLI::App& kube_command = *app.add_subcommand("kube", "Schedule the pods of a Kubernetes cluster");
  add_kube_options(kube_command, kube);

  kube::admission::Options admission;
  CLI::App& admission_command = *app.add_subcommand("admission", "Run the admission webhook for a Kubernetes cluster");
  add_admission_options(admission_command, admission);

  ServiceOptions demo{.grpc = {"127.0.0.1", 0}, .host = {.scheduler = {.completing_timeout = std::chrono::seconds(2)}}};
  Duration demo_length = Duration::max();
  CLI::App& demo_command = *app.add_subcommand("demo", "Run the scheduler with a made-up cluster that submits jobs");
  add_service_options(demo_command, demo);
  add_duration(demo_command, "--for", demo_length, "Stop after this long");

  CLI::App& check_command = *app.add_subcommand("check-config", "Print a configuration's queues, or its errors");
  check_command.add_option("FILE", config_file, "Queue YAML, or a ConfigMap manifest that holds it")->required();

  simulator::Options simulation{.scheduler = service.host.scheduler};
  CLI::App& simulate_command = *app.add_subcommand("simulate", "Replay a workload, to try a configuration");
  add_simulate_options(simulate_command, simulation);

  cli::Options reader;
  cli::add_subcommands(app, reader);

  CLI11_PARSE(app, argc, argv);
  if (serve_command) return serve(service, config_file);
  if (kube_command) return kube::run_kube(kube);
  if (admission_command) return kube::admission::run(admission);
  if (demo_command) return run_demo(demo, demo_length);
  if (check_command) return check_config(config_file, std::cout, std::cerr);
  if (simulate_command) return simulator::simulate(simulation, std::cout, std::cerr, isatty(STDERR_FILENO) == 1);
  return cli::run(reader);
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  try {
    return troupe::run(argc, argv);
  } catch (const std::exception& failure) {
    std::cerr << "troupe: " << failure.what() << '\n';
    return EXIT_FAILURE;
  }
}
