#pragma once

#include <memory>
#include <string>

#include "runtime/core/core.hpp"
#include "runtime/core/gateway.hpp"
#include "runtime/grpc/grpc_server.hpp"
#include "runtime/grpc/outbox.hpp"
#include "runtime/health/health_watch.hpp"
#include "runtime/http/http_server.hpp"

namespace troupe {

struct Address {
  std::string host;
  int port = 0;

  // From `HOST:PORT`; an IPv6 host goes in brackets. Throws if it has another form.
  static Address parse(const std::string& text);
  std::string text() const;
};

struct ServiceOptions {
  Address grpc{"127.0.0.1", 9081};
  Address http{"127.0.0.1", 9080};
  SchedulerOptions scheduler;
  Threading threading;
  std::shared_ptr<const Configuration> default_configuration;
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
