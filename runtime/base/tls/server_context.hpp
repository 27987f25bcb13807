#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/base/tls/identity.hpp"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming)

namespace troupe {

// OpenSSL's context for a server, which follows its certificate and key files. Any thread may call it.
class ServerContext {
 public:
  // Throws if it cannot use the files. `flags` is as for load_identity(). With `asks_peers`, a client that
  // calls the server by a Service's name, which ends in `.svc`, may show a certificate. Nothing verifies that here.
  ServerContext(TlsFiles files, std::string flags, bool asks_peers = false);

  // The context for a new connection. If the files have changed and cannot be used, this logs why and returns the last
  // good context.
  std::shared_ptr<ssl_ctx_st> current();

 private:
  // What tells one version of a file from the next, also behind a symbolic link.
  using Version = std::array<std::int64_t, 4>;
  using Versions = std::array<Version, 2>;

  Versions versions() const;
  std::shared_ptr<ssl_ctx_st> load() const;

  TlsFiles files_;
  std::string flags_;
  bool asks_peers_;
  std::mutex mutex_;
  Versions loaded_;  // taken before the files are read, so that a write in between is not missed
  std::shared_ptr<ssl_ctx_st> context_;
  std::string last_complaint_;
};

}  // namespace troupe
