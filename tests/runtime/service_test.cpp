// The few tests that go through real sockets and worker threads. They wait for answers, never for a time.
#include "runtime/service.hpp"

#include <doctest/doctest.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <httplib.h>
#include <si/v1/si.grpc.pb.h>
#include <troupe/v1/control.grpc.pb.h>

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

  std::shared_ptr<grpc::Channel> channel() const {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    return CreateCustomChannel(service.grpc_address().text(), grpc::InsecureChannelCredentials(), arguments);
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

  Service service{{.grpc = {"127.0.0.1", 0}, .http = {"127.0.0.1", 0}}};
  ShimClient client{service.grpc_address().text(), "rm-1"};
  httplib::Client http{"127.0.0.1", service.http_address().port};
  std::vector<std::string> events;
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
  CHECK_THROWS_AS(Service({.grpc = service.grpc_address(), .http = any}), std::runtime_error);
  CHECK_THROWS_AS(Service({.grpc = any, .http = service.http_address()}), std::runtime_error);
}

TEST_CASE("addresses") {
  CHECK(Address::parse("[::1]:80").host == "::1");
  CHECK(Address::parse("[::1]:80").text() == "[::1]:80");
  for (const char* bad : {"9080", ":9080", "localhost", "localhost:65536", "::1:80"}) {
    CHECK_THROWS_AS(Address::parse(bad), std::invalid_argument);
  }
}

}  // namespace troupe
