#include "runtime/grpc/control_client.hpp"

#include <array>
#include <stdexcept>

#include <fmt/format.h>
#include <grpcpp/grpcpp.h>
#include <troupe/v1/control.grpc.pb.h>

#include "runtime/base/limits.hpp"
#include "runtime/base/read_file.hpp"

namespace troupe {
namespace {

std::string pem_in(const std::string& path) {
  if (path.empty()) return {};
  FileText file = read_file_text(path, limits::mebibyte);
  if (file.error) throw std::runtime_error(fmt::format("Cannot read {}: {}.", path, file.error.message()));
  return std::move(file.text);
}

std::shared_ptr<grpc::ChannelCredentials> channel_credentials(const ControlOptions& options) {
  if (options.ca_file.empty() && options.certificate_file.empty()) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials({pem_in(options.ca_file), pem_in(options.key_file), pem_in(options.certificate_file)});
}

}  // namespace

std::string call_act(const ControlOptions& options, const Address& address, const std::string& application,
                     const Act& act) {
  using Stub = v1::Control::Stub;
  constexpr std::array methods{&Stub::Hold, &Stub::Release, &Stub::Cancel, &Stub::Promote, &Stub::Demote};
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  Stub stub(CreateCustomChannel(address.text(), channel_credentials(options), arguments));
  v1::ActRequest request;
  request.set_application(application);
  request.set_partition(options.partition);
  request.set_by(act.by);
  v1::ActResponse response;
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
  const grpc::Status status = (stub.*methods.at(static_cast<std::size_t>(act.kind)))(&context, request, &response);
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE)
    throw std::runtime_error(
        fmt::format("No scheduler answers gRPC at {} ({}).", address.text(), status.error_message()));
  if (!status.ok())
    throw std::runtime_error(fmt::format("Cannot {} the application: {}.", name_of(act.kind), status.error_message()));
  return response.held_queue();
}

}  // namespace troupe
