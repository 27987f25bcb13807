#include "runtime/http/request_parser.hpp"

#include <limits>

#include <boost/beast/http/error.hpp>
#include <fmt/core.h>

#include "messages/names.hpp"
#include "runtime/http/server_limits.hpp"

namespace troupe {
namespace {

HttpError head_too_large() {
  return {431, fmt::format("A request's line and headers may have {} bytes, and one header {}.", HttpLimits::head_bytes,
                           HttpLimits::header_bytes)};
}

}  // namespace

RequestParser::RequestParser(std::string client) : request_{.client = std::move(client)} {
  header_limit(HttpLimits::head_bytes);
  // Beast's limit is off. check_body() applies ours later, so that a caller without rights is told that first.
  body_limit(std::numeric_limits<std::uint64_t>::max());
}

std::size_t RequestParser::feed(boost::asio::const_buffer bytes) {
  namespace http = boost::beast::http;
  const bool in_head = !head_ended_;
  Error error;
  const std::size_t used = put(bytes, error);
  const bool needs_more = error == http::error::need_more;
  if (fault_) throw HttpError(*fault_);
  // Beast's own limit covers neither the sum of the pieces of a head, nor a chunk's extensions and trailers.
  head_bytes_ = in_head ? head_bytes_ + used : 0;
  const std::size_t unfinished = needs_more ? bytes.size() - used + 1 : 0;
  if (error == http::error::header_limit || head_bytes_ + unfinished > HttpLimits::head_bytes) throw head_too_large();
  if (error && !needs_more) {
    throw HttpError(HttpError::bad_request, fmt::format("The request is not valid HTTP: {}.", error.message()));
  }
  return used;
}

void RequestParser::check_body() const {
  if (!is_wrapped_ && announced_bytes_ <= HttpLimits::body_bytes) return;
  throw HttpError(is_wrapped_ ? 415 : 413,
                  fmt::format("Send the text itself as the body, at most {} bytes.", HttpLimits::body_bytes));
}

std::string* RequestParser::kept_value_of(Field name, Text spelling) {
  switch (name) {
    case Field::accept:
      return &request_.accept;
    case Field::accept_encoding:
      return &request_.accept_encoding;
    case Field::authorization:
      return &request_.authorization;
    case Field::host:
      return &request_.host;
    case Field::origin:
      return &request_.origin;
    default:
      return boost::beast::iequals(spelling, forwarded_header) ? &request_.forwarded : nullptr;
  }
}

void RequestParser::keep_proxy_header(Text spelling, Text value) {
  const Text prefix = "X-Remote-";
  if (!boost::beast::iequals(spelling.substr(0, prefix.size()), prefix)) return;
  std::string& kept = request_.proxy_headers;
  kept += lower_case(std::string(spelling.substr(prefix.size()))) + ':' + std::string(value) + '\n';
  if (kept.size() > HttpLimits::header_bytes) fault_ = head_too_large();
}

void RequestParser::on_request_impl(boost::beast::http::verb /*verb*/, Text method, Text target, int version,
                                    Error& /*error*/) {
  if (method.size() + target.size() > HttpLimits::target_bytes) {
    fault_.emplace(414, fmt::format("A request's line may have {} bytes.", HttpLimits::target_bytes));
    return;
  }
  request_.method = method;
  request_.target = target;
  is_http_1_1_ = version == 11;
}

void RequestParser::on_field_impl(Field name, Text spelling, Text value, Error& /*error*/) {
  using boost::beast::iequals;
  if (head_ended_) return;  // a trailer
  keep_proxy_header(spelling, value);
  if (std::string* kept = kept_value_of(name, spelling)) {
    if (!kept->empty()) *kept += ", ";
    kept->append(value.data(), value.size());
    if (kept->size() > HttpLimits::header_bytes) fault_ = head_too_large();
  }
  expects_continue_ |= name == Field::expect && iequals(value, "100-continue");
  has_transfer_encoding_ |= name == Field::transfer_encoding;
  is_wrapped_ |= (name == Field::content_type && iequals(value.substr(0, value.find('/')), "multipart")) ||
                 (name == Field::content_encoding && !iequals(value, "identity")) ||
                 (name == Field::transfer_encoding && !iequals(value, "chunked"));
}

void RequestParser::on_header_impl(Error& /*error*/) {
  head_ended_ = true;
  announced_bytes_ = content_length().value_or(0);
  // Beast would take such a body for the next request.
  if (has_transfer_encoding_ && !chunked()) {
    fault_.emplace(HttpError::bad_request, "The only Transfer-Encoding that is understood is chunked.");
  }
}

void RequestParser::on_chunk_header_impl(std::uint64_t size, Text /*extensions*/, Error& /*error*/) {
  announced_bytes_ += std::min<std::uint64_t>(size, HttpLimits::body_bytes + 1);
}

std::size_t RequestParser::on_body_impl(Text bytes, Error& /*error*/) {
  request_.body.append(bytes.data(), bytes.size());
  return bytes.size();
}

std::size_t RequestParser::on_chunk_body_impl(std::uint64_t /*left*/, Text bytes, Error& error) {
  return on_body_impl(bytes, error);
}

}  // namespace troupe
