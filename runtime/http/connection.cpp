#include "runtime/http/connection.hpp"

#include <bit>
#include <sstream>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>

#include "runtime/base/log.hpp"
#include "runtime/http/connection_errors.hpp"

namespace troupe {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t read_bytes = 16U << 10U;
constexpr std::chrono::milliseconds retry_interval(50);  // for room in a budget, and for a stream's next chunk

HttpResponse refusal_for(const HttpError& error) {
  HttpResponse response = error.status() == HttpError::unavailable
                              ? error_response(error)
                              : plain_response(error.status(), fmt::format("{}\n", error.what()));
  response.headers["X-Content-Type-Options"] = "nosniff";
  return response;
}

std::string head_of(const HttpResponse& response, bool is_stream, bool chunked, bool keep_alive) {
  http::response_header<> head;
  head.result(static_cast<unsigned>(response.status));
  for (const auto& [name, value] : response.headers) head.set(name, value);
  head.set(http::field::content_type, response.content_type);
  if (!is_stream && !response.headers.contains("Content-Length"))
    head.set(http::field::content_length, std::to_string(response.body.size()));
  if (is_stream && chunked) head.set(http::field::transfer_encoding, "chunked");
  head.set(http::field::connection, keep_alive ? "keep-alive" : "close");
  std::ostringstream text;
  text << head;
  return std::move(text).str();
}

// Frees the string's memory, which assigning an empty string would keep.
void discard(std::string& text) { std::string().swap(text); }

void run_handler(const std::function<void()>& job) {
  try {
    job();
  } catch (const HttpError&) {
    throw;
  } catch (const std::exception& failure) {
    log(Logger::Core, LogLevel::Error, fmt::format("an HTTP request has failed: {}", failure.what()));
    throw HttpError(500, "The request has failed; the log says why.");
  }
}

asio::awaitable<void> handler_task(const std::function<void()>* job) {
  run_handler(*job);
  co_return;
}

}  // namespace

HttpConnection::Exchange::Exchange(HttpConnection& connection) : parser(connection.client_) {
  body_share.emplace(connection.server_.bodies, [this, &connection] {
    discard(request.body);
    connection.interrupt(too_busy("other uploads needed the memory that this one held"));
  });
}

HttpConnection::HttpConnection(ServerState& server, const Site& site, Channel::Socket socket, SSL_CTX* tls,
                               std::string client)
    : server_(server),
      limits_(server.limits),
      site_(site),
      client_(std::move(client)),
      channel_(std::move(socket), tls),
      deadline_(*server.loop),
      sleep_(*server.loop),
      entry_(server.connections, client_, [this] { close(); }) {}

asio::awaitable<void> HttpConnection::run(std::shared_ptr<HttpConnection> self) { co_await self->serve(); }

HttpConnection::Step HttpConnection::serve() {
  set_deadline(limits_.head_timeout);
  if (channel_.has_tls()) co_await handshake();
  for (bool keep_alive = true; keep_alive;) {
    if (input_.size() == 0) co_await read_more();
    Exchange exchange(*this);
    try {
      co_await prepare_answer(exchange);
      // What is left unread of a body would be taken for the next request.
      keep_alive = exchange.parser.is_done() && exchange.parser.keep_alive() && !exchange.stream_ticket;
    } catch (const HttpError& error) {
      exchange.response = refusal_for(error);
      exchange.relay.reset();
      keep_alive = false;
    }
    interruption_.reset();
    exchange.body_share.reset();
    discard(exchange.request.body);
    co_await send_answer(exchange, keep_alive);
    input_.shrink_to_fit();
    set_deadline(limits_.idle_timeout);
  }
  co_await linger();
}

// A step of a TLS handshake costs about a millisecond, so each turn of the loop takes only one. The newest connection
// goes first, and those of a greedy address last, so that a probe over TLS does not wait behind a crowd.
HttpConnection::Step HttpConnection::handshake() {
  for (bool complete = false; !complete;) {
    co_await channel_.await_input();
    const std::size_t rank = (entry_.is_greedy() ? SIZE_MAX : SIZE_MAX / 2) - ++server_.handshake_steps;
    Slots::Ticket ticket(server_.handshakes, rank, [this] { wake(); });
    while (!ticket.granted()) co_await sleep(limits_.head_timeout);
    co_await asio::post(*server_.loop, asio::use_awaitable);
    complete = channel_.advance_handshake();
  }
}

HttpConnection::Step HttpConnection::prepare_answer(Exchange& exchange) {
  co_await read_head(exchange.parser);
  HttpRequest& request = exchange.request;
  if (!request.forwarded.empty()) request.peer_has_our_key = channel_.peer_has_our_key();
  if (!request.proxy_headers.empty()) request.peer_certificates = channel_.peer_certificates();
  if (site_.unwrap) site_.unwrap(request);
  SiteVerdict verdict = co_await verdict_on(request);
  if (verdict.refusal) {
    exchange.response = std::move(*verdict.refusal);
    co_return;
  }
  request.member = verdict.member;
  exchange.admitted = Clock::now();
  const RouteKind kind = site_.kind_of(exchange.request);
  const std::function<void()> job = [&] { exchange.response = site_.answer(exchange.request); };
  if (kind == RouteKind::Probe) {
    run_handler(job);
    co_return;
  }
  if (takes_body(kind)) co_await read_body(exchange);
  if (const std::optional<Upstream> upstream = site_.upstream ? site_.upstream(request) : std::nullopt) {
    const bool is_answered = co_await relay_head(exchange, *upstream);
    if (is_answered) co_return;
    if (takes_body(kind))
      throw HttpError(HttpError::unavailable, "this replica is a standby; the leader does not answer");
  }
  co_await work(workers_for(kind, exchange.request), exchange, job);
  if (exchange.response.stream) admit_stream(exchange);
}

void HttpConnection::admit_stream(Exchange& exchange) {
  if (exchange.stream_ticket.emplace(server_.streams, 0, [] {}).granted()) return;
  exchange.stream_ticket.reset();
  throw HttpError(HttpError::unavailable, fmt::format("{} streams are open already", limits_.streams));
}

HttpConnection::Step HttpConnection::read_head(RequestParser& parser) {
  set_deadline(limits_.head_timeout, HttpError(408, "The request's headers took too long."));
  entry_.set_awaits_client(true);
  while (true) {
    input_.consume(parser.feed(input_.data()));
    if (parser.is_header_done()) break;
    co_await read_more();
  }
  input_.shrink_to_fit();
  clear_deadline();
}

HttpConnection::Step HttpConnection::read_body(Exchange& exchange) {
  RequestParser& parser = exchange.parser;
  std::string& body = exchange.request.body;
  const Clock::time_point end = Clock::now() + limits_.body_timeout;
  entry_.set_awaits_client(true);
  std::size_t room = 0;
  for (bool invited = !parser.expects_continue(); !parser.is_done();) {
    parser.check_body();
    if (room == 0 || parser.announced_bytes() > room) {
      room = parser.chunked() ? std::bit_ceil(std::max<std::size_t>(parser.announced_bytes(), read_bytes))
                              : parser.announced_bytes();
      set_deadline(end - Clock::now(), too_busy("other uploads fill the memory"));
      co_await take(*exchange.body_share, room);
      body.reserve(room);
      if (!std::exchange(invited, true)) co_await send("HTTP/1.1 100 Continue\r\n\r\n");
      set_deadline(end - Clock::now(), HttpError(408, "The request's body took too long."));
    }
    throw_if_ended();
    const std::size_t used = input_.size() == 0 ? 0 : parser.feed(input_.data());
    input_.consume(used);
    if (used == 0) co_await read_more();
  }
  exchange.body_share->finish();
}

HttpConnection::Step HttpConnection::read_more() {
  try {
    const asio::mutable_buffer room = input_.prepare(std::min(read_bytes, input_.max_size() - input_.size()));
    input_.commit(co_await channel_.read_some(room));
  } catch (const boost::system::system_error&) {
    if (!interruption_) throw;
  }
  throw_if_ended();
}

std::shared_ptr<HttpConnection::Admission> HttpConnection::seek_admission(const HttpRequest& request) {
  auto admission = std::make_shared<Admission>(Admission{this});
  site_.admit(request, [loop = server_.loop, waiting = std::weak_ptr(admission)](SiteVerdict verdict) {
    asio::dispatch(*loop, [waiting, verdict = std::move(verdict)] {
      const auto open = waiting.lock();
      if (!open) return;
      open->decided = true;
      open->verdict = verdict;
      open->connection->wake();
    });
  });
  return admission;
}

asio::awaitable<SiteVerdict> HttpConnection::verdict_on(const HttpRequest& request) {
  if (!site_.admit) co_return SiteVerdict();
  const std::shared_ptr<Admission> admission = seek_admission(request);
  if (!admission->decided) {
    set_deadline(limits_.queue_timeout, too_busy("the caller's rights could not be checked in time"));
    entry_.set_awaits_client(false);
    while (!admission->decided) co_await sleep(limits_.queue_timeout);
    clear_deadline();
  }
  co_return std::move(admission->verdict);
}

// Checks a stream's rights again, if that is due. Returns the error that ends the stream, or nothing.
asio::awaitable<std::string> HttpConnection::last_line_if_refused(Exchange& exchange) {
  if (Clock::now() - exchange.admitted < limits_.recheck_interval) co_return std::string();
  exchange.admitted = Clock::now();
  const SiteVerdict verdict = co_await verdict_on(exchange.request);
  if (verdict.refusal) co_return verdict.refusal->body + '\n';
  const TeamMemberPtr& before = exchange.request.member;
  if (!verdict.member || (before && verdict.member->sees_all_of(*before))) co_return std::string();
  co_return error_response({HttpError::forbidden, "the caller has lost some rights; open the stream again"}).body +
      '\n';
}

Workers& HttpConnection::workers_for(RouteKind kind, const HttpRequest& request) {
  if (kind == RouteKind::WhatIf) return server_.what_ifs;
  if (request.body.size() > HttpLimits::small_body_bytes) return server_.large_bodies;
  switch (kind) {
    case RouteKind::File:
      return server_.files;
    case RouteKind::Metrics:
      return server_.metrics;
    case RouteKind::Listing:
      return server_.listings;
    case RouteKind::History:
      return server_.history;
    case RouteKind::Upload:
      return server_.small_uploads;
    case RouteKind::Validation:
      return server_.small_validations;
    default:
      return server_.queries;
  }
}

// Runs the job, which fills the response, and finds room for its body.
HttpConnection::Step HttpConnection::work(Workers& workers, Exchange& exchange, const std::function<void()>& job) {
  entry_.set_awaits_client(false);
  Slots::Ticket ticket(workers.slots, exchange.request.body.size(), [this] { wake(); });
  if (!ticket.granted()) {
    set_deadline(limits_.queue_timeout, too_busy("too many requests of this kind are waiting"));
    while (!ticket.granted()) co_await sleep(limits_.queue_timeout);
    if (channel_.client_has_left()) throw ConnectionClosed();
  }
  clear_deadline();
  if (exchange.body_share) exchange.body_share->pin();
  co_await asio::co_spawn(workers.threads, handler_task(&job), asio::use_awaitable);
  throw_if_ended();
  if (exchange.response.body.size() <= HttpLimits::small_answer_bytes) co_return;
  set_deadline(limits_.queue_timeout, too_busy("other answers fill the memory"));
  exchange.answer_share.emplace(server_.answers, [this] { close(); });
  co_await take(*exchange.answer_share, exchange.response.body.size());
}

HttpConnection::Step HttpConnection::take(ByteBudget::Share& share, std::size_t bytes) {
  while (!share.grow_to(bytes, Clock::now())) co_await sleep(retry_interval);
}

HttpConnection::Step HttpConnection::send_answer(Exchange& exchange, bool keep_alive) {
  const HttpResponse& response = exchange.response;
  const bool has_body = exchange.request.method != "HEAD";
  const bool is_small = response.body.size() <= HttpLimits::small_answer_bytes;
  std::string start = head_of(response, exchange.stream_ticket.has_value(), exchange.parser.is_http_1_1(), keep_alive);
  if (has_body && is_small) start += response.body;
  co_await send(start);
  if (has_body && !is_small) co_await send(response.body);
  if (has_body && response.stream) co_await send_stream(exchange);
  if (exchange.relay && exchange.stream_ticket) co_await send_relayed_stream(exchange);
  if (exchange.relay && !exchange.stream_ticket) co_await send_relayed_body(exchange);
}

HttpConnection::Step HttpConnection::send_stream(Exchange& exchange) {
  std::string& chunk = exchange.response.body;
  bool more = true;
  const std::function<void()> job = [&] { more = exchange.response.stream(chunk); };
  while (more) {
    if (channel_.client_has_left()) throw ConnectionClosed();
    const std::string last_line = co_await last_line_if_refused(exchange);
    if (!last_line.empty()) {
      co_await send_chunk(exchange, last_line);
      break;
    }
    co_await work(server_.stream_chunks, exchange, job);
    if (chunk.empty()) {
      co_await sleep(retry_interval);
      continue;
    }
    co_await send_chunk(exchange, chunk);
    discard(chunk);
    exchange.answer_share.reset();
  }
  co_await send_chunk(exchange, {});
}

// Sends one chunk of a streamed response. An empty chunk ends it.
HttpConnection::Step HttpConnection::send_chunk(const Exchange& exchange, std::string_view bytes) {
  const bool framed = exchange.parser.is_http_1_1();
  const std::string size = fmt::format("{:x}\r\n", bytes.size());
  if (framed) co_await send(size);
  co_await send(bytes);
  if (framed) co_await send("\r\n");
}

HttpConnection::Step HttpConnection::send(std::string_view bytes) {
  const Clock::time_point end = Clock::now() + limits_.answer_timeout;
  while (!bytes.empty()) {
    if (Clock::now() >= end) throw ConnectionClosed();
    set_deadline(limits_.stall_timeout);
    entry_.set_awaits_client(true);
    bytes.remove_prefix(co_await channel_.write_some(bytes));
  }
  clear_deadline();
}

// Reads and discards the rest of a refused body. Closing a socket with unread input resets it, and a client that reads
// only after sending its whole body would lose the response. Only a few bodies are drained at a time, as more would
// slow the probes.
HttpConnection::Step HttpConnection::linger() {
  constexpr std::chrono::seconds linger_timeout(2);
  set_deadline(linger_timeout);
  co_await channel_.end_writing();
  Slots::Ticket ticket(server_.drains, 0, [this] { wake(); });
  while (!ticket.granted()) co_await sleep(linger_timeout);
  for (std::size_t drained = 0; drained <= 4 * HttpLimits::body_bytes; drained += input_.size()) {
    input_.clear();
    co_await read_more();
  }
}

HttpConnection::Step HttpConnection::sleep(Clock::duration length) {
  throw_if_ended();
  sleep_.expires_after(length);
  boost::system::error_code woken;
  co_await sleep_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
  throw_if_ended();
}

void HttpConnection::set_deadline(Clock::duration length, std::optional<HttpError> error) {
  deadline_.expires_after(length);
  deadline_.async_wait([connection = weak_from_this(), error = std::move(error)](boost::system::error_code cancelled) {
    const auto self = connection.lock();
    // A timer that has already fired cannot be cancelled, but its expiry has moved.
    if (!self || cancelled || self->deadline_.expiry() > Clock::now()) return;
    error ? self->interrupt(*error) : self->close();
  });
}

void HttpConnection::interrupt(const HttpError& error) {
  interruption_ = error;
  channel_.end_reading();
  wake();
}

void HttpConnection::throw_if_ended() const {
  if (!channel_.is_open()) throw ConnectionClosed();
  if (interruption_) throw HttpError(*interruption_);
}

void HttpConnection::close() {
  channel_.close();
  wake();
}

}  // namespace troupe
