#include "runtime/http/listener.hpp"

#include <chrono>
#include <future>
#include <list>

#include <poll.h>

namespace troupe {
namespace {

constexpr std::chrono::seconds head_timeout(10);
constexpr int idle_timeout_ms = 1000;

class ThreadPerConnection : public httplib::TaskQueue {
 public:
  // Further connections wait in the kernel's backlog.
  void enqueue(std::function<void()> work) override {
    while (on_idle(), running_.size() >= Listener::max_connections) {
      running_.front().wait_for(std::chrono::milliseconds(10));
    }
    running_.push_back(std::async(std::launch::async, std::move(work)));
  }
  void shutdown() override { running_.clear(); }
  void on_idle() override {
    running_.remove_if(
        [](const auto& each) { return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  }

 private:
  std::list<std::future<void>> running_;
};

// One request and its answer. Reading fails once the request's head is too long or too slow.
class Exchange : public httplib::Stream {
 public:
  Exchange(httplib::Stream& socket, SSL* session) : socket_(socket), session_(session) {}

  void end_head() { in_head_ = false; }
  bool in_head() const { return in_head_; }

  ssize_t read(char* data, std::size_t size) override {
    if (in_head_ && (head_bytes_ >= Listener::max_head_bytes || std::chrono::steady_clock::now() > deadline_))
      return -1;
    head_bytes_ += size;
    return session_ != nullptr ? SSL_read(session_, data, bounded(size)) : socket_.read(data, size);
  }
  ssize_t write(const char* data, std::size_t size) override {
    if (session_ == nullptr) return socket_.write(data, size);
    const int written = SSL_write(session_, data, bounded(size));
    return written > 0 ? written : -1;
  }
  bool is_readable() const override { return socket_.is_readable(); }
  bool is_writable() const override { return socket_.is_writable(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override { socket_.get_remote_ip_and_port(ip, port); }
  void get_local_ip_and_port(std::string& ip, int& port) const override { socket_.get_local_ip_and_port(ip, port); }
  socket_t socket() const override { return socket_.socket(); }

 private:
  static int bounded(std::size_t size) { return static_cast<int>(std::min<std::size_t>(size, INT_MAX)); }

  httplib::Stream& socket_;
  SSL* session_;  // null without TLS
  bool in_head_ = true;
  std::size_t head_bytes_ = 0;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + head_timeout;
};

bool request_comes(socket_t socket, const SSL* session) {
  pollfd readable{.fd = socket, .events = POLLIN};
  return (session != nullptr && SSL_pending(session) > 0) || poll(&readable, 1, idle_timeout_ms) > 0;
}

void move_accept_encoding(httplib::Headers& headers) {
  std::string codings;
  for (auto [each, end] = headers.equal_range("Accept-Encoding"); each != end; ++each) codings += each->second + ",";
  headers.erase("Accept-Encoding");
  headers.erase(moved_accept_encoding);
  headers.emplace(moved_accept_encoding, codings);
}

}  // namespace

Listener::Listener(const TlsFiles& tls, const std::string& flags) {
  if (!tls.certificate.empty() || !tls.key.empty()) tls_.emplace(tls, flags);
  new_task_queue = [] { return new ThreadPerConnection; };  // NOLINT(*-owning-memory): httplib takes it
  // httplib's default is SO_REUSEPORT, with which two schedulers could share a port unnoticed.
  set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  set_tcp_nodelay(true).set_keep_alive_timeout(idle_timeout_ms / 1000).set_keep_alive_max_count(100);
}

int Listener::bind(const std::string& host, int port) {
  if (port != 0 && !bind_to_port(host, port)) return -1;
  const int bound = port == 0 ? bind_to_any_port(host) : port;
  if (bound >= 0) ::listen(svr_sock_, SOMAXCONN);  // httplib's backlog is 5
  return bound;
}

bool Listener::process_and_close_socket(socket_t socket) {
  const std::unique_ptr<SSL, decltype(&SSL_free)> session(tls_ ? SSL_new(tls_->current().get()) : nullptr, SSL_free);
  // The socket has httplib's timeouts, so no call on it blocks for long.
  if (!tls_ || (session && SSL_set_fd(session.get(), socket) == 1 && SSL_accept(session.get()) == 1)) {
    for (std::size_t left = keep_alive_max_count_;
         left > 0 && svr_sock_ != INVALID_SOCKET && request_comes(socket, session.get()); --left) {
      const auto serve = [&](httplib::Stream& stream) { return serve_request(stream, session.get(), left == 1); };
      if (!httplib::detail::process_client_socket(socket, read_timeout_sec_, 0, write_timeout_sec_, 0, serve)) break;
    }
    if (session) SSL_shutdown(session.get());
  }
  ::shutdown(socket, SHUT_RDWR);
  return httplib::detail::close_socket(socket) == 0;
}

// Returns whether the connection can take another.
bool Listener::serve_request(httplib::Stream& socket, SSL* session, bool last) {
  Exchange exchange(socket, session);
  bool closed = false;
  const bool served = process_request(exchange, last, closed, [&](httplib::Request& request) {
    exchange.end_head();
    request.ranges.clear();
    move_accept_encoding(request.headers);
    // What is left unread of a body would be taken for the next request.
    if (request.has_header("Content-Length") || request.has_header("Transfer-Encoding")) {
      request.headers.erase("Connection");
      request.set_header("Connection", "close");
      closed = true;
    }
  });
  return served && !closed && !exchange.in_head();
}

}  // namespace troupe
