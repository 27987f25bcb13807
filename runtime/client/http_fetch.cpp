#include "runtime/client/http_fetch.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "runtime/base/curl_handle.hpp"
#include "runtime/base/leader_header.hpp"
#include "runtime/base/read_file.hpp"
#include "runtime/base/unicode.hpp"
#include "runtime/base/url.hpp"

namespace troupe::client {
namespace {

constexpr long connect_seconds = 5;
constexpr std::size_t max_reply_mib = 64;
constexpr std::size_t max_token_bytes = 16'000;

Url server_url(const std::string& server, bool tls) {
  const bool has_scheme = server.find("://") != std::string::npos;
  const std::optional<Url> url =
      Url::parse(has_scheme ? server : fmt::format("{}://{}", tls ? "https" : "http", server));
  if (!url || !url->is_http())
    throw Failure("--server needs HOST:PORT or an http or https URL, such as 127.0.0.1:9080.");
  // Messages show the address, so it may hold no secret.
  if (url->has_userinfo) throw Failure("--server takes no user name or password.");
  if (tls && url->scheme == "http") throw Failure("--ca needs an https address in --server.");
  return *url;
}

// The bearer token, or an empty one if none is given. No message shows the token, nor the file's name, which may be the
// token by mistake.
std::string token_of(const Options& options) {
  if (options.token_file.empty() && options.token.empty()) return {};
  const FileText file =
      options.token_file.empty() ? FileText{options.token} : read_file_text(options.token_file, max_token_bytes);
  if (file.error) throw Failure(fmt::format("Cannot read --token-file: {}.", file.error.message()));
  const std::string token(absl::StripAsciiWhitespace(decode_text(file.text).value_or("")));
  if (token.empty() || file.text.size() > max_token_bytes ||
      !std::all_of(token.begin(), token.end(), absl::ascii_isgraph)) {
    throw Failure(fmt::format("{} must hold one token and nothing else, as `kubectl create token` prints it.",
                              options.token_file.empty() ? "TROUPE_TOKEN" : "--token-file"));
  }
  return token;
}

// A file is read for each request, as the kubelet renews it. A pipe can be read only once.
std::function<std::string()> token_source(const Options& options) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(options.token_file, ignored)) return [options] { return token_of(options); };
  return [token = token_of(options)] { return token; };
}

[[noreturn]] void fail_transfer(CURLcode code, const std::string& url, const std::string& detail) {
  switch (code) {
    case CURLE_COULDNT_CONNECT:
      throw NoListener(
          fmt::format("Nothing listens at {}. Start `troupe serve`, `troupe kube` or `troupe demo`, or give "
                      "its --http address with --server or TROUPE_SERVER.",
                      url));
    case CURLE_PEER_FAILED_VERIFICATION:
      throw Failure(
          fmt::format("The certificate of {} is not trusted ({}). Give its authority with --ca, and use a "
                      "host name that it lists.",
                      url, detail));
    case CURLE_SSL_CACERT_BADFILE:
      throw Failure(fmt::format("--ca needs a readable file of PEM certificates ({}).", detail));
    case CURLE_WRITE_ERROR:
      throw Failure(fmt::format("The reply is over the limit of {} MiB. Ask for less with --limit.", max_reply_mib));
    default:
      throw Outage(
          fmt::format("No HTTP reply from {} ({}). Check that --server is the scheduler's --http or --api address, not "
                      "its gRPC one, and begins with https:// only if it has a certificate.",
                      url, detail));
  }
}

}  // namespace

Fetch http_fetch(const Options& options) {
  const std::string& ca_file = options.ca_file;
  const Url server = server_url(options.server.empty() ? local_server : options.server, !ca_file.empty());
  const auto token = token_source(options);
  if (!token().empty() && server.scheme != "https" && !server.is_loopback()) {
    throw Failure(
        "A token is never sent over plain HTTP, except to loopback. Give the scheduler's --api address as an "
        "https URL, with --ca; or leave out --token-file and unset TROUPE_TOKEN.");
  }
  const auto curl = std::make_shared<CurlHandle>(max_reply_mib << 20);
  curl->set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl->set(CURLOPT_ACCEPT_ENCODING, "gzip");
  curl->set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  curl->set_list(CURLOPT_HTTPHEADER, {"Content-Type: application/json"});
  if (server.is_loopback()) curl->bypass_proxy();
  if (!ca_file.empty()) {
    curl->set(CURLOPT_CAINFO, ca_file.c_str());
    curl->set(CURLOPT_CAPATH, nullptr);
  }
  return [curl, token, url = server.as_written](const std::string& target, const std::string& body) {
    const std::string bearer = token();
    curl->set(CURLOPT_XOAUTH2_BEARER, bearer.empty() ? nullptr : bearer.c_str());
    curl->set(CURLOPT_TIMEOUT, static_cast<long>(reply_time(body).count()));
    if (body.empty()) {
      curl->set(CURLOPT_HTTPGET, 1L);
    } else {
      curl->set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
      curl->set(CURLOPT_POSTFIELDS, body.c_str());
    }
    if (const CURLcode code = curl->perform(url + target); code != CURLE_OK)
      fail_transfer(code, url, curl->describe(code));
    return Reply{curl->status(), curl->take_body(), curl->header(leader_header)};
  };
}

}  // namespace troupe::client
