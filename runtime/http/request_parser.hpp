#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <boost/beast/http/basic_parser.hpp>

#include "runtime/http/message.hpp"

namespace troupe {

// Beast's parser for one request. It keeps only the headers that are used, so that a head costs no more than its size.
class RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  explicit RequestParser(std::string client);

  // Returns how much it has used, which is 0 if it needs more. It stops after the head and after each chunk's size.
  // Throws HttpError.
  std::size_t feed(boost::asio::const_buffer bytes);
  // Throws HttpError unless the body is plain text within the limit, as far as its size is known.
  void check_body() const;

  HttpRequest& request() { return request_; }
  // The size that the body has once all that the client has announced is read.
  std::uint64_t announced_bytes() const { return announced_bytes_; }
  bool expects_continue() const { return expects_continue_ && is_http_1_1_; }
  bool is_http_1_1() const { return is_http_1_1_; }

 private:
  using Text = boost::beast::string_view;
  using Error = boost::beast::error_code;
  using Field = boost::beast::http::field;

  std::string* kept_value_of(Field name, Text spelling);
  void keep_proxy_header(Text spelling, Text value);

  void on_request_impl(boost::beast::http::verb /*verb*/, Text method, Text target, int version,
                       Error& /*error*/) override;
  void on_field_impl(Field name, Text /*spelling*/, Text value, Error& /*error*/) override;
  void on_header_impl(Error& /*error*/) override;
  void on_chunk_header_impl(std::uint64_t size, Text /*extensions*/, Error& /*error*/) override;
  std::size_t on_body_impl(Text bytes, Error& /*error*/) override;
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text bytes, Error& error) override;
  void on_response_impl(int, Text, int, Error&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_finish_impl(Error&) override {}

  HttpRequest request_;
  std::optional<HttpError> fault_;
  std::size_t head_bytes_ = 0;
  std::uint64_t announced_bytes_ = 0;
  bool head_ended_ = false;
  bool is_http_1_1_ = true;
  bool expects_continue_ = false;
  bool has_transfer_encoding_ = false;
  bool is_wrapped_ = false;  // in a form, or compressed
};

}  // namespace troupe
