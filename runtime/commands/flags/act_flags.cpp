#include "runtime/commands/flags/flags.hpp"

namespace troupe {
namespace {

CLI::App& add_act(CLI::App& app, ActOptions& options, Act::Kind kind, const std::string& help,
                  const std::string& examples) {
  CLI::App& command = *app.add_subcommand(std::string(name_of(kind)), help);
  command.group("Acting on an application")->footer("Examples:\n" + examples);
  command.preparse_callback([&options, kind](std::size_t /*arguments*/) { options.order.kind = kind; });
  add_text(command, "APP", "ID", options.order.application, "The application, or on Kubernetes pod/NAME")->required();
  client::add_cluster_flags(command, options.cluster);
  CLI::Option* grpc = add_address(command, "--grpc", options.grpc, "Act on `troupe serve` at this address instead");
  for (const char* flag : {"--kubeconfig", "--context", "--namespace", "--scheduler-namespace"}) grpc->excludes(flag);
  ControlOptions& control = options.control;
  add_text(command, "-p,--partition", "NAME", control.partition, "The partition, if not `default`")->needs(grpc);
  add_text(command, "--grpc-ca", "FILE", control.ca_file, "Use TLS, and trust the authorities in this PEM file")
      ->needs(grpc);
  CLI::Option* certificate =
      add_text(command, "--grpc-cert", "FILE", control.certificate_file, "Present this PEM certificate")->needs(grpc);
  certificate->needs(add_text(command, "--grpc-key", "FILE", control.key_file, "Its private key")->needs(certificate));
  return command;
}

}  // namespace

void add_act_commands(CLI::App& app, ActOptions& options) {
  using enum Act::Kind;
  add_act(app, options, Hold, "Keep an application from starting further pods",
          "  troupe hold train -n ml\n  troupe hold pod/train-0 -n ml\n  troupe hold train --grpc 127.0.0.1:9081");
  add_act(app, options, Release, "Undo a hold", "  troupe release train -n ml");
  add_act(app, options, Promote, "Put an application first in its queue",
          "  troupe promote train -n ml\n  troupe promote train -n ml --undo")
      .add_flag_callback("--undo", [&options] { options.order.kind = Demote; }, "Give it its old place back");
  CLI::App& cancel = add_act(app, options, Cancel, "End an application for good",
                             "  troupe cancel train -n ml --dry-run\n  troupe cancel pod/train-0 -n ml");
  cancel.add_flag("--dry-run", options.order.dry_run, "Only say what would be deleted")->excludes("--grpc");
  cancel.add_flag("--all", options.order.all, "Go ahead even if that deletes more than one application's work")
      ->excludes("--grpc");
}

}  // namespace troupe
