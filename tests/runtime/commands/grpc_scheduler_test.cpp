// The few tests that go through real sockets and worker threads. They wait for answers, never for a time.
#include "runtime/commands/grpc_scheduler.hpp"

#include <deque>

#include <doctest/doctest.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <httplib.h>
#include <si/v1/si.grpc.pb.h>
#include <troupe/v1/control.grpc.pb.h>

#include "runtime/base/limits.hpp"
#include "runtime/grpc/control_client.hpp"
#include "tests/support/case_script.hpp"

namespace troupe {
namespace {

struct Served {
  Served() { client.register_with(""); }

  void send(const std::string& step) { client.send(request_of(parse_case(step).at(0)).value()); }

  void await(const std::string& event) {
    while (std::erase(events, event) == 0) {
      const auto response = client.receive(std::chrono::seconds(60));
      REQUIRE_MESSAGE(response, "still waiting for ", event);
      for (std::string& each : events_of(*response)) events.push_back(std::move(each));
    }
  }

  std::shared_ptr<grpc::Channel> channel(grpc::ChannelArguments arguments = {}) const {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // a connection of its own
    return CreateCustomChannel(scheduler.grpc_address().text(), grpc::InsecureChannelCredentials(), arguments);
  }

  // Sends one request on a stream of its own, and finishes sending.
  grpc::Status add_node_as(const std::string& rm_id, si::v1::NodeResponse& response) const {
    auto request = std::get<si::v1::NodeRequest>(request_of(parse_case("node n1 memory:4").at(0)).value());
    request.set_rmid(rm_id);
    grpc::ClientContext context;
    const auto stub = si::v1::Scheduler::NewStub(channel());
    const auto stream = stub->UpdateNode(&context);
    stream->Write(request);
    stream->WritesDone();
    for (si::v1::NodeResponse part; stream->Read(&part);) response.MergeFrom(part);
    return stream->Finish();
  }

  GrpcScheduler scheduler{{.grpc = {"127.0.0.1", 0}, .core = {.http = {"127.0.0.1", 0}}}};
  ShimClient client{scheduler.grpc_address().text(), "rm-1"};
  httplib::Client http{"127.0.0.1", scheduler.http_address().port};
  std::vector<std::string> events;
};

// A node stream on a connection of its own.
struct NodeStream {
  explicit NodeStream(const Served& served)
      : stub(si::v1::Scheduler::NewStub(served.channel())), stream(stub->UpdateNode(&context)) {}
  NodeStream(const NodeStream&) = delete;
  NodeStream& operator=(const NodeStream&) = delete;
  ~NodeStream() { context.TryCancel(); }

  // Whether the verdict came.
  bool add(const std::string& node) const {
    auto request = std::get<si::v1::NodeRequest>(request_of(parse_case("node " + node + " memory:4").at(0)).value());
    request.set_rmid("rm-1");
    stream->Write(request);
    si::v1::NodeResponse response;
    return stream->Read(&response) && response.accepted_size() == 1;
  }

  grpc::ClientContext context;
  std::unique_ptr<si::v1::Scheduler::Stub> stub;
  std::unique_ptr<grpc::ClientReaderWriter<si::v1::NodeRequest, si::v1::NodeResponse>> stream;
};

}  // namespace

TEST_CASE_FIXTURE(Served, "a pod is scheduled over gRPC and shown over HTTP") {
  client.open_streams();
  send("node rack/n1 memory:4");
  await("node-accepted rack/n1");
  send("app job tag.namespace=team");
  await("app-accepted job");
  send("ask job k memory:3");
  await("allocated job k rack/n1");
  await("state job Running");

  http.set_url_encode(false);
  const httplib::Result node = http.Get("/ws/v1/partition/default/node/rack%2Fn1");
  REQUIRE(node);
  CHECK(node->get_header_value("Content-Type") == "application/json; charset=UTF-8");
  CHECK(node->body.find(R"("available":{"memory":1})") != std::string::npos);
  CHECK(http.Get("/ws/v1/validate-conf")->status == 405);
  CHECK(http.Post("/ws/v1/validate-conf", "", "text/plain")->body == R"({"allowed":true})");
  CHECK(http.Post("/ws/v1/validate-conf", "a: b", "application/x-www-form-urlencoded")
            ->body.starts_with(R"({"allowed":false)"));
}

TEST_CASE_FIXTURE(Served,
                  "a shim that sends one request at a time and reads nothing is still read, and loses nothing") {
  grpc::ChannelArguments small_window;
  small_window.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  small_window.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 1024);
  grpc::ClientContext context;
  const auto stub = si::v1::Scheduler::NewStub(channel(small_window));
  const auto stream = stub->UpdateNode(&context);
  std::vector<std::string> sent;
  for (std::size_t count = 1; count <= 100; ++count) {
    const std::string& name = sent.emplace_back(std::string(200, 'n') + std::to_string(count));
    auto request = std::get<si::v1::NodeRequest>(request_of(parse_case("node " + name + " memory:4").at(0)).value());
    request.set_rmid("rm-1");
    REQUIRE(stream->Write(request));
    while (scheduler.gateway().core().query({.partition = "default", .totals = true}).node_count < count) {
    }
  }
  stream->WritesDone();
  std::vector<std::string> accepted;
  for (si::v1::NodeResponse response; stream->Read(&response);) {
    for (const auto& node : response.accepted()) accepted.push_back(node.nodeid());
  }
  CHECK(stream->Finish().ok());
  CHECK(accepted == sent);
}

TEST_CASE_FIXTURE(Served, "acts: the Control service holds, promotes, releases and cancels a live application") {
  using enum Act::Kind;
  const auto act = [&](Act::Kind kind, const std::string& application, const std::string& partition = "") {
    call_act({.partition = partition}, scheduler.grpc_address(), application, {kind, "ann"});
  };
  client.open_streams();
  for (const std::string name : {"first", "second", "third"}) {
    send("app " + name + " tag.namespace=team");
    await("app-accepted " + name);
    send("ask " + name + " k memory:4");
    await("state " + name + " Accepted");
  }
  CHECK_THROWS_WITH(act(Hold, "fourth"), doctest::Contains("there is no live application"));
  CHECK_THROWS_WITH(act(Hold, "first", "other"), doctest::Contains("there is no partition"));
  act(Hold, "first");
  act(Promote, "third");
  CHECK(http.Get("/troupe/v1/partition/default/application/first/why")->body.find("It is held by ann.") !=
        std::string::npos);
  send("node n1 memory:4");
  await("allocated third k n1");
  act(Cancel, "third");
  await("released third k TIMEOUT");
  CHECK_THROWS_WITH(act(Release, "third"), doctest::Contains("is ending already"));
  act(Release, "first");
  send("node n2 memory:4");
  await("allocated first k n2");
}

TEST_CASE_FIXTURE(Served, "acts: a release names the queue that still holds the application") {
  client.register_with(R"(partitions: [{queues: [{name: open, submitacl: '*'},
      {name: org, submitacl: '*', properties: {queue.held: true}, queues: [{name: team}]}]}])");
  client.open_streams();
  const auto held_and_released = [&](const std::string& name, const std::string& queue) {
    send("app " + name + " queue=" + queue);
    await("app-accepted " + name);
    call_act({}, scheduler.grpc_address(), name, {Act::Kind::Hold, "ann"});
    return call_act({}, scheduler.grpc_address(), name, {Act::Kind::Release, "ann"});
  };
  CHECK(held_and_released("free", "root.open") == "");
  CHECK(held_and_released("frozen", "root.org.team") == "root.org");
}

TEST_CASE_FIXTURE(Served, "a stream from an unregistered shim ends with an error, and changes nothing") {
  si::v1::NodeResponse response;
  CHECK(add_node_as("rm-2", response).error_code() == grpc::StatusCode::FAILED_PRECONDITION);
  CHECK(response.accepted().empty());
  CHECK(add_node_as("rm-1", response).ok());
  CHECK(response.accepted_size() == 1);
}

TEST_CASE_FIXTURE(Served, "a refusal with a great many errors still reaches the shim") {
  si::v1::UpdateConfigurationRequest request;
  request.set_rmid("rm-1");
  std::string config = "partitions:\n- queues:\n";
  for (int queue = 0; queue < 2000; ++queue) config += "  - {name: 'a b'}\n";
  request.set_config(config);
  grpc::ClientContext context;
  v1::UpdateConfigurationResponse response;
  const grpc::Status status = v1::Control::NewStub(channel())->UpdateConfiguration(&context, request, &response);
  CHECK(status.error_code() == grpc::StatusCode::INVALID_ARGUMENT);
  CHECK(status.error_message().starts_with("line 3"));
}

TEST_CASE_FIXTURE(Served, "a stream past the limit is refused, until another has ended") {
  std::deque<NodeStream> streams;
  while (streams.size() < limits::open_streams) {
    const std::string node = "held" + std::to_string(streams.size());
    REQUIRE(streams.emplace_back(*this).add(node));
  }
  si::v1::NodeResponse response;
  CHECK(add_node_as("rm-1", response).error_message() == "the limit of 32 open streams is reached");
  streams.front().stream->WritesDone();
  REQUIRE(streams.front().stream->Finish().ok());
  CHECK(add_node_as("rm-1", response).ok());
  CHECK(response.accepted_size() == 1);
}

TEST_CASE_FIXTURE(Served, "a request of too many items ends its stream, and another can be opened") {
  si::v1::NodeRequest request;
  request.set_rmid("rm-1");
  for (std::size_t item = 0; item <= limits::request_items; ++item) request.add_nodes();
  const NodeStream flooded(*this);
  flooded.stream->Write(request);
  CHECK(flooded.stream->Finish().error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED);
  CHECK(NodeStream(*this).add("n1"));
}

TEST_CASE_FIXTURE(Served, "registering again ends the streams of other connections, and keeps its own") {
  const NodeStream abandoned(*this);
  REQUIRE(abandoned.add("n1"));
  client.open_streams();
  client.register_with("");
  CHECK(abandoned.stream->Finish().error_code() == grpc::StatusCode::CANCELLED);
  send("node n1 memory:4");
  await("node-accepted n1");
}

TEST_CASE_FIXTURE(Served, "settings past a limit are refused, and the registration stays") {
  Gateway& gateway = scheduler.gateway();
  const auto before = gateway.registration();
  const Settings large{{"k", std::string(limits::settings_bytes, 'x')}};
  Settings many;
  while (many.size() <= limits::settings) many[std::to_string(many.size())];
  CHECK(gateway.register_shim(std::string(limits::identifier_bytes + 1, 'x'), "", {}, {})
            .value()
            .reason.ends_with("4096"));
  CHECK(gateway.register_shim("rm-1", "", large, {}).value().reason.ends_with("8388608"));
  CHECK(gateway.register_shim("rm-1", "", {}, many).value().reason.ends_with("16384"));
  CHECK(gateway.reconfigure("rm-1", "", many).value().reason.ends_with("16384"));
  CHECK(gateway.registration() == before);
}

TEST_CASE_FIXTURE(Served, "health and reflection are served") {
  // The package has no stubs for these two. In both, field 1 of the request is a name, as in AcceptedNode.
  si::v1::AcceptedNode request;
  request.set_nodeid("si.v1.Scheduler");
  const auto call = [&](const char* method) {
    grpc::ClientContext context;
    si::v1::RegisterResourceManagerResponse any;
    return grpc::internal::BlockingUnaryCall(channel().get(), {method, grpc::internal::RpcMethod::NORMAL_RPC}, &context,
                                             request, &any);
  };
  CHECK(call("/grpc.health.v1.Health/Check").ok());
  CHECK(call("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo").ok());
  CHECK(call("/si.v1.Scheduler/Nothing").error_code() == grpc::StatusCode::UNIMPLEMENTED);
}

TEST_CASE_FIXTURE(Served, "a port that is in use is refused, not shared") {
  const Address any{"127.0.0.1", 0};
  CHECK_THROWS_AS(GrpcScheduler({.grpc = scheduler.grpc_address(), .core = {.http = any}}), std::runtime_error);
  CHECK_THROWS_AS(GrpcScheduler({.grpc = any, .core = {.http = scheduler.http_address()}}), std::runtime_error);
}

TEST_CASE("addresses") {
  CHECK(Address::parse("[::1]:80").host == "::1");
  CHECK(Address::parse("[::1]:80").text() == "[::1]:80");
  CHECK(Address::parse("[10.0.0.1]:80").text() == "10.0.0.1:80");
  CHECK(Address::parse(":80").host.empty());
  for (const char* bad : {"9080", ":", "[]:80", "localhost", "localhost:65536", "::1:80"}) {
    CHECK_THROWS_AS(Address::parse(bad), std::invalid_argument);
  }
}

}  // namespace troupe
