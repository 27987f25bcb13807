#include "runtime/commands/grpc_scheduler.hpp"

#include <stdexcept>

#include "runtime/base/tls/exposure.hpp"
#include "runtime/what_if/over_grpc.hpp"

namespace troupe {
namespace {

std::optional<TlsIdentity> grpc_identity(const GrpcSchedulerOptions& options) {
  if (auto exposure = exposure_of(options.grpc.host, options.grpc_tls, options.insecure)) {
    throw std::runtime_error(*exposure);
  }
  return load_identity(options.grpc_tls, "--grpc");
}

// gRPC takes IPv6's wildcard for all addresses, also on a host without IPv6.
std::string grpc_target(const Address& address) {
  return Address{address.host.empty() ? "::" : address.host, address.port}.text();
}

MonitoredCoreOptions core_options_of(const GrpcSchedulerOptions& options) {
  MonitoredCoreOptions core = options.core;
  if (options.state_folder.empty()) return core;
  std::error_code error;
  if (std::filesystem::create_directories(options.state_folder, error))
    std::filesystem::permissions(options.state_folder, std::filesystem::perms::owner_all, error);
  if (error) throw std::runtime_error("cannot make the folder " + options.state_folder + ": " + error.message());
  if (core.history.empty()) core.history = options.state_folder + "/history.db";
  return core;
}

WhatIf what_if_with(const SchedulerOptions& options) {
  return [options](const what_if::Question& question, const Gateway& gateway, const what_if::KeepGoing& keep_going) {
    return answer_over_grpc(question, gateway, options, keep_going);
  };
}

}  // namespace

GrpcScheduler::GrpcScheduler(const GrpcSchedulerOptions& options)
    : options_(options),
      grpc_identity_(grpc_identity(options)),
      core_(core_options_of(options), outbox_, {what_if_with(options.core.scheduler)}, options.default_configuration),
      past_use_(options.state_folder.empty()
                    ? nullptr
                    : std::make_unique<PastUseFile>(core_.gateway(), options.state_folder + "/past-use.json")),
      grpc_(grpc_target(options.grpc), core_.gateway(), outbox_, grpc_identity_) {
  core_.api().set_shim_probe([this] { return outbox_.has_open_stream() ? "" : "No shim is connected."; });
  core_.begin_history();
}

}  // namespace troupe
