#include "runtime/grpc/grpc_server.hpp"

#include <stdexcept>
#include <thread>

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <si/v1/si.grpc.pb.h>
#include <troupe/v1/control.grpc.pb.h>

#include "runtime/wire/decoder.hpp"

namespace troupe {
namespace {

grpc::Status status_of(std::optional<Refusal> refusal) {
  if (!refusal) return grpc::Status::OK;
  // The text travels in a trailer, percent-encoded, and clients refuse more than 8 KiB of those.
  constexpr std::size_t longest = 2000;
  std::string& reason = refusal->reason;
  if (reason.size() > longest) reason = reason.substr(0, std::min(longest, reason.rfind('\n', longest))) + "\n...";
  const bool bad_input = refusal->kind == Refusal::Kind::BadInput;
  return {bad_input ? grpc::StatusCode::INVALID_ARGUMENT : grpc::StatusCode::FAILED_PRECONDITION, reason};
}

Settings settings_of(const google::protobuf::Map<std::string, std::string>& map) { return {map.begin(), map.end()}; }

// Messages of one stream, made one after another in the same memory.
class MessageSpace {
 public:
  template <class Message>
  Message& fresh() {
    arena_.Reset();
    return *google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }

 private:
  std::vector<char> block_ = std::vector<char>(1U << 20U);
  google::protobuf::Arena arena_{block_.data(), block_.size()};
};

class SchedulerService : public si::v1::Scheduler::Service {
 public:
  SchedulerService(Gateway& gateway, Outbox& outbox) : gateway_(gateway), outbox_(outbox) {}

  grpc::Status RegisterResourceManager(grpc::ServerContext*, const si::v1::RegisterResourceManagerRequest* request,
                                       si::v1::RegisterResourceManagerResponse*) override {
    return status_of(gateway_.register_shim(request->rmid(), request->config(), settings_of(request->extraconfig()),
                                            settings_of(request->buildinfo())));
  }

  grpc::Status UpdateNode(grpc::ServerContext* context,
                          grpc::ServerReaderWriter<si::v1::NodeResponse, si::v1::NodeRequest>* stream) override {
    return serve(*context, *stream, Topic::Nodes);
  }

  grpc::Status UpdateApplication(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<si::v1::ApplicationResponse, si::v1::ApplicationRequest>* stream) override {
    return serve(*context, *stream, Topic::Applications);
  }

  grpc::Status UpdateAllocation(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<si::v1::AllocationResponse, si::v1::AllocationRequest>* stream) override {
    return serve(*context, *stream, Topic::Allocations);
  }

 private:
  // Reads on gRPC's thread and writes on one of its own, as the two directions are independent.
  template <class Response, class Wire>
  grpc::Status serve(grpc::ServerContext& context, grpc::ServerReaderWriter<Response, Wire>& stream, Topic topic) {
    const Outbox::Stream open = outbox_.open(topic);
    const std::jthread writer([&] { write(stream, open); });
    const auto cancelled = [&] { return context.IsCancelled(); };
    grpc::Status status = read(stream, cancelled);
    // A client that has only finished sending still gets the answers to what it sent.
    outbox_.close(open, status.ok() && !cancelled() && outbox_.await_inputs_so_far(cancelled));
    return status;
  }

  template <class Response, class Wire>
  grpc::Status read(grpc::ServerReaderWriter<Response, Wire>& stream, const std::function<bool()>& cancelled) {
    Decoder decoder;
    MessageSpace space;
    while (outbox_.await_room(cancelled)) {
      Wire& wire = space.fresh<Wire>();
      if (!stream.Read(&wire)) break;
      const auto registration = gateway_.registration();
      if (auto refusal = Gateway::check_sender(registration.get(), wire.rmid())) return status_of(std::move(refusal));
      for (Request& request : decoder.decode(wire, *registration->users, gateway_.core().now())) {
        outbox_.count_inputs(request.inputs.size());
        gateway_.core().submit(std::move(request));
      }
    }
    return grpc::Status::OK;
  }

  template <class Response, class Wire>
  void write(grpc::ServerReaderWriter<Response, Wire>& stream, Outbox::Stream open) {
    MessageSpace space;
    while (auto batch = outbox_.next(open)) {
      const std::string partition = long_partition_name(gateway_.registration()->rm_id, batch->partition);
      std::vector<Notice>& notices = batch->notices;
      for (std::size_t sent = 0; sent < notices.size();) {
        auto& response = space.fresh<Response>();
        const std::size_t taken = encode(std::span(notices).subspan(sent), partition, response);
        if (!stream.Write(response)) {
          notices.erase(notices.begin(), notices.begin() + static_cast<std::ptrdiff_t>(sent));
          outbox_.put_back(open.topic, std::move(*batch));
          outbox_.close(open, false);
          return;
        }
        sent += taken;
      }
    }
  }

  Gateway& gateway_;
  Outbox& outbox_;
};

class ControlService : public v1::Control::Service {
 public:
  explicit ControlService(Gateway& gateway) : gateway_(gateway) {}

  grpc::Status UpdateConfiguration(grpc::ServerContext*, const si::v1::UpdateConfigurationRequest* request,
                                   v1::UpdateConfigurationResponse*) override {
    return status_of(gateway_.reconfigure(request->rmid(), request->config(), settings_of(request->extraconfig())));
  }

 private:
  Gateway& gateway_;
};

}  // namespace

GrpcServer::GrpcServer(const std::string& address, Gateway& gateway, Outbox& outbox)
    : scheduler_(std::make_unique<SchedulerService>(gateway, outbox)),
      control_(std::make_unique<ControlService>(gateway)) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port_);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // or two schedulers could share a port unnoticed
  builder.SetMaxReceiveMessageSize(max_request_bytes);
  builder.RegisterService(scheduler_.get());
  builder.RegisterService(control_.get());
  server_ = builder.BuildAndStart();
  if (!server_) throw std::runtime_error("cannot listen for gRPC on " + address);
  for (const char* service : {si::v1::Scheduler::service_full_name(), v1::Control::service_full_name()}) {
    server_->GetHealthCheckService()->SetServingStatus(service, true);
  }
}

// Streams never end by themselves, so they get only a moment before they are cancelled.
GrpcServer::~GrpcServer() { server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(100)); }

}  // namespace troupe
