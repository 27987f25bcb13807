#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runtime/http/channel.hpp"
#include "runtime/http/http_server.hpp"

namespace troupe {

// Sends one request to another replica, and reads the answer a piece at a time, so that its size costs no memory. The
// request goes without the caller's credentials. For the server's own thread.
class Relay {
 public:
  enum class State : std::uint8_t { Connecting, Reading, Ready, Failed };

  // Takes the request's body, and reads up to the end of the answer's head. `on_change` is called when it is ready or
  // has failed.
  Relay(asio::io_context& loop, const Upstream& upstream, HttpRequest& request, std::function<void()> on_change);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  State state() const;
  const Address& address() const;
  // Why it is not ready.
  std::string failure() const;

  // The rest are for when it is ready. The head has a Content-Length, unless the answer is a stream.
  HttpResponse head() const;
  bool is_stream() const;
  std::string take_piece();
  bool is_done() const;
  void read_on();

 private:
  class Call;
  std::shared_ptr<Call> call_;  // shared with its coroutine
};

}  // namespace troupe
