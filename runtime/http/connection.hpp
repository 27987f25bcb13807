#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>

#include "runtime/http/channel.hpp"
#include "runtime/http/http_server.hpp"
#include "runtime/http/relay.hpp"
#include "runtime/http/request_parser.hpp"
#include "runtime/http/server_state.hpp"

namespace troupe {

// Serves one client's requests in turn, on the server's own thread.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(ServerState& server, const Site& site, Channel::Socket socket, SSL_CTX* tls, std::string client);

  static asio::awaitable<void> run(std::shared_ptr<HttpConnection> self);

 private:
  using Clock = std::chrono::steady_clock;
  using Step = asio::awaitable<void>;

  // One request and its answer.
  struct Exchange {
    explicit Exchange(HttpConnection& connection);

    RequestParser parser;
    HttpRequest& request = parser.request();
    HttpResponse response;
    std::optional<ByteBudget::Share> body_share;
    std::optional<ByteBudget::Share> answer_share;
    std::optional<Slots::Ticket> stream_ticket;
    Clock::time_point admitted;  // when the caller's rights were last checked
    std::optional<Slots::Ticket> relay_ticket;
    std::unique_ptr<Relay> relay;  // if another replica answers
  };

  struct Admission {
    HttpConnection* connection;
    bool decided = false;
    SiteVerdict verdict;
  };

  Step serve();
  Step handshake();
  Step prepare_answer(Exchange& exchange);
  Step read_head(RequestParser& parser);
  Step read_body(Exchange& exchange);
  Step read_more();
  std::shared_ptr<Admission> seek_admission(const HttpRequest& request);
  asio::awaitable<SiteVerdict> verdict_on(const HttpRequest& request);
  asio::awaitable<std::string> last_line_if_refused(Exchange& exchange);
  void admit_stream(Exchange& exchange);
  Workers& workers_for(RouteKind kind, const HttpRequest& request);
  Step work(Workers& workers, Exchange& exchange, const std::function<void()>& job);
  Step take(ByteBudget::Share& share, std::size_t bytes);

  asio::awaitable<bool> relay_head(Exchange& exchange, const Upstream& upstream);
  asio::awaitable<bool> await_relay(const Exchange& exchange);
  Step send_relayed_body(Exchange& exchange);
  Step send_relayed_stream(Exchange& exchange);

  Step send_answer(Exchange& exchange, bool keep_alive);
  Step send_stream(Exchange& exchange);
  Step send_chunk(const Exchange& exchange, std::string_view bytes);
  Step send(std::string_view bytes);
  Step linger();

  // Ends early on wake(), and throws if the connection is interrupted or closed.
  Step sleep(Clock::duration length);
  void wake() { sleep_.cancel(); }
  // When the time is up, the request is interrupted with the error; without one, the connection is closed.
  void set_deadline(Clock::duration length, std::optional<HttpError> error = {});
  void clear_deadline() { deadline_.expires_at(Clock::time_point::max()); }
  void interrupt(const HttpError& error);
  void throw_if_ended() const;
  void close();

  ServerState& server_;
  const HttpLimits& limits_;
  const Site& site_;
  std::string client_;
  Channel channel_;
  asio::steady_timer deadline_;
  asio::steady_timer sleep_;
  boost::beast::flat_buffer input_{HttpLimits::head_bytes};
  std::optional<HttpError> interruption_;
  ConnectionTable::Entry entry_;
};

}  // namespace troupe
