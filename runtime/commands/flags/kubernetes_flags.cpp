#include "messages/duration_text.hpp"
#include "runtime/commands/flags/flags.hpp"
#include "runtime/kubernetes/objects/selector_text.hpp"

namespace troupe {
namespace {

void add_election_options(CLI::App& command, kube::KubeOptions& options) {
  CLI::Option* elect = command.add_flag("--leader-elect", options.leader_elect,
                                        "Schedule only while holding a Lease, and stand by otherwise");
  kube::ElectionOptions& election = options.election;
  add_text(command, "--lease-name", "NAME", election.lease_name, "The Lease, which is in --namespace")
      ->capture_default_str()
      ->needs(elect);
  add_text(command, "--pod-ip", "ADDRESS", options.pod_ip,
           "Where standbys reach this replica if it listens on all addresses (default: the host name)")
      ->envname("POD_IP");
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

void add_scheduler_names(CLI::App& command, kube::SchedulerNames& names, const std::string& help) {
  command.add_option("--scheduler-name", names.all, help)
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check([](const std::string& name) { return name.empty() ? "needs a name" : ""; })
      ->default_str(names.text());
}

void add_shadow_options(CLI::App& command, kube::KubeOptions& options) {
  CLI::Option* shadow =
      command.add_flag("--shadow", options.shadow, "Write nothing, and compare with the scheduler in charge");
  shadow->excludes("--leader-elect")->excludes("--history");
  const auto read = [&options](const std::string& text) {
    options.shadow_of = Url::parse(text.find("://") == std::string::npos ? "http://" + text : text);
    if (!options.shadow_of || !options.shadow_of->is_http() || options.shadow_of->has_userinfo)
      throw CLI::ValidationError("--shadow-of", "needs HOST:PORT, or an http or https URL without a user name");
  };
  command
      .add_option_function<std::string>("--shadow-of", read,
                                        "That scheduler's REST API, to compare queues and usage too")
      ->type_name("URL")
      ->needs(shadow);
}

void add_node_selector(CLI::App& command, Selector& selector) {
  const auto read = [&selector](const std::string& text) {
    try {
      selector = kube::parse_selector(text);
    } catch (const std::invalid_argument& failure) {
      throw CLI::ValidationError("--node-selector", failure.what());
    }
  };
  command
      .add_option_function<std::string>("--node-selector", read,
                                        "Use only the nodes with these labels, written as for kubectl --selector")
      ->type_name("SELECTOR");
}

void add_access_options(CLI::App& command, MonitoredCoreOptions& options) {
  add_address(command, "--probes", options.probes, "Serve only the probes, the metrics and the page's files here");
  CLI::Option* api = add_address(command, "--api", options.api,
                                 "Serve the REST API here over TLS, to bearer tokens that the cluster authorizes");
  api->needs(add_text(command, "--api-cert", "FILE", options.api_tls.certificate,
                      "Its PEM certificate chain; read again when it changes")
                 ->needs(api));
  api->needs(add_text(command, "--api-key", "FILE", options.api_tls.key, "Its private key")->needs(api));
}

}  // namespace

void add_kube_options(CLI::App& command, kube::KubeOptions& options) {
  add_cluster_options(command, options.kubeconfig, options.space);
  add_scheduler_names(command, options.scheduler_names,
                      "Schedule the pods with this spec.schedulerName; may be repeated");
  add_node_selector(command, options.node_selector);
  add_election_options(command, options);
  add_core_options(command, options.core);
  add_http_tls_options(command, options.core.http_tls);
  add_access_options(command, options.core);
  add_shadow_options(command, options);
}

void add_admission_options(CLI::App& command, kube::admission::Options& options) {
  add_address(command, "--listen", options.listen, "Where the API server connects");
  add_text(command, "--cert", "FILE", options.tls.certificate, "The PEM certificate chain; read again when it changes")
      ->required();
  add_text(command, "--key", "FILE", options.tls.key, "Its private key")->required();
  add_cluster_options(command, options.kubeconfig, options.scheduler.space);
  add_scheduler_names(command, options.scheduler.names,
                      "A spec.schedulerName of the scheduler; may be repeated, and routed pods get the first");
  add_text(command, "--scheduler-account", "USER", options.scheduler.account,
           "The user that the scheduler logs in as (default: system:serviceaccount:NAMESPACE:troupe)");
}

}  // namespace troupe
