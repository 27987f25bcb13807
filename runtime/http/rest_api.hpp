#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/core/gateway.hpp"
#include "runtime/health/health_check.hpp"

namespace troupe {

struct HttpRequest {
  std::string method;
  std::string target;  // the path and the query, as sent
  std::string accept;
  std::string body;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "application/json; charset=UTF-8";
  std::map<std::string, std::string> headers;
};

// YuniKorn's REST routes. It only reads, and any thread may call it.
class RestApi {
 public:
  RestApi(Gateway& gateway, const HealthCheck& health)
      : gateway_(gateway), health_(health), started_(gateway.core().now()) {}

  HttpResponse handle(const HttpRequest& request) const;

 private:
  Gateway& gateway_;
  const HealthCheck& health_;
  Time started_;
};

}  // namespace troupe
