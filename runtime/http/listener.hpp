#pragma once

#include <cstddef>
#include <optional>

#include <httplib.h>

#include "runtime/tls/server_context.hpp"

namespace troupe {

// httplib's server with the bounds that it lacks, and a thread for each connection, so that streams keep nobody
// waiting. It neither compresses nor serves ranges.
class Listener : public httplib::Server {
 public:
  static constexpr std::size_t max_connections = 512;
  static constexpr std::size_t max_head_bytes = 64U << 10U;

  // Throws if it cannot use the files. `flags` is as for load_identity().
  Listener(const TlsFiles& tls, const std::string& flags);

  // Returns the port, or a negative number.
  int bind(const std::string& host, int port);

 private:
  bool process_and_close_socket(socket_t socket) override;
  bool serve_request(httplib::Stream& socket, SSL* session, bool last);

  std::optional<ServerContext> tls_;
};

// Where a request's `Accept-Encoding` is moved to, as httplib would compress by rules of its own.
inline constexpr const char* moved_accept_encoding = "Troupe-Accept-Encoding";

}  // namespace troupe
