#pragma once

#include <memory>
#include <string>

#include "runtime/core/gateway.hpp"
#include "runtime/grpc/outbox.hpp"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace troupe {

// Serves si.v1.Scheduler and troupe.v1.Control, with health and reflection, for as long as it lives.
class GrpcServer {
 public:
  static constexpr int max_request_bytes = 64 << 20;

  // Throws if it cannot listen on `address`.
  GrpcServer(const std::string& address, Gateway& gateway, Outbox& outbox);
  GrpcServer(const GrpcServer&) = delete;
  GrpcServer& operator=(const GrpcServer&) = delete;
  ~GrpcServer();

  int port() const { return port_; }

 private:
  std::unique_ptr<grpc::Service> scheduler_;
  std::unique_ptr<grpc::Service> control_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace troupe
