#pragma once

#include <memory>
#include <string>

#include "runtime/commands/monitored_core.hpp"
#include "runtime/commands/past_use_file.hpp"
#include "runtime/grpc/grpc_server.hpp"
#include "runtime/grpc/outbox.hpp"

namespace troupe {

struct GrpcSchedulerOptions {
  Address grpc{"127.0.0.1", 9081};
  MonitoredCoreOptions core;
  std::shared_ptr<const Configuration> default_configuration;
  TlsFiles grpc_tls;
  bool insecure = false;     // allows gRPC beyond loopback without client certificates
  std::string state_folder;  // for what outlives the process
};

// The scheduler with both its servers. It is listening once it is constructed.
class GrpcScheduler {
 public:
  explicit GrpcScheduler(const GrpcSchedulerOptions& options);

  Gateway& gateway() { return core_.gateway(); }
  // The addresses, with the ports that were really bound.
  Address grpc_address() const { return {options_.grpc.host, grpc_.port()}; }
  Address http_address() const { return core_.http_address(); }

 private:
  GrpcSchedulerOptions options_;
  std::optional<TlsIdentity> grpc_identity_;  // first, so that a refusal comes before anything listens
  Outbox outbox_;
  MonitoredCore core_;
  std::unique_ptr<PastUseFile> past_use_;  // before the shim can register
  GrpcServer grpc_;
};

}  // namespace troupe
