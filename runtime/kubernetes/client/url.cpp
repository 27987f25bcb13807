#include "runtime/kubernetes/client/url.hpp"

#include <memory>

#include <absl/strings/match.h>
#include <arpa/inet.h>
#include <curl/curl.h>

namespace troupe::kube {

std::optional<Url> Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), CURLU_DEFAULT_SCHEME | CURLU_NON_SUPPORT_SCHEME) !=
      CURLUE_OK)
    return std::nullopt;
  const auto part = [&](CURLUPart which) {
    char* found = nullptr;
    curl_url_get(parsed.get(), which, &found, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, void (*)(void*)> owned(found, curl_free);
    return std::string(found ? found : "");
  };
  Url url{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

bool Url::is_loopback() const {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1)
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return host == "[::1]" || absl::EqualsIgnoreCase(host, "localhost");
}

std::string as_url_host(const std::string& host) {
  return host.find(':') == std::string::npos || host.starts_with('[') ? host : "[" + host + "]";
}

}  // namespace troupe::kube
