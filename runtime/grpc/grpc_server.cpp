#include "runtime/grpc/grpc_server.hpp"

#include <shared_mutex>
#include <stdexcept>
#include <thread>

#include <absl/synchronization/mutex.h>
#include <fmt/format.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <si/v1/si.grpc.pb.h>
#include <troupe/v1/control.grpc.pb.h>

#include "runtime/grpc/open_calls.hpp"
#include "runtime/wire/decoder.hpp"
#include "runtime/wire/limits.hpp"
#include "runtime/wire/request_parser.hpp"

namespace troupe {
namespace grpc_server {

// Requests come as bytes, because the generated services would parse them before anything could count their items.
template <class Response>
using RawStream = grpc::ServerReaderWriter<Response, grpc::ByteBuffer>;

// A unary call is the same on the wire as a stream of one message each way.
class RawService : public grpc::Service {
 public:
  template <class Response, class Handler>
  void add(const char* path, Handler handler) {
    const auto call = [handler](RawService*, grpc::ServerContext* context, RawStream<Response>* stream) {
      return handler(*context, *stream);
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        path, grpc::internal::RpcMethod::BIDI_STREAMING,
        new grpc::internal::BidiStreamingHandler<RawService, grpc::ByteBuffer, Response>(call, this)));
  }
};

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
  void clear() { arena_.Reset(); }

  template <class Message>
  Message& fresh() {
    clear();
    return *google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }

 private:
  using Block = std::array<char, 1U << 20U>;

  std::unique_ptr<Block> block_ = std::make_unique_for_overwrite<Block>();  // pages that stay unused cost nothing
  google::protobuf::Arena arena_{block_->data(), block_->size()};
};

// Empties `bytes`.
grpc::Status parse(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  grpc::Slice whole;
  if (grpc::Status status = bytes.DumpToSingleSlice(&whole); !status.ok()) return status;
  bytes.Clear();
  const auto failure = parse_request({reinterpret_cast<const char*>(whole.begin()), whole.size()}, request);
  if (!failure) return grpc::Status::OK;
  const bool too_large = failure->kind == ParseFailure::Kind::TooLarge;
  return {too_large ? grpc::StatusCode::RESOURCE_EXHAUSTED : grpc::StatusCode::INVALID_ARGUMENT, failure->reason};
}

grpc::Status too_many_open(std::size_t limit, std::string_view what) {
  return {grpc::StatusCode::RESOURCE_EXHAUSTED, fmt::format("the limit of {} open {} is reached", limit, what)};
}

class Handlers {
 public:
  Handlers(Gateway& gateway, Outbox& outbox) : gateway_(gateway), outbox_(outbox) {}

  grpc::Status register_shim(grpc::ServerContext& context, RawStream<si::v1::RegisterResourceManagerResponse>& stream) {
    return answer<si::v1::RegisterResourceManagerRequest>(stream, [&](const auto& request) {
      const std::scoped_lock lock(registering_);
      const bool again = gateway_.registration() != nullptr;
      auto refusal = gateway_.register_shim(request.rmid(), request.config(), settings_of(request.extraconfig()),
                                            settings_of(request.buildinfo()));
      // A connection that the shim has given up may still hold requests, which must not reach the new state.
      if (again && !refusal) streams_.supersede_all_but(context.peer());
      return refusal;
    });
  }

  grpc::Status reconfigure(RawStream<v1::UpdateConfigurationResponse>& stream) {
    return answer<si::v1::UpdateConfigurationRequest>(stream, [&](const auto& request) {
      return gateway_.reconfigure(request.rmid(), request.config(), settings_of(request.extraconfig()));
    });
  }

  // Reads on gRPC's thread and writes on one of its own, as the two directions are independent.
  template <class Wire, class Response>
  grpc::Status serve(grpc::ServerContext& context, RawStream<Response>& stream, Topic topic) {
    const auto call = streams_.admit(context.peer(), [&context] { context.TryCancel(); });
    if (!call) return too_many_open(limits::open_streams, "streams");
    const Outbox::Stream open = outbox_.open(topic);
    const std::jthread writer([&] { write(stream, open); });
    const auto cancelled = [&] { return call->superseded || context.IsCancelled(); };
    grpc::Status status = read<Wire>(stream, *call, cancelled);
    // A client that has only finished sending still gets the answers to what it sent.
    outbox_.close(open, status.ok() && !cancelled() && outbox_.await_inputs_so_far(cancelled));
    return status;
  }

 private:
  static constexpr std::size_t large_request_bytes = limits::mebibyte / 4;

  template <class Wire, class Response, class Apply>
  grpc::Status answer(RawStream<Response>& stream, const Apply& apply) {
    const auto call = calls_.admit({}, nullptr);
    if (!call) return too_many_open(limits::open_calls, "calls");
    grpc::ByteBuffer bytes;
    if (!stream.Read(&bytes)) return {grpc::StatusCode::INVALID_ARGUMENT, "the call has no request"};
    Wire request;
    grpc::Status status = parse(bytes, request);
    if (status.ok()) status = status_of(apply(request));
    if (status.ok()) stream.WriteLast(Response(), {});
    return status;
  }

  template <class Wire, class Response>
  grpc::Status read(RawStream<Response>& stream, const OpenCalls::Call& call, const std::function<bool()>& cancelled) {
    Decoder decoder;
    MessageSpace space;
    for (grpc::ByteBuffer bytes; outbox_.await_room(cancelled) && stream.Read(&bytes); space.clear()) {
      const std::size_t size = bytes.Length();
      std::unique_lock turn(large_request_, std::defer_lock);
      if (size > large_request_bytes && !await_turn(turn, cancelled)) return grpc::Status::CANCELLED;
      Wire& wire = space.fresh<Wire>();
      if (grpc::Status status = parse(bytes, wire); !status.ok()) return status;

      const std::shared_lock lock(registering_);
      if (call.superseded) return grpc::Status::CANCELLED;
      const auto registration = gateway_.registration();
      if (auto refusal = Gateway::check_sender(registration.get(), wire.rmid())) return status_of(std::move(refusal));
      submit(decoder.decode(wire, *registration->users, gateway_.core().now()), size);
    }
    return grpc::Status::OK;
  }

  // Every stream may have been told at once that there is room, so large requests ask again, one at a time.
  bool await_turn(std::unique_lock<std::mutex>& turn, const std::function<bool()>& cancelled) {
    while (outbox_.await_room(cancelled)) {
      turn.lock();
      if (outbox_.await_room([] { return true; })) return true;
      turn.unlock();
    }
    return false;
  }

  void submit(std::vector<Request> requests, std::size_t bytes) {
    std::size_t inputs = 0;
    for (const Request& request : requests) inputs += request.inputs.size();
    outbox_.count_inputs(inputs, bytes);
    for (Request& request : requests) gateway_.core().submit(std::move(request));
  }

  template <class Response>
  void write(RawStream<Response>& stream, Outbox::Stream open) {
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
  OpenCalls streams_{limits::open_streams};
  OpenCalls calls_{limits::open_calls};
  std::mutex large_request_;
  std::shared_mutex registering_;  // a request is submitted wholly before a registration, or checked after it
};

std::shared_ptr<grpc::ServerCredentials> credentials_of(const std::optional<TlsIdentity>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(tls->client_ca.empty()
                                                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->client_ca;
  options.pem_key_cert_pairs.push_back({tls->key, tls->certificate});
  return grpc::SslServerCredentials(options);
}

void bound_transport(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits::request_bytes));
  // The threads are for health and reflection too. gRPC buffers a whole message before it looks at its size.
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(256).Resize(1024 * limits::mebibyte));
  // Or the streams of a peer that has vanished would keep their places for hours.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
}

}  // namespace grpc_server

struct GrpcServer::Parts {
  Parts(Gateway& gateway, Outbox& outbox) : handlers(gateway, outbox) {
    scheduler.add<si::v1::RegisterResourceManagerResponse>(
        "/si.v1.Scheduler/RegisterResourceManager",
        [this](auto& context, auto& stream) { return handlers.register_shim(context, stream); });
    add_stream<si::v1::NodeRequest, si::v1::NodeResponse>("/si.v1.Scheduler/UpdateNode", Topic::Nodes);
    add_stream<si::v1::ApplicationRequest, si::v1::ApplicationResponse>("/si.v1.Scheduler/UpdateApplication",
                                                                        Topic::Applications);
    add_stream<si::v1::AllocationRequest, si::v1::AllocationResponse>("/si.v1.Scheduler/UpdateAllocation",
                                                                      Topic::Allocations);
    control.add<v1::UpdateConfigurationResponse>("/troupe.v1.Control/UpdateConfiguration",
                                                 [this](auto&, auto& stream) { return handlers.reconfigure(stream); });
  }

  template <class Wire, class Response>
  void add_stream(const char* path, Topic topic) {
    scheduler.add<Response>(
        path, [this, topic](auto& context, auto& stream) { return handlers.serve<Wire>(context, stream, topic); });
  }

  grpc_server::Handlers handlers;
  grpc_server::RawService scheduler;
  grpc_server::RawService control;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const std::string& address, Gateway& gateway, Outbox& outbox,
                       const std::optional<TlsIdentity>& tls)
    : parts_(std::make_unique<Parts>(gateway, outbox)) {
  // Debian builds Abseil with this debugging aid on, and it costs gRPC a look at a global graph for each lock.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc_server::credentials_of(tls), &port_);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // or two schedulers could share a port unnoticed
  grpc_server::bound_transport(builder);
  builder.RegisterService(&parts_->scheduler);
  builder.RegisterService(&parts_->control);
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) throw std::runtime_error("cannot listen for gRPC on " + address);
  for (const char* service : {si::v1::Scheduler::service_full_name(), v1::Control::service_full_name()}) {
    parts_->server->GetHealthCheckService()->SetServingStatus(service, true);
  }
}

// Streams never end by themselves, so they get only a moment before they are cancelled.
GrpcServer::~GrpcServer() {
  parts_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(100));
}

}  // namespace troupe
