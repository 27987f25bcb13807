// The part of HttpConnection that passes on another replica's answer.
#include "messages/names.hpp"
#include "runtime/base/log.hpp"
#include "runtime/http/connection.hpp"
#include "runtime/http/connection_errors.hpp"

namespace troupe {

// Returns whether the other replica has begun to answer.
asio::awaitable<bool> HttpConnection::relay_head(Exchange& exchange, const Upstream& upstream) {
  entry_.set_awaits_client(false);
  const Slots::Ticket& ticket = exchange.relay_ticket.emplace(server_.relays, 0, [this] { wake(); });
  set_deadline(limits_.queue_timeout, too_busy("too many requests are waiting for the leader"));
  while (!ticket.granted()) co_await sleep(limits_.queue_timeout);
  clear_deadline();
  if (exchange.body_share) exchange.body_share->pin();
  exchange.relay = std::make_unique<Relay>(*server_.loop, upstream, exchange.request, [this] { wake(); });
  const Relay& relay = *exchange.relay;
  for (const Clock::time_point start = Clock::now(); relay.state() != Relay::State::Ready;) {
    const auto allowed = relay.state() == Relay::State::Connecting ? limits_.connect_timeout : limits_.answer_timeout;
    const bool may_come = co_await await_relay(exchange);
    if (may_come && Clock::now() - start < allowed) continue;
    if (Clock::now() >= server_.next_relay_warning) {
      server_.next_relay_warning = Clock::now() + std::chrono::seconds(30);
      log(Logger::Core, LogLevel::Warning,
          "cannot pass a request on to the leader at " + excerpt(upstream.address.text()) + ": " + relay.failure());
    }
    exchange.relay.reset();
    exchange.relay_ticket.reset();
    co_return false;
  }
  exchange.response = relay.head();
  if (relay.is_stream()) {
    exchange.relay_ticket.reset();
    admit_stream(exchange);
  }
  co_return true;
}

// Waits a moment for the relay. Returns false if it has failed, or if its replica is no longer the one to ask, as a
// frozen one never says so.
asio::awaitable<bool> HttpConnection::await_relay(const Exchange& exchange) {
  constexpr std::chrono::milliseconds moment(250);
  const Relay& relay = *exchange.relay;
  if (relay.state() != Relay::State::Failed) co_await sleep(moment);
  if (relay.state() == Relay::State::Ready) co_return true;
  if (relay.state() == Relay::State::Failed) co_return false;
  if (channel_.client_has_left()) throw ConnectionClosed();
  const std::optional<Upstream> upstream = site_.upstream(exchange.request);
  co_return upstream && upstream->address.text() == relay.address().text();
}

// An answer that breaks off ends the connection, so that the client does not take it for a whole one.
HttpConnection::Step HttpConnection::send_relayed_body(Exchange& exchange) {
  Relay& relay = *exchange.relay;
  for (const Clock::time_point end = Clock::now() + limits_.answer_timeout; !relay.is_done();) {
    relay.read_on();
    while (relay.state() != Relay::State::Ready) {
      const bool may_come = co_await await_relay(exchange);
      if (!may_come || Clock::now() >= end) throw ConnectionClosed();
    }
    const std::string piece = relay.take_piece();
    co_await send(piece);
  }
}

HttpConnection::Step HttpConnection::send_relayed_stream(Exchange& exchange) {
  Relay& relay = *exchange.relay;
  bool is_in_a_line = false;
  relay.read_on();
  while (true) {
    std::string last_line = co_await last_line_if_refused(exchange);
    if (!last_line.empty()) {
      if (is_in_a_line) last_line.insert(0, "\n");
      co_await send_chunk(exchange, last_line);
      break;
    }
    if (relay.state() != Relay::State::Ready) {
      entry_.set_awaits_client(false);
      const bool may_come = co_await await_relay(exchange);
      if (!may_come) throw ConnectionClosed();
      continue;
    }
    const std::string piece = relay.take_piece();
    if (piece.empty()) break;
    is_in_a_line = !piece.ends_with('\n');
    co_await send_chunk(exchange, piece);
    relay.read_on();
  }
  co_await send_chunk(exchange, {});
}

}  // namespace troupe
