// The floor: a server of the scheduler interface that accepts everything, and gives each ask the next node in turn.
#include <cstdio>
#include <mutex>
#include <string>
#include <vector>

#include <grpcpp/server_builder.h>
#include <si/v1/si.grpc.pb.h>

namespace troupe::bench {
namespace {

template <class Response, class Request, class Answer>
grpc::Status answer_each(grpc::ServerReaderWriter<Response, Request>& stream, const Answer& answer) {
  for (Request request; stream.Read(&request);) {
    Response response;
    answer(request, response);
    if (!stream.Write(response)) break;
  }
  return grpc::Status::OK;
}

class Echo final : public si::v1::Scheduler::Service {
  grpc::Status RegisterResourceManager(grpc::ServerContext* /*context*/,
                                       const si::v1::RegisterResourceManagerRequest* /*request*/,
                                       si::v1::RegisterResourceManagerResponse* /*response*/) override {
    return grpc::Status::OK;
  }

  grpc::Status UpdateNode(grpc::ServerContext* /*context*/,
                          grpc::ServerReaderWriter<si::v1::NodeResponse, si::v1::NodeRequest>* stream) override {
    return answer_each(*stream, [this](const auto& request, auto& response) {
      const std::scoped_lock lock(mutex_);
      for (const auto& node : request.nodes()) response.add_accepted()->set_nodeid(nodes_.emplace_back(node.nodeid()));
    });
  }

  grpc::Status UpdateApplication(
      grpc::ServerContext* /*context*/,
      grpc::ServerReaderWriter<si::v1::ApplicationResponse, si::v1::ApplicationRequest>* stream) override {
    return answer_each(*stream, [](const auto& request, auto& response) {
      for (const auto& each : request.new_()) response.add_accepted()->set_applicationid(each.applicationid());
    });
  }

  grpc::Status UpdateAllocation(
      grpc::ServerContext* /*context*/,
      grpc::ServerReaderWriter<si::v1::AllocationResponse, si::v1::AllocationRequest>* stream) override {
    return answer_each(*stream, [this](auto& request, auto& response) {
      const std::scoped_lock lock(mutex_);
      if (nodes_.empty()) return;
      response.mutable_new_()->Swap(request.mutable_allocations());
      for (auto& each : *response.mutable_new_()) each.set_nodeid(nodes_[placed_++ % nodes_.size()]);
    });
  }

  std::mutex mutex_;
  std::vector<std::string> nodes_;
  std::size_t placed_ = 0;
};

}  // namespace
}  // namespace troupe::bench

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 1) {
    std::fputs("usage: troupe-echo HOST:PORT\n", stderr);
    return 2;
  }
  troupe::bench::Echo echo;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort(arguments[0], grpc::InsecureServerCredentials())
                          .RegisterService(&echo)
                          .BuildAndStart();
  if (!server) return 1;
  server->Wait();
}
