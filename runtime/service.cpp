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
      host_(options.host, outbox_, options.default_configuration),
      grpc_(options.grpc.text(), host_.gateway(), outbox_, grpc_identity_) {}

}  // namespace troupe
