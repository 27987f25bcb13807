#include "runtime/kubernetes/api/transfer.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "runtime/base/url.hpp"

namespace troupe::kube {
namespace {

constexpr std::size_t max_answer_mib = 64;
constexpr std::array method_names{"GET", "POST", "PUT", "PATCH", "DELETE"};

}  // namespace

Transfer::Transfer(const Server& server, CURLSH* own_connections) : curl_(max_answer_mib << 20) {
  route_to(server);
  trust(server);
  // When an answer overflows its buffer on a shared HTTP/2 connection, libcurl 7.88 can leave the rest unread until
  // more arrives. So lists and watches share none, and other answers get room. The pools are apart because libcurl
  // stops multiplexing to a host once one connection in the pool does not.
  curl_.set(CURLOPT_HTTP_VERSION, long{own_connections ? CURL_HTTP_VERSION_1_1 : CURL_HTTP_VERSION_2TLS});
  curl_.set(CURLOPT_SHARE, own_connections);
  curl_.set(CURLOPT_BUFFERSIZE, 120L << 10);
  curl_.set(CURLOPT_NOSIGNAL, 1L);
  curl_.set(CURLOPT_PATH_AS_IS, 1L);
  curl_.set(CURLOPT_CONNECTTIMEOUT, 10L);
  curl_.set(CURLOPT_USERAGENT, "troupe");
}

void Transfer::route_to(const Server& server) {
  Url url = Url::parse(server.url).value();
  // Wait for a connection that is being made, and share it. Without TLS there is no HTTP/2, and so nothing to share.
  curl_.set(CURLOPT_PIPEWAIT, static_cast<long>(url.scheme == "https"));
  if (!server.proxy_url.empty()) {
    curl_.set(CURLOPT_PROXY, server.proxy_url.c_str());
    curl_.set(CURLOPT_NOPROXY, "");
  } else if (url.is_loopback()) {
    curl_.bypass_proxy();
  }
  if (!server.tls_server_name.empty()) {
    // libcurl asks for and verifies the name in the URL, so the real address has to go elsewhere.
    curl_.set_list(CURLOPT_CONNECT_TO, {fmt::format("::{}:{}", url.host, url.port)});
    host_header_ = fmt::format("Host: {}:{}", url.host, url.port);
    url.host = as_url_host(server.tls_server_name);
  }
  base_url_ = url.text();
}

void Transfer::trust(const Server& server) {
  if (server.skip_verification) {
    curl_.set(CURLOPT_SSL_VERIFYPEER, 0L);
    curl_.set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (server.skip_verification || !server.authority.empty()) {
    curl_.set(CURLOPT_CAINFO, nullptr);
    curl_.set(CURLOPT_CAPATH, nullptr);
    curl_.set_blob(CURLOPT_CAINFO_BLOB, server.authority);
  }
  curl_.set(CURLOPT_KEYPASSWD, "");  // An encrypted key fails, instead of prompting.
}

void Transfer::prepare(const Call& call, const Credentials& credentials) {
  curl_.prepare(base_url_ + call.path);
  std::vector<std::string> headers{"Accept: " +
                                   (call.method == Method::Get ? call.content_type : std::string(json_type))};
  if (!host_header_.empty()) headers.push_back(host_header_);
  if (!credentials.token.empty()) headers.push_back("Authorization: Bearer " + credentials.token);
  if (call.method == Method::Get) {
    curl_.set(CURLOPT_HTTPGET, 1L);
  } else {
    headers.push_back("Content-Type: " + call.content_type);
    curl_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    curl_.set(CURLOPT_POSTFIELDS, call.body.c_str());
  }
  curl_.set(CURLOPT_CUSTOMREQUEST, method_names.at(static_cast<std::size_t>(call.method)));
  curl_.set_list(CURLOPT_HTTPHEADER, headers);
  // libcurl reuses only connections that were made with the same certificate.
  curl_.set_blob(CURLOPT_SSLCERT_BLOB, credentials.certificate);
  curl_.set_blob(CURLOPT_SSLKEY_BLOB, credentials.key);
}

std::string Transfer::take_data() {
  return curl_.has_body() && Answer{curl_.status()}.ok() ? curl_.take_body() : std::string();
}

Answer Transfer::take_answer(CURLcode result) {
  const bool is_over_limit = curl_.is_over_limit();
  std::string body = curl_.take_body();
  if (is_over_limit) return {.failure = fmt::format("the answer is over the limit of {} MiB", max_answer_mib)};
  // A server that refuses a call before it has read the body resets the stream, and libcurl may then lose the answer's
  // body. The refusal stands.
  if (result != CURLE_OK && curl_.status() < 400) return {.failure = curl_.describe(result)};
  Answer answer{curl_.status(), std::move(body)};
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &seconds);
  if (seconds > 0)
    answer.retry_after = std::min<std::chrono::seconds>(std::chrono::seconds(seconds), std::chrono::hours(1));
  return answer;
}

}  // namespace troupe::kube
