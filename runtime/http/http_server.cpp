#include "runtime/http/http_server.hpp"

#include <atomic>
#include <semaphore>
#include <stdexcept>
#include <thread>

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include "runtime/http/listener.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_body_bytes = 16U << 20U;
constexpr std::size_t max_streams = Listener::max_connections - 112;
constexpr int max_handlers = 8;  // each may hold a copy of the cluster

}  // namespace

struct HttpServer::Parts {
  Parts(Handler handler, const TlsFiles& tls, const std::string& flags) : api(std::move(handler)), server(tls, flags) {}

  HttpResponse ask_api(const httplib::Request& request, std::string body) {
    handlers.acquire();
    const absl::Cleanup release = [this] { handlers.release(); };
    return api({request.method, request.target, request.get_header_value("Accept"), std::move(body),
                request.remote_addr, request.get_header_value(moved_accept_encoding),
                request.get_header_value("Origin")});
  }

  void send(HttpResponse response, httplib::Response& written) {
    if (response.stream && ++streams > max_streams) {
      --streams;
      response = error_response({HttpError::unavailable, fmt::format("{} streams are open already", max_streams)});
    }
    written.status = response.status;
    for (const auto& [name, value] : response.headers) written.set_header(name, value);
    if (!response.stream) {
      written.body = std::move(response.body);
      written.set_header("Content-Type", response.content_type);
      return;
    }
    const auto provide = [stream = std::move(response.stream)](std::size_t /*offset*/, httplib::DataSink& sink) {
      std::string next;
      const bool more = stream(next);
      // To httplib an empty write is the end.
      if (!(next.empty() ? sink.is_writable() : sink.write(next.data(), next.size()))) return false;
      if (!more) sink.done();
      return true;
    };
    written.set_chunked_content_provider(response.content_type, provide, [this](bool /*success*/) { --streams; });
  }

  void post(const httplib::Request& request, httplib::Response& written, const httplib::ContentReader& read) {
    std::string body;
    const auto append = [&](const char* data, std::size_t size) {
      return body.append(data, size).size() <= max_body_bytes;
    };
    const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    if (!request.is_multipart_form_data() && (!has_body || read(append))) {
      send(ask_api(request, std::move(body)), written);
    } else {
      written.status = request.is_multipart_form_data() ? 415 : 413;
      written.set_content(fmt::format("Send the text itself as the body, at most {} bytes.\n", max_body_bytes),
                          "text/plain");
    }
  }

  Handler api;
  std::counting_semaphore<max_handlers> handlers{max_handlers};
  std::atomic<std::size_t> streams = 0;
  Listener server;
  std::thread listener;
  std::atomic<bool> ended = false;
};

HttpServer::HttpServer(const std::string& host, int port, const RestApi& api, const TlsFiles& tls)
    : HttpServer(host, port, [&api](const HttpRequest& request) { return api.handle(request); }, tls, "--http") {}

HttpServer::HttpServer(const std::string& host, int port, Handler handler, const TlsFiles& tls,
                       const std::string& tls_flags)
    : parts_(std::make_unique<Parts>(std::move(handler), tls, tls_flags)), port_(parts_->server.bind(host, port)) {
  if (port_ < 0) {
    throw std::runtime_error(fmt::format("cannot listen for HTTP on {}:{}; is the port in use?", host, port));
  }
  Parts* parts = parts_.get();
  // Only a POST has a body to wait for; httplib's own routing would match every path against regular expressions.
  parts->server.set_pre_routing_handler([parts](const httplib::Request& request, httplib::Response& written) {
    if (request.method == "POST") return httplib::Server::HandlerResponse::Unhandled;
    parts->send(parts->ask_api(request, {}), written);
    return httplib::Server::HandlerResponse::Handled;
  });
  parts->server.Post(".*", [parts](const httplib::Request& request, httplib::Response& written,
                                   const httplib::ContentReader& read) { parts->post(request, written, read); });
  parts->listener = std::thread([parts] {
    parts->server.listen_after_bind();
    parts->ended = true;
  });
}

HttpServer::~HttpServer() {
  // Until the listener runs, stop() does nothing.
  while (!parts_->server.is_running() && !parts_->ended) std::this_thread::yield();
  parts_->server.stop();
  parts_->listener.join();
}

}  // namespace troupe
