#include "runtime/base/tls/server_context.hpp"

#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#include "runtime/base/log.hpp"

namespace troupe {
namespace {

// Only the API server and the other replicas use such a name. A browser that is asked for a certificate prompts its
// user.
int ask_peer_for_certificate(SSL* session, int* /*alert*/, void* /*argument*/) {
  const char* name = SSL_get_servername(session, TLSEXT_NAMETYPE_host_name);
  if (name != nullptr && std::string_view(name).ends_with(".svc"))
    SSL_set_verify(session, SSL_VERIFY_PEER, [](int /*verified*/, X509_STORE_CTX* /*chain*/) { return 1; });
  return SSL_TLSEXT_ERR_OK;
}

void ask_peers(SSL_CTX* context) {
  constexpr long max_chain_bytes = 16L << 10U;
  constexpr unsigned char session_context = 1;  // OpenSSL resumes no session with a certificate without one
  SSL_CTX_set_max_cert_list(context, max_chain_bytes);
  SSL_CTX_set_session_id_context(context, &session_context, 1);
  SSL_CTX_set_tlsext_servername_callback(context, ask_peer_for_certificate);
}

}  // namespace

ServerContext::ServerContext(TlsFiles files, std::string flags, bool asks_peers)
    : files_(std::move(files)),
      flags_(std::move(flags)),
      asks_peers_(asks_peers),
      loaded_(versions()),
      context_(load()) {}

std::shared_ptr<SSL_CTX> ServerContext::current() {
  const std::scoped_lock lock(mutex_);
  const Versions now = versions();
  if (now == loaded_) return context_;
  try {
    context_ = load();
    loaded_ = now;
    last_complaint_.clear();
    log(Logger::Core, LogLevel::Info, "loaded the new certificate in " + files_.certificate);
  } catch (const std::runtime_error& failure) {
    if (std::exchange(last_complaint_, failure.what()) != failure.what()) {
      log(Logger::Core, LogLevel::Warning, "the old certificate stays in use: " + last_complaint_);
    }
  }
  return context_;
}

ServerContext::Versions ServerContext::versions() const {
  const auto version_of = [](const std::string& path) -> Version {
    struct stat facts{};
    if (stat(path.c_str(), &facts) != 0) return {};
    return {static_cast<std::int64_t>(facts.st_ino), facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
  };
  return {version_of(files_.certificate), version_of(files_.key)};
}

std::shared_ptr<SSL_CTX> ServerContext::load() const {
  load_identity(files_, flags_);  // for its messages, which are clearer than OpenSSL's
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (!context || SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) != 1 ||
      SSL_CTX_use_certificate_chain_file(context.get(), files_.certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(context.get(), files_.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    ERR_clear_error();
    throw std::runtime_error(
        fmt::format("{}-cert {}: OpenSSL refuses it; is its key too weak?", flags_, files_.certificate));
  }
  // The cache would grow with each handshake. Clients can still resume with tickets.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  if (asks_peers_) ask_peers(context.get());
  return context;
}

}  // namespace troupe
