#pragma once

#include <functional>
#include <utility>

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/method_handler.h>

namespace troupe {

// A call whose requests come as bytes, because the generated services would parse them before anything could count
// their items. A unary call is the same on the wire as a stream of one message each way.
template <class Response>
struct RawCall {
  grpc::ServerContext& context;
  grpc::ServerReaderWriter<Response, grpc::ByteBuffer>& stream;
  grpc_completion_queue* completions;  // where its operations end
};

class RawService : public grpc::Service {
 public:
  template <class Response>
  using Handler = std::function<grpc::Status(const RawCall<Response>&)>;

  template <class Response>
  void add(const char* path, Handler<Response> handler) {
    AddMethod(new grpc::internal::RpcServiceMethod(path, grpc::internal::RpcMethod::BIDI_STREAMING,
                                                   new Method<Response>(std::move(handler))));
  }

 private:
  template <class Response>
  class Method : public grpc::internal::MethodHandler {
   public:
    explicit Method(Handler<Response> handler) : handler_(std::move(handler)) {}

    void RunHandler(const HandlerParameter& parameter) override {
      const auto run = [&](RawService* /*service*/, grpc::ServerContext* context, auto* stream) {
        return handler_({*context, *stream, parameter.call->cq()->cq()});
      };
      grpc::internal::BidiStreamingHandler<RawService, grpc::ByteBuffer, Response>(run, nullptr).RunHandler(parameter);
    }

   private:
    Handler<Response> handler_;
  };
};

}  // namespace troupe
