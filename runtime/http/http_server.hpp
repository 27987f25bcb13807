#pragma once

#include <memory>
#include <string>

#include "runtime/http/rest_api.hpp"
#include "runtime/tls/identity.hpp"

namespace troupe {

// Serves the REST API for as long as it lives.
class HttpServer {
 public:
  // Throws if it cannot listen there, or use the files. Port 0 takes a free one.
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
