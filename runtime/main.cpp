#include <cstdlib>
#include <iostream>

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>

#include "messages/duration_text.hpp"
#include "runtime/config/check_command.hpp"
#include "runtime/demo/demo.hpp"
#include "runtime/serve.hpp"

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

void add_service_options(CLI::App& command, ServiceOptions& options) {
  add_address(command, "--grpc", options.grpc, "Where the shim connects; port 0 takes a free one");
  add_address(command, "--http", options.http, "Where the REST API is served");
  add_duration(command, "--completing-timeout", options.scheduler.completing_timeout,
               "How long an idle application is Completing before it is Completed")
      ->default_str(format_duration(options.scheduler.completing_timeout));
  command.add_option("--workers", options.threading.workers, "Threads that run the actors (default: one a core)")
      ->check(CLI::Range(1, 1024));
  command.add_flag_callback(
      "--work-stealing", [&options] { options.threading.policy = Threading::Policy::Stealing; },
      "Give each worker a queue of its own, in place of one that all share");
  command.add_flag("--insecure", options.insecure, "Allow gRPC beyond loopback without client certificates");
}

void add_tls_options(CLI::App& command, ServiceOptions& options) {
  // An unset variable in a script must not turn TLS off.
  const auto named = [](const std::string& file) { return std::string(file.empty() ? "needs a file" : ""); };
  const auto add = [&](const std::string& flag, std::string& file, const std::string& help) {
    command.add_option(flag, file, help)->type_name("FILE")->check(named);
  };
  add("--grpc-cert", options.grpc_tls.certificate, "Serve gRPC over TLS with this PEM certificate chain");
  add("--grpc-key", options.grpc_tls.key, "Its private key");
  add("--grpc-client-ca", options.grpc_tls.client_ca, "Require client certificates that these authorities signed");
  add("--http-cert", options.http_tls.certificate, "Serve the REST API over TLS with this PEM certificate chain");
  add("--http-key", options.http_tls.key, "Its private key");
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

  ServiceOptions service{.scheduler = {.reservations = !reservations_disabled()}};
  std::string config_file;
  CLI::App& serve_command = *app.add_subcommand("serve", "Run the scheduler");
  add_service_options(serve_command, service);
  add_tls_options(serve_command, service);
  serve_command.add_option("--config", config_file, "Queues for a shim that sends none; SIGHUP reads it again")
      ->type_name("FILE");

  ServiceOptions demo{.grpc = {"127.0.0.1", 0}, .scheduler = {.completing_timeout = std::chrono::seconds(2)}};
  Duration demo_length = Duration::max();
  CLI::App& demo_command = *app.add_subcommand("demo", "Run the scheduler with a made-up cluster that submits jobs");
  add_service_options(demo_command, demo);
  add_duration(demo_command, "--for", demo_length, "Stop after this long");

  CLI::App& check_command = *app.add_subcommand("check-config", "Print a configuration's queues, or its errors");
  check_command.add_option("FILE", config_file, "Queue YAML, or a ConfigMap manifest that holds it")->required();

  CLI11_PARSE(app, argc, argv);
  if (serve_command) return serve(service, config_file);
  if (demo_command) return run_demo(demo, demo_length);
  return check_config(config_file, std::cout, std::cerr);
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
