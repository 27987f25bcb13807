#pragma once

#include <memory>
#include <string>

#include "runtime/address.hpp"
#include "runtime/core/core.hpp"
#include "runtime/core/gateway.hpp"
#include "runtime/grpc/grpc_server.hpp"
#include "runtime/grpc/outbox.hpp"
#include "runtime/health/health_watch.hpp"
#include "runtime/http/http_server.hpp"

namespace troupe {

struct ServiceOptions {
  Address grpc{"127.0.0.1", 9081};
  Address http{"127.0.0.1", 9080};
  SchedulerOptions scheduler;
  Threading threading;
  std::shared_ptr<const Configuration> default_configuration;
  TlsFiles grpc_tls;
  TlsFiles http_tls;
  bool insecure = false;  // allows gRPC beyond loopback without client certificates
};

// The scheduler with both its servers. It is listening once it is constructed.
class Service {
 public:
  explicit Service(const ServiceOptions& options);

  Gateway& gateway() { return gateway_; }
  // With the ports that were really bound.
  Address grpc_address() const { return {options_.grpc.host, grpc_.port()}; }
  Address http_address() const { return {options_.http.host, http_.port()}; }

 private:
  ServiceOptions options_;
  std::optional<TlsIdentity> grpc_identity_;  // first, so that a refusal comes before anything listens
  Outbox outbox_;
  Core core_;
  Gateway gateway_;
  HealthCheck health_;
  HealthWatch health_watch_;
  RestApi api_;
  HttpServer http_;
  GrpcServer grpc_;
};

}  // namespace troupe
