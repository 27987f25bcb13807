#include "runtime/http/http_server.hpp"

#include <deque>
#include <stdexcept>
#include <thread>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <fmt/core.h>
#include <sys/resource.h>

#include "runtime/base/tls/server_context.hpp"
#include "runtime/http/connection.hpp"

namespace troupe {
namespace {

using Tcp = asio::ip::tcp;
using SocketError = boost::system::error_code;

// Limits the connections to half of the process's file descriptors. The other half is for the API server's sockets,
// gRPC and files.
HttpLimits within_descriptor_limit(HttpLimits limits) {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  limits.connections = std::min<std::size_t>(limits.connections, descriptors.rlim_cur / 2);
  return limits;
}

// A socket for both families shows IPv4 addresses in IPv6's form.
asio::ip::address unmapped(const asio::ip::address& address) {
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address;
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
}

// The endpoints to try to listen on, in order. IPv6's wildcard takes IPv4 too, but needs a kernel with IPv6.
std::vector<Tcp::endpoint> candidates_for(const Address& address, asio::io_context& loop) {
  const auto port = static_cast<std::uint16_t>(address.port);
  if (address.host.empty()) return {{Tcp::v6(), port}, {Tcp::v4(), port}};
  const auto found = Tcp::resolver(loop).resolve(address.host, std::to_string(port), Tcp::resolver::numeric_service);
  return {found.begin(), found.end()};
}

void listen_on(Tcp::acceptor& acceptor, const Tcp::endpoint& where) {
  constexpr int send_buffer_bytes = 128 << 10;  // left to itself, the kernel holds megabytes for a stalled reader
  Tcp::acceptor opened(acceptor.get_executor(), where.protocol());
  opened.set_option(Tcp::acceptor::reuse_address(true));
  opened.set_option(Tcp::acceptor::send_buffer_size(send_buffer_bytes));
  if (where.address().is_v6()) opened.set_option(asio::ip::v6_only(false));
  opened.bind(where);
  opened.listen();
  opened.non_blocking(true);
  acceptor = std::move(opened);
}

}  // namespace

class HttpServer::Loop {
 public:
  Loop(std::vector<Endpoint> endpoints, const HttpLimits& limits) : state_(within_descriptor_limit(limits)) {
    for (Endpoint& endpoint : endpoints) listeners_.emplace_back(std::move(endpoint), *state_.loop);
    for (const auto step : {&Loop::resolve, &Loop::open}) {
      for (Listener& listener : listeners_) {
        try {
          (this->*step)(listener);
        } catch (const boost::system::system_error& failure) {
          throw std::runtime_error(fmt::format("cannot listen for HTTP on {}: {}", listener.endpoint.address.text(),
                                               failure.code().message()));
        }
      }
    }
    for (Listener& listener : listeners_) await_connections(listener);
    thread_ = std::jthread([this] { state_.loop->run(); });
  }

  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  // Waits for the thread, which ends when the last connection has.
  ~Loop() {  // NOLINT(bugprone-exception-escape): without this call the thread would never end
    asio::post(*state_.loop, [this] {
      for (Listener& listener : listeners_) listener.acceptor.close();
      state_.connections.close_all();
    });
  }

  Address address(std::size_t endpoint) const { return listeners_.at(endpoint).endpoint.address; }

 private:
  struct Listener {
    Listener(Endpoint given, asio::io_context& loop) : endpoint(std::move(given)), acceptor(loop), pause(loop) {
      if (!endpoint.tls.certificate.empty() || !endpoint.tls.key.empty())
        tls.emplace(endpoint.tls, endpoint.tls_flags, endpoint.asks_peers);
    }

    bool is_wildcard() const { return candidates.front().address().is_unspecified(); }

    Endpoint endpoint;
    std::optional<ServerContext> tls;
    std::vector<Tcp::endpoint> candidates;
    Tcp::acceptor acceptor;  // closed if another listener accepts for this one
    asio::steady_timer pause;
    // The listeners for which this one accepts. Linux lets no socket listen on one address beside a socket that listens
    // on all, so the latter accepts for both.
    std::vector<Listener*> guests;
  };

  void resolve(Listener& listener) { listener.candidates = candidates_for(listener.endpoint.address, *state_.loop); }

  void open(Listener& listener) {
    if (Listener* host = host_for(listener)) {
      host->guests.push_back(&listener);
      return;
    }
    for (const Tcp::endpoint& candidate : listener.candidates) {
      try {
        listen_on(listener.acceptor, candidate);
        break;
      } catch (const boost::system::system_error& failure) {
        if (&candidate == &listener.candidates.back() || failure.code() == asio::error::address_in_use) throw;
      }
    }
    listener.endpoint.address.port = listener.acceptor.local_endpoint().port();
  }

  Listener* host_for(const Listener& guest) {
    const Tcp::endpoint& wanted = guest.candidates.front();
    if (wanted.port() == 0 || guest.is_wildcard()) return nullptr;
    for (Listener& host : listeners_) {
      const Tcp::endpoint& all = host.candidates.front();
      const bool covers = all.address().is_v6() || wanted.address().is_v4();
      if (host.is_wildcard() && all.port() == wanted.port() && covers) return &host;
    }
    return nullptr;
  }

  void await_connections(Listener& listener) {
    if (!listener.acceptor.is_open()) return;
    listener.acceptor.async_wait(Tcp::acceptor::wait_read, [this, &listener](SocketError) { accept_some(listener); });
  }

  // Accepts many connections in one turn of the loop, so that a probe soon leaves a long backlog, but too few to push
  // out of the table a connection that has not had its turn.
  void accept_some(Listener& listener) {
    if (!listener.acceptor.is_open()) return;
    SocketError error;
    for (std::size_t count = 0; count <= state_.connections.capacity() / 32 && !error; ++count) {
      Tcp::socket socket = listener.acceptor.accept(error);
      if (!error) start(listener, std::move(socket));
    }
    if (!error || error == asio::error::would_block) {
      await_connections(listener);
      return;
    }
    // The process is short of descriptors or memory, and trying again at once would spin.
    listener.pause.expires_after(std::chrono::milliseconds(50));
    listener.pause.async_wait([this, &listener](SocketError) { await_connections(listener); });
  }

  void start(Listener& host, Tcp::socket socket) {
    try {
      Listener& listener = addressee(host, unmapped(socket.local_endpoint().address()));
      std::string client = unmapped(socket.remote_endpoint().address()).to_string();
      const std::shared_ptr<SSL_CTX> tls = listener.tls ? listener.tls->current() : nullptr;
      auto connection = std::make_shared<HttpConnection>(state_, listener.endpoint.site, std::move(socket), tls.get(),
                                                         std::move(client));
      // A connection ends by an exception when its client goes, and that is dropped.
      asio::co_spawn(*state_.loop, HttpConnection::run(std::move(connection)), asio::detached);
    } catch (const boost::system::system_error&) {  // NOLINT(bugprone-empty-catch): the client has already gone
    }
  }

  static Listener& addressee(Listener& host, const asio::ip::address& local) {
    for (Listener* guest : host.guests) {
      for (const Tcp::endpoint& candidate : guest->candidates) {
        if (unmapped(candidate.address()) == local) return *guest;
      }
    }
    return host;
  }

  ServerState state_;
  std::deque<Listener> listeners_;
  std::jthread thread_;  // last, as it uses the rest
};

HttpServer::HttpServer(std::vector<Endpoint> endpoints, const HttpLimits& limits)
    : loop_(std::make_unique<Loop>(std::move(endpoints), limits)) {}

HttpServer::~HttpServer() = default;

Address HttpServer::address(std::size_t endpoint) const { return loop_->address(endpoint); }

}  // namespace troupe
