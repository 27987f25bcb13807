#pragma once

#include <optional>
#include <string>

namespace troupe::kube {

struct Url {
  std::string scheme;  // In lower case.
  std::string host;    // An IPv6 address has its brackets.
  std::string port;    // The scheme's own if none is written; empty if it has none.
  std::string path;    // Without a final slash.

  // A missing scheme is https.
  static std::optional<Url> parse(const std::string& text);

  bool is_loopback() const;
  std::string text() const { return scheme + "://" + host + ":" + port + path; }
};

// `host`, in brackets if it is an IPv6 address.
std::string as_url_host(const std::string& host);

}  // namespace troupe::kube
