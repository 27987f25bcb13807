#include "runtime/http/http_server.hpp"

#include <atomic>
#include <stdexcept>
#include <thread>

#include <fmt/format.h>
#include <httplib.h>

namespace troupe {
namespace {

constexpr std::size_t max_body_bytes = 16U << 20U;

// httplib's default is SO_REUSEPORT, with which two schedulers could share a port unnoticed.
void reuse_address_only(socket_t socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

std::unique_ptr<httplib::Server> make_server(const TlsFiles& tls) {
  if (!load_identity(tls, "--http")) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(tls.certificate.c_str(), tls.key.c_str());
  if (!server->is_valid()) {
    throw std::runtime_error(fmt::format("--http-cert {}: OpenSSL refuses it; is its key too weak?", tls.certificate));
  }
  return server;
}

}  // namespace

struct HttpServer::Parts {
  std::unique_ptr<httplib::Server> server;
  std::thread listener;
  std::atomic<bool> ended = false;
};

HttpServer::HttpServer(const std::string& host, int port, const RestApi& api, const TlsFiles& tls)
    : parts_(std::make_unique<Parts>()), port_(port) {
  const auto handle = [&api](const httplib::Request& request, httplib::Response& written) {
    HttpResponse response =
        api.handle({request.method, request.target, request.get_header_value("Accept"), request.body});
    written.status = response.status;
    written.body = std::move(response.body);
    written.set_header("Content-Type", response.content_type);
    written.set_header("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) written.set_header(name, value);
  };
  parts_->server = make_server(tls);
  httplib::Server& server = *parts_->server;
  // Only a POST has a body to wait for; httplib's own routing would match every path against regular expressions.
  server.set_pre_routing_handler([handle](const httplib::Request& request, httplib::Response& response) {
    if (request.method == "POST") return httplib::Server::HandlerResponse::Unhandled;
    handle(request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post(
      ".*", [handle](const httplib::Request& request, httplib::Response& response, const httplib::ContentReader& read) {
        httplib::Request whole = request;
        const auto append = [&](const char* data, std::size_t size) {
          return whole.body.append(data, size).size() <= max_body_bytes;
        };
        if (!request.is_multipart_form_data() && read(append)) {
          handle(whole, response);
        } else {
          response.status = request.is_multipart_form_data() ? 415 : 413;
          response.set_content(fmt::format("Send the text itself as the body, at most {} bytes.\n", max_body_bytes),
                               "text/plain");
        }
      });
  server.set_socket_options(reuse_address_only).set_tcp_nodelay(true).set_keep_alive_timeout(1);
  if (port == 0) port_ = server.bind_to_any_port(host);
  if (port == 0 ? port_ < 0 : !server.bind_to_port(host, port)) {
    throw std::runtime_error(fmt::format("cannot listen for HTTP on {}:{}; is the port in use?", host, port));
  }
  parts_->listener = std::thread([parts = parts_.get()] {
    parts->server->listen_after_bind();
    parts->ended = true;
  });
}

HttpServer::~HttpServer() {
  // Until the listener runs, stop() does nothing.
  while (!parts_->server->is_running() && !parts_->ended) std::this_thread::yield();
  parts_->server->stop();
  parts_->listener.join();
}

}  // namespace troupe
