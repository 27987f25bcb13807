#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/address.hpp"
#include "runtime/base/tls/identity.hpp"
#include "runtime/http/message.hpp"
#include "runtime/http/server_limits.hpp"

namespace troupe {

class ServerContext;

struct SiteVerdict {
  std::optional<HttpResponse> refusal;  // none: the request may go on
  TeamMemberPtr member;
};

// Another replica, which is to answer a request.
struct Upstream {
  Address address;
  std::shared_ptr<ServerContext> tls;  // with it, both ends must prove that they hold its key
  std::string forwarded;               // the value of `forwarded_header`
};

// What is served on one address. All but `answer` see a request without its body, and must not block.
struct Site {
  // Any thread may call it, even after the server has gone.
  using OnAdmission = std::function<void(SiteVerdict)>;

  std::function<RouteKind(const HttpRequest&)> kind_of;
  std::function<HttpResponse(const HttpRequest&)> answer;  // runs on any thread
  // The rest are optional. This decides whether a request may go on, and again from time to time while a stream is
  // open.
  std::function<void(const HttpRequest&, OnAdmission)> admit;
  // Changes a request before the others see it. It may throw HttpError.
  std::function<void(HttpRequest&)> unwrap;
  // Who is to answer an admitted request, if not this site. If that one fails, the site answers after all.
  std::function<std::optional<Upstream>(const HttpRequest&)> upstream;
};

struct Endpoint {
  Address address;  // port 0 takes a free one
  Site site;
  TlsFiles tls;             // read again when they change
  std::string tls_flags;    // as for load_identity()
  bool asks_peers = false;  // for their certificates, as ServerContext describes
};

// Serves HTTP for as long as it lives. One thread moves all bytes and answers the probes; others work out the answers.
class HttpServer {
 public:
  // Throws if it cannot listen, or use the TLS files. An endpoint on all addresses may share its port with one on a
  // single address, which then gets the connections to that address.
  explicit HttpServer(std::vector<Endpoint> endpoints, const HttpLimits& limits = {});
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // An endpoint's address, with the port that was really bound.
  Address address(std::size_t endpoint = 0) const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace troupe
