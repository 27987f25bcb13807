#include "runtime/service.hpp"

#include <stdexcept>

#include "runtime/tls/exposure.hpp"

namespace troupe {
namespace {

std::optional<TlsIdentity> grpc_identity(const ServiceOptions& options) {
  if (auto exposure = exposure_of(options.grpc.host, options.grpc_tls, options.insecure)) {
    throw std::runtime_error(*exposure);
  }
  return load_identity(options.grpc_tls, "--grpc");
}

}  // namespace

Service::Service(const ServiceOptions& options)
    : options_(options),
      grpc_identity_(grpc_identity(options)),
      core_(options.scheduler, options.threading, outbox_),
      gateway_(core_, options.default_configuration),
      health_(gateway_),
      health_watch_(health_),
      api_(gateway_, health_),
      http_(options.http.host, options.http.port, api_, options.http_tls),
      grpc_(options.grpc.text(), gateway_, outbox_, grpc_identity_) {}

}  // namespace troupe
