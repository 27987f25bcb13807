#include "runtime/grpc/grpc_server.hpp"

#include <shared_mutex>
#include <stdexcept>

#include <absl/synchronization/mutex.h>
#include <fmt/format.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <si/v1/si.grpc.pb.h>
#include <troupe/v1/control.grpc.pb.h>

#include "runtime/base/limits.hpp"
#include "runtime/grpc/act_call.hpp"
#include "runtime/grpc/codec/bounded_parse.hpp"
#include "runtime/grpc/codec/decoder.hpp"
#include "runtime/grpc/open_calls.hpp"
#include "runtime/grpc/stream_writer.hpp"

namespace troupe {
namespace grpc_server {

grpc::Status status_of(std::optional<Refusal> refusal) {
  if (!refusal) return grpc::Status::OK;
  // The text travels in a trailer, percent-encoded, and clients refuse more than 8 KiB of those.
  constexpr std::size_t longest = 2000;
  std::string& reason = refusal->reason;
  if (reason.size() > longest) reason = reason.substr(0, std::min(longest, reason.rfind('\n', longest))) + "\n...";
  const bool bad_input = refusal->kind == Refusal::Kind::BadInput;
  return {bad_input ? grpc::StatusCode::INVALID_ARGUMENT : grpc::StatusCode::FAILED_PRECONDITION, reason};
}

grpc::Status status_of(grpc::Status status) { return status; }

Settings settings_of(const google::protobuf::Map<std::string, std::string>& map) { return {map.begin(), map.end()}; }

// Parses a request, and frees `bytes`.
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

  grpc::Status register_shim(const RawCall<si::v1::RegisterResourceManagerResponse>& call) {
    return answer<si::v1::RegisterResourceManagerRequest>(call, [&](const auto& request) {
      const std::scoped_lock lock(registering_);
      const bool again = gateway_.registration() != nullptr;
      auto refusal = gateway_.register_shim(request.rmid(), request.config(), settings_of(request.extraconfig()),
                                            settings_of(request.buildinfo()));
      // A connection that the shim has given up may still hold requests, which must not reach the new state.
      if (again && !refusal) streams_.supersede_all_but(call.context.peer());
      return refusal;
    });
  }

  grpc::Status reconfigure(const RawCall<v1::UpdateConfigurationResponse>& call) {
    return answer<si::v1::UpdateConfigurationRequest>(call, [&](const auto& request) {
      return gateway_.reconfigure(request.rmid(), request.config(), settings_of(request.extraconfig()));
    });
  }

  grpc::Status act(const RawCall<v1::ActResponse>& call, Act::Kind kind) {
    v1::ActResponse response;
    const auto apply = [&](const auto& request) {
      return answer_act(gateway_.core(), kind, request, call.context, response);
    };
    return answer<v1::ActRequest>(call, apply, response);
  }

  // Reads on gRPC's thread and writes on one of its own, as the two directions are independent.
  template <class Wire, class Response>
  grpc::Status serve(const RawCall<Response>& call, Topic topic) {
    const auto place = streams_.admit(call.context.peer(), [&call] { call.context.TryCancel(); });
    if (!place) return too_many_open(limits::open_streams, "streams");
    const Outbox::Stream open = outbox_.open(topic);
    StreamWriter writer(call, gateway_, outbox_, open);
    const auto cancelled = [&] { return place->superseded || call.context.IsCancelled(); };
    grpc::Status status = read<Wire>(call, *place, writer, cancelled);
    // A client that has only finished sending still gets the answers to what it sent.
    outbox_.close(open, status.ok() && !cancelled() && outbox_.await_inputs_so_far(cancelled));
    return status;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::size_t large_request_bytes = limits::mebibyte / 4;
  static constexpr std::size_t small_request_inputs = 8;
  // A request that was read sooner had been waiting, and others may wait behind it.
  static constexpr auto shortest_lull = std::chrono::microseconds(30);

  // Serves a unary call. It sends `response` once `apply` has succeeded.
  template <class Wire, class Response, class Apply>
  grpc::Status answer(const RawCall<Response>& call, const Apply& apply, const Response& response = {}) {
    const auto place = calls_.admit({}, nullptr);
    if (!place) return too_many_open(limits::open_calls, "calls");
    grpc::ByteBuffer bytes;
    if (!call.stream.Read(&bytes)) return {grpc::StatusCode::INVALID_ARGUMENT, "the call has no request"};
    Wire request;
    grpc::Status status = parse(bytes, request);
    if (status.ok()) status = status_of(apply(request));
    if (status.ok()) call.stream.WriteLast(response, {});
    return status;
  }

  template <class Wire, class Response>
  grpc::Status read(const RawCall<Response>& call, const OpenCalls::Call& place, StreamWriter<Response>& writer,
                    const std::function<bool()>& cancelled) {
    Decoder decoder;
    MessageArena arena;
    for (grpc::ByteBuffer bytes; outbox_.await_room(cancelled); arena.clear()) {
      const Clock::time_point ready = Clock::now();
      if (!call.stream.Read(&bytes)) break;
      const bool after_a_lull = Clock::now() - ready >= shortest_lull;
      const std::size_t size = bytes.Length();
      std::unique_lock turn(large_request_, std::defer_lock);
      if (size > large_request_bytes && !await_turn(turn, cancelled)) return grpc::Status::CANCELLED;
      Wire& wire = arena.fresh<Wire>();
      if (grpc::Status status = parse(bytes, wire); !status.ok()) return status;

      const std::shared_lock lock(registering_);
      if (place.superseded) return grpc::Status::CANCELLED;
      const auto registration = gateway_.registration();
      if (auto refusal = Gateway::check_sender(registration.get(), wire.rmid())) return status_of(std::move(refusal));
      submit(decoder.decode(wire, *registration->users, gateway_.core().now()), size, after_a_lull ? &writer : nullptr);
    }
    return grpc::Status::OK;
  }

  // All streams may be told at once that there is room, so large requests check again, one at a time.
  bool await_turn(std::unique_lock<std::mutex>& turn, const std::function<bool()>& cancelled) {
    while (outbox_.await_room(cancelled)) {
      turn.lock();
      if (outbox_.await_room([] { return true; })) return true;
      turn.unlock();
    }
    return false;
  }

  // Waking a worker and then the writer takes longer than the round of a small request. So one that comes alone is
  // decided and answered on this thread. Requests that come thick and fast go to the workers, to share rounds.
  template <class Writer>
  void submit(std::vector<Request> requests, std::size_t bytes, Writer* writer) {
    std::size_t inputs = 0;
    for (const Request& request : requests) inputs += request.inputs.size();
    const auto submit_on = [&](Core::Thread thread) {
      outbox_.count_inputs(inputs, bytes);
      for (Request& request : requests) gateway_.core().submit(std::move(request), thread);
    };
    if (writer == nullptr || inputs > small_request_inputs ||
        !writer->stand_in([&] { submit_on(Core::Thread::Caller); })) {
      submit_on(Core::Thread::Worker);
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
  // Without keepalive pings, the streams of a peer that has vanished would count against the limit for hours.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
  // By default gRPC cuts off a client that pings more often than every 5 minutes, or with no call open.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 500);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
}

}  // namespace grpc_server

struct GrpcServer::Parts {
  Parts(Gateway& gateway, Outbox& outbox) : handlers(gateway, outbox) {
    scheduler.add<si::v1::RegisterResourceManagerResponse>(
        "/si.v1.Scheduler/RegisterResourceManager", [this](const auto& call) { return handlers.register_shim(call); });
    add_stream<si::v1::NodeRequest, si::v1::NodeResponse>("/si.v1.Scheduler/UpdateNode", Topic::Nodes);
    add_stream<si::v1::ApplicationRequest, si::v1::ApplicationResponse>("/si.v1.Scheduler/UpdateApplication",
                                                                        Topic::Applications);
    add_stream<si::v1::AllocationRequest, si::v1::AllocationResponse>("/si.v1.Scheduler/UpdateAllocation",
                                                                      Topic::Allocations);
    control.add<v1::UpdateConfigurationResponse>("/troupe.v1.Control/UpdateConfiguration",
                                                 [this](const auto& call) { return handlers.reconfigure(call); });
    using enum Act::Kind;
    for (const auto& [path, kind] : {std::pair{"/troupe.v1.Control/Hold", Hold},
                                     {"/troupe.v1.Control/Release", Release},
                                     {"/troupe.v1.Control/Promote", Promote},
                                     {"/troupe.v1.Control/Demote", Demote},
                                     {"/troupe.v1.Control/Cancel", Cancel}}) {
      control.add<v1::ActResponse>(path, [this, kind](const auto& call) { return handlers.act(call, kind); });
    }
  }

  template <class Wire, class Response>
  void add_stream(const char* path, Topic topic) {
    scheduler.add<Response>(path, [this, topic](const auto& call) { return handlers.serve<Wire>(call, topic); });
  }

  grpc_server::Handlers handlers;
  RawService scheduler;
  RawService control;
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
