#include "runtime/kubernetes/client/transfer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "runtime/kubernetes/client/url.hpp"

namespace troupe::kube {
namespace {

constexpr std::size_t most_answer_mib = 64;
constexpr std::array method_names{"GET", "POST", "PUT", "PATCH", "DELETE"};

}  // namespace

Transfer::Transfer(const Server& server, CURLSH* own_connections) {
  if (!easy_) throw std::bad_alloc();
  route_to(server);
  trust(server);
  // When an answer overflows its buffer on a shared HTTP/2 connection, libcurl 7.88 can leave the rest unread until
  // more arrives. So lists and watches share none, and other answers get room. The pools are apart because libcurl
  // stops multiplexing to a host once one connection in the pool does not.
  curl_easy_setopt(handle(), CURLOPT_HTTP_VERSION, own_connections ? CURL_HTTP_VERSION_1_1 : CURL_HTTP_VERSION_2TLS);
  curl_easy_setopt(handle(), CURLOPT_SHARE, own_connections);
  curl_easy_setopt(handle(), CURLOPT_BUFFERSIZE, 120L << 10);
  curl_easy_setopt(handle(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle(), CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(handle(), CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(handle(), CURLOPT_USERAGENT, "troupe");
  curl_easy_setopt(handle(), CURLOPT_ERRORBUFFER, error_.data());
  curl_easy_setopt(handle(), CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(handle(), CURLOPT_WRITEDATA, this);
}

void Transfer::route_to(const Server& server) {
  Url url = Url::parse(server.url).value();
  // Wait for a connection that is being made, and share it. Without TLS there is no HTTP/2, and so nothing to share.
  curl_easy_setopt(handle(), CURLOPT_PIPEWAIT, static_cast<long>(url.scheme == "https"));
  // An empty proxy turns off the one in the environment.
  if (!server.proxy_url.empty() || url.is_loopback())
    curl_easy_setopt(handle(), CURLOPT_PROXY, server.proxy_url.c_str());
  if (!server.proxy_url.empty()) curl_easy_setopt(handle(), CURLOPT_NOPROXY, "");
  if (!server.tls_server_name.empty()) {
    // libcurl asks for and verifies the name in the URL, so the real address has to go elsewhere.
    append(connect_to_, fmt::format("::{}:{}", url.host, url.port));
    curl_easy_setopt(handle(), CURLOPT_CONNECT_TO, connect_to_.get());
    host_header_ = fmt::format("Host: {}:{}", url.host, url.port);
    url.host = as_url_host(server.tls_server_name);
  }
  base_url_ = url.text();
}

void Transfer::trust(const Server& server) {
  if (server.skip_verification) {
    curl_easy_setopt(handle(), CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(handle(), CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (server.skip_verification || !server.authority.empty()) {
    curl_easy_setopt(handle(), CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(handle(), CURLOPT_CAPATH, nullptr);
    set_blob(CURLOPT_CAINFO_BLOB, server.authority);
  }
  curl_easy_setopt(handle(), CURLOPT_KEYPASSWD, "");  // An encrypted key fails, instead of prompting.
}

void Transfer::prepare(const Call& call, const Credentials& credentials) {
  error_.front() = '\0';
  received_.clear();
  curl_easy_setopt(handle(), CURLOPT_URL, (base_url_ + call.path).c_str());
  headers_.reset();
  append(headers_, "Accept: application/json");
  if (!host_header_.empty()) append(headers_, host_header_);
  if (!credentials.token.empty()) append(headers_, "Authorization: Bearer " + credentials.token);
  if (call.method == Method::Get) {
    curl_easy_setopt(handle(), CURLOPT_HTTPGET, 1L);
  } else {
    append(headers_, "Content-Type: " + call.content_type);
    curl_easy_setopt(handle(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    curl_easy_setopt(handle(), CURLOPT_POSTFIELDS, call.body.c_str());
  }
  curl_easy_setopt(handle(), CURLOPT_CUSTOMREQUEST, method_names.at(static_cast<std::size_t>(call.method)));
  curl_easy_setopt(handle(), CURLOPT_HTTPHEADER, headers_.get());
  // libcurl reuses only connections that were made with the same certificate.
  set_blob(CURLOPT_SSLCERT_BLOB, credentials.certificate);
  set_blob(CURLOPT_SSLKEY_BLOB, credentials.key);
}

std::string Transfer::take_data() {
  return !received_.empty() && Answer{status()}.ok() ? std::exchange(received_, {}) : std::string();
}

Answer Transfer::take_answer(CURLcode result) {
  std::string body = std::exchange(received_, {});
  if (body.size() > most_answer_mib << 20)
    return {.failure = fmt::format("the answer is over the limit of {} MiB", most_answer_mib)};
  // A server that refuses a call before it has read the body resets the stream, and libcurl may then lose the answer's
  // body. The refusal stands.
  if (result != CURLE_OK && status() < 400)
    return {.failure = error_.front() ? error_.data() : curl_easy_strerror(result)};
  Answer answer{status(), std::move(body)};
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &seconds);
  if (seconds > 0)
    answer.retry_after = std::min<std::chrono::seconds>(std::chrono::seconds(seconds), std::chrono::hours(1));
  return answer;
}

std::size_t Transfer::receive(char* data, std::size_t, std::size_t size, void* self) {
  std::string& received = static_cast<Transfer*>(self)->received_;
  received.append(data, size);
  return received.size() > most_answer_mib << 20 ? 0 : size;
}

void Transfer::append(List& list, const std::string& item) {
  curl_slist* head = curl_slist_append(list.get(), item.c_str());
  if (!head) throw std::bad_alloc();
  if (!list) list.reset(head);
}

void Transfer::set_blob(CURLoption option, const std::string& bytes) {
  curl_blob blob{const_cast<char*>(bytes.data()), bytes.size(), CURL_BLOB_COPY};
  curl_easy_setopt(handle(), option, bytes.empty() ? nullptr : &blob);
}

int Transfer::status() const {
  long code = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &code);
  return static_cast<int>(code);
}

}  // namespace troupe::kube
