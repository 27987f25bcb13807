#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

namespace troupe {

namespace asio = boost::asio;

// A connected socket, with or without TLS. Reading and writing throw once it is closed.
class Channel {
 public:
  using Socket = asio::ip::tcp::socket;

  // Without a context there is no TLS.
  Channel(Socket socket, SSL_CTX* context);

  bool has_tls() const { return tls_.has_value(); }
  // Takes the TLS handshake as far as the input allows, without waiting. Returns whether it is complete.
  bool advance_handshake();
  // The whole handshake, for a connection that this process has made to another replica.
  asio::awaitable<void> handshake_as_client();
  // Whether the peer has proved that it holds the private key of our own certificate.
  bool peer_has_our_key();
  // The chain that the client has shown, as PEM. It is not verified.
  std::string peer_certificates();
  asio::awaitable<void> await_input();
  asio::awaitable<std::size_t> read_some(asio::mutable_buffer room);
  asio::awaitable<std::size_t> write_some(std::string_view bytes);
  // Tells the client that nothing more comes.
  asio::awaitable<void> end_writing();
  // Ends any read that is waiting. A response can still be written.
  void end_reading();
  void close();

  bool is_open() const { return socket_.is_open(); }
  bool client_has_left();

 private:
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
};

}  // namespace troupe
