#pragma once

#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/http/rest_api.hpp"

namespace troupe {

// What a route's handler is given.
struct Call {
  const HttpRequest& request;
  Gateway& gateway;
  const HealthCheck& health;
  Time process_started;
  std::map<std::string, std::string> path;  // the values of the pattern's `{names}`, decoded
  std::map<std::string, std::string> query;
};

// Thrown by a handler, and answered with the JSON error body.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

struct Route {
  std::string_view method;
  std::string_view pattern;
  HttpResponse (*handler)(const Call&);
};

std::span<const Route> routes();
HttpResponse error_response(const HttpError& error);

}  // namespace troupe
