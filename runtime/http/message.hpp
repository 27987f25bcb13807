#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "runtime/http/team_member.hpp"

namespace troupe {

// The header with which one replica passes a request on to another.
inline constexpr const char* forwarded_header = "X-Troupe-Forwarded";

struct HttpRequest {
  std::string method;
  std::string target;  // the path and the query, as sent
  std::string accept;
  std::string body;
  std::string client;  // the peer's IP address
  std::string accept_encoding;
  std::string origin;
  std::string host;
  std::string authorization;
  // Anyone can send these two. Each is true only if the peer's certificate, below, says so.
  std::string forwarded;
  std::string proxy_headers;      // a line for each `X-Remote-NAME: VALUE`, as `name:VALUE`
  bool peer_has_our_key = false;  // with `forwarded`
  std::string peer_certificates;  // with `proxy_headers`: the chain as PEM, not verified
  TeamMemberPtr member;           // as the site has admitted it
};

struct HttpResponse {
  // Appends what is to be sent next, if anything, and returns whether more may follow. It must not wait, as all streams
  // share a thread. It is destroyed when its client goes.
  using Stream = std::function<bool(std::string& next)>;

  int status = 200;
  std::string body;
  std::string content_type = "application/json; charset=UTF-8";
  std::map<std::string, std::string> headers;
  Stream stream;  // in place of a body: sent in chunks, and never compressed
};

// Thrown by a handler, and answered with the JSON error body.
class HttpError : public std::runtime_error {
 public:
  static constexpr int bad_request = 400;
  static constexpr int unauthorized = 401;
  static constexpr int forbidden = 403;
  static constexpr int not_found = 404;
  static constexpr int unavailable = 503;

  HttpError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

HttpResponse error_response(const HttpError& error);
HttpResponse plain_response(int status, std::string text, std::map<std::string, std::string> headers = {});

// Each kind has threads of its own, so that none waits behind another. Only the first three are public: they need no
// token, and so must not show users, labels or applications.
enum class RouteKind : std::uint8_t {
  Probe,  // answered on the thread that moves all bytes, so it must be small and never wait
  File,
  Metrics,
  Query,
  Listing,  // of everything, unless the caller asks for a page
  History,  // may wait for a database
  // The body is read only for these three.
  Upload,
  Validation,  // of a configuration, which can be costly however short it is
  WhatIf,      // takes seconds, and as much memory as the scheduler's state
};

inline bool takes_body(RouteKind kind) { return kind >= RouteKind::Upload; }

}  // namespace troupe
