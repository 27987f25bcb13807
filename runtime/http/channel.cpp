#include "runtime/http/channel.hpp"

#include <memory>
#include <new>

#include <boost/asio/use_awaitable.hpp>
#include <openssl/pem.h>
#include <poll.h>

namespace troupe {

Channel::Channel(Socket socket, SSL_CTX* context) : socket_(std::move(socket)) {
  socket_.set_option(asio::ip::tcp::no_delay(true));
  socket_.non_blocking(true);
  if (context == nullptr) return;
  SSL* session = SSL_new(context);
  if (session == nullptr) throw std::bad_alloc();
  tls_.emplace(socket_, session);
}

// Only reading can block, as the server's part of a handshake fits in the socket's empty send buffer.
bool Channel::advance_handshake() {
  boost::system::error_code error;
  if (tls_->handshake(asio::ssl::stream_base::server, error) == asio::error::would_block) return false;
  if (error) throw boost::system::system_error(error);
  return true;
}

asio::awaitable<void> Channel::handshake_as_client() {
  SSL_set_tlsext_host_name(tls_->native_handle(), "replica.svc");  // so that it asks for our certificate
  return tls_->async_handshake(asio::ssl::stream_base::client, asio::use_awaitable);
}

bool Channel::peer_has_our_key() {
  if (!tls_) return false;
  const X509* theirs = SSL_get0_peer_certificate(tls_->native_handle());
  const X509* ours = SSL_CTX_get0_certificate(SSL_get_SSL_CTX(tls_->native_handle()));
  return theirs != nullptr && EVP_PKEY_eq(X509_get0_pubkey(theirs), X509_get0_pubkey(ours)) == 1;
}

std::string Channel::peer_certificates() {
  const X509* leaf = tls_ ? SSL_get0_peer_certificate(tls_->native_handle()) : nullptr;
  if (leaf == nullptr) return {};
  const std::unique_ptr<BIO, int (*)(BIO*)> text(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_X509(text.get(), leaf);
  const auto* rest = SSL_get_peer_cert_chain(tls_->native_handle());
  for (int place = 0; place < sk_X509_num(rest); ++place) PEM_write_bio_X509(text.get(), sk_X509_value(rest, place));
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(text.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

asio::awaitable<void> Channel::await_input() { return socket_.async_wait(Socket::wait_read, asio::use_awaitable); }

asio::awaitable<std::size_t> Channel::read_some(asio::mutable_buffer room) {
  return tls_ ? tls_->async_read_some(room, asio::use_awaitable) : socket_.async_read_some(room, asio::use_awaitable);
}

asio::awaitable<std::size_t> Channel::write_some(std::string_view bytes) {
  const asio::const_buffer buffer(bytes.data(), bytes.size());
  return tls_ ? tls_->async_write_some(buffer, asio::use_awaitable)
              : socket_.async_write_some(buffer, asio::use_awaitable);
}

asio::awaitable<void> Channel::end_writing() {
  if (tls_) {
    // Otherwise OpenSSL waits for the client's close_notify, and fails on the rest of a refused body.
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
    co_await tls_->async_shutdown(asio::use_awaitable);
    tls_.reset();
  }
  socket_.shutdown(Socket::shutdown_send);
}

void Channel::end_reading() {
  boost::system::error_code ignored;
  socket_.shutdown(Socket::shutdown_receive, ignored);  // NOLINT(bugprone-unused-return-value)
}

void Channel::close() {
  boost::system::error_code ignored;
  socket_.close(ignored);  // NOLINT(bugprone-unused-return-value)
}

bool Channel::client_has_left() {
  pollfd hangup{.fd = socket_.native_handle(), .events = POLLRDHUP};
  return poll(&hangup, 1, 0) > 0;
}

}  // namespace troupe
