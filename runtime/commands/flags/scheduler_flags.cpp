#include "messages/duration_text.hpp"
#include "runtime/commands/flags/flags.hpp"

namespace troupe {

void add_core_options(CLI::App& command, MonitoredCoreOptions& options) {
  add_address(command, "--http", options.http, "Where the REST API is served to anyone; :PORT is all addresses");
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
  add_text(command, "--history", "FILE|URL", options.history,
           "Keep past runs and usage in this SQLite file, or in PostgreSQL at a postgres:// URL");
  add_duration(command, "--history-retention", options.retention.runs, "How long an ended run is kept")
      ->default_str("90d");
  add_duration(command, "--usage-retention", options.retention.usage, "How long usage is kept")->default_str("400d");
  add_text(command, "--ldap-secret", "FOLDER", options.ldap_secret,
           "The settings of the ldap group resolver, one file for each")
      ->capture_default_str();
  command.add_option("--workers", options.threading.workers, "Threads that run the actors (default: one a core)")
      ->check(CLI::Range(1, 1024));
  command.add_flag_callback(
      "--work-stealing", [&options] { options.threading.policy = Threading::Policy::Stealing; },
      "Use CAF's work-stealing scheduler, whose idle workers poll for jobs");
}

void add_grpc_scheduler_options(CLI::App& command, GrpcSchedulerOptions& options) {
  add_address(command, "--grpc", options.grpc, "Where the shim connects; port 0 takes a free one");
  add_core_options(command, options.core);
  add_text(command, "--state-dir", "FOLDER", options.state_folder,
           "Keep the past use of fair shares here, and the history unless --history is given");
  command.add_flag("--insecure", options.insecure, "Allow gRPC beyond loopback without client certificates");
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

}  // namespace troupe
