#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/http/rest_api.hpp"
#include "runtime/tls/identity.hpp"

namespace troupe {

// Serves HTTP for as long as it lives.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;  // runs on any thread

  // Throws if it cannot listen there, or use the files, which it reads again when they change. Port 0 takes a free one.
  // `tls_flags` is as for load_identity().
  HttpServer(const std::string& host, int port, Handler handler, const TlsFiles& tls, const std::string& tls_flags);
  HttpServer(const std::string& host, int port, const RestApi& api, const TlsFiles& tls = {});
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const { return port_; }

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  int port_;
};

}  // namespace troupe
