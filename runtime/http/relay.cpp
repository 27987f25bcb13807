#include "runtime/http/relay.hpp"

#include <exception>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/dynamic_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/write.hpp>

#include "runtime/base/leader_header.hpp"
#include "runtime/base/tls/server_context.hpp"

namespace troupe {
namespace {

namespace http = boost::beast::http;

std::string relayed_head(const Upstream& upstream, const HttpRequest& request) {
  http::request_header<> head;
  head.method_string(request.method);
  head.target(request.target);
  head.set(http::field::host, upstream.address.text());
  head.set(http::field::connection, "close");
  head.set(http::field::content_length, std::to_string(request.body.size()));
  head.set(forwarded_header, upstream.forwarded);
  for (const auto& [name, value] : {std::pair{http::field::accept, &request.accept},
                                    {http::field::accept_encoding, &request.accept_encoding},
                                    {http::field::origin, &request.origin}}) {
    if (!value->empty()) head.set(name, *value);
  }
  std::ostringstream text;
  text << head;
  return std::move(text).str();
}

}  // namespace

class Relay::Call : public std::enable_shared_from_this<Call> {
 public:
  using Step = asio::awaitable<void>;

  Call(asio::io_context& loop, Upstream given, std::function<void()> on_change)
      : upstream(std::move(given)), resolver_(loop), socket_(loop), on_change_(std::move(on_change)) {
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  void start(Step step) {
    asio::co_spawn(resolver_.get_executor(), std::move(step),
                   [self = shared_from_this()](const std::exception_ptr& error) {
                     self->failure = error;
                     self->state = error ? State::Failed : State::Ready;
                     if (self->on_change_) self->on_change_();
                   });
  }

  Step ask(std::string head, std::string body) {
    co_await connect();
    state = State::Reading;
    co_await write(head);
    co_await write(body);
    std::string().swap(body);
    while (!parser.is_header_done()) co_await parse_more();
  }

  Step read_piece() {
    parser.eager(true);
    while (parser.get().body().size() == 0 && !parser.is_done()) co_await parse_more();
  }

  void close() {
    on_change_ = nullptr;
    boost::system::error_code ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value)
    if (channel_) channel_->close();
  }

  const Upstream upstream;
  State state = State::Connecting;
  std::exception_ptr failure;
  http::response_parser<http::basic_dynamic_body<boost::beast::flat_buffer>> parser;

 private:
  static constexpr std::size_t piece_bytes = 16U << 10U;

  void require_wanted() const {
    if (!on_change_) throw boost::system::system_error(asio::error::operation_aborted);
  }

  Step connect() {
    const std::string port = std::to_string(upstream.address.port);
    const auto found = co_await resolver_.async_resolve(upstream.address.host, port, asio::use_awaitable);
    require_wanted();
    co_await socket_.async_connect(*found.begin(), asio::use_awaitable);
    require_wanted();
    const std::shared_ptr<SSL_CTX> tls = upstream.tls ? upstream.tls->current() : nullptr;
    channel_ = std::make_unique<Channel>(std::move(socket_), tls.get());
    if (!tls) co_return;
    co_await channel_->handshake_as_client();
    if (!channel_->peer_has_our_key()) throw std::runtime_error("it does not have this replica's TLS key");
  }

  Step write(std::string_view bytes) {
    while (!bytes.empty()) bytes.remove_prefix(co_await channel_->write_some(bytes));
  }

  Step parse_more() {
    boost::system::error_code error;
    const std::size_t used = input_.size() == 0 ? 0 : parser.put(input_.data(), error);
    if (error && error != http::error::need_more) throw boost::system::system_error(error);
    input_.consume(used);
    if (used == 0) input_.commit(co_await channel_->read_some(input_.prepare(piece_bytes)));
  }

  asio::ip::tcp::resolver resolver_;
  Channel::Socket socket_;  // until it is connected
  std::unique_ptr<Channel> channel_;
  boost::beast::flat_buffer input_{2 * piece_bytes};
  std::function<void()> on_change_;  // null once nobody waits
};

Relay::Relay(asio::io_context& loop, const Upstream& upstream, HttpRequest& request, std::function<void()> on_change)
    : call_(std::make_shared<Call>(loop, upstream, std::move(on_change))) {
  std::string head = relayed_head(upstream, request);
  call_->start(call_->ask(std::move(head), std::move(request.body)));
}

Relay::~Relay() { call_->close(); }

Relay::State Relay::state() const { return call_->state; }
const Address& Relay::address() const { return call_->upstream.address; }

std::string Relay::failure() const {
  try {
    if (call_->failure) std::rethrow_exception(call_->failure);
  } catch (const boost::system::system_error& error) {
    return error.code().message();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "it has not answered in time";
}

// Without TLS, whoever can write the Lease chooses who answers. So no answer may pass for a page, or redirect to one.
HttpResponse Relay::head() const {
  const auto& theirs = call_->parser.get();
  HttpResponse response{.status = static_cast<int>(theirs.result_int()),
                        .headers = {{"X-Content-Type-Options", "nosniff"}}};
  for (const char* type : {"text/plain; charset=utf-8", "application/x-yaml; charset=UTF-8"}) {
    if (boost::beast::iequals(theirs[http::field::content_type], type)) response.content_type = type;
  }
  for (const char* name :
       {"Content-Encoding", "Vary", "Retry-After", "X-Total-Count", leader_header, "Access-Control-Allow-Origin",
        "Access-Control-Allow-Methods", "Access-Control-Allow-Headers", "Access-Control-Expose-Headers"}) {
    if (const auto value = theirs[name]; !value.empty()) response.headers[name] = std::string(value);
  }
  if (const auto length = call_->parser.content_length()) response.headers["Content-Length"] = std::to_string(*length);
  return response;
}

bool Relay::is_stream() const { return !call_->parser.content_length(); }

std::string Relay::take_piece() {
  boost::beast::flat_buffer& body = call_->parser.get().body();
  std::string piece = boost::beast::buffers_to_string(body.data());
  body.clear();
  return piece;
}

bool Relay::is_done() const { return call_->parser.is_done(); }

void Relay::read_on() {
  call_->state = State::Reading;
  call_->start(call_->read_piece());
}

}  // namespace troupe
