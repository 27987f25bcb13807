#include "runtime/kubernetes/access/front_proxy.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include <absl/strings/str_split.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "runtime/base/url_coding.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::kube {
namespace {

using Certificates = std::unique_ptr<STACK_OF(X509), void (*)(STACK_OF(X509)*)>;

Certificates certificates_in(const std::string& pem) {
  Certificates all(sk_X509_new_null(), [](STACK_OF(X509) * stack) { sk_X509_pop_free(stack, X509_free); });
  const std::unique_ptr<BIO, int (*)(BIO*)> text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  while (X509* next = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr)) sk_X509_push(all.get(), next);
  ERR_clear_error();
  return all;
}

bool is_client_of(const Certificates& authorities, const Certificates& chain) {
  const std::unique_ptr<X509_STORE_CTX, void (*)(X509_STORE_CTX*)> check(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  if (X509_STORE_CTX_init(check.get(), nullptr, sk_X509_value(chain.get(), 0), chain.get()) != 1) return false;
  X509_STORE_CTX_set0_trusted_stack(check.get(), authorities.get());
  X509_STORE_CTX_set_purpose(check.get(), X509_PURPOSE_SSL_CLIENT);
  X509_STORE_CTX_set_flags(check.get(), X509_V_FLAG_PARTIAL_CHAIN);  // as in Kubernetes, an authority need be no root
  const bool is_valid = X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  return is_valid;
}

// Empty unless it has exactly one.
std::string common_name_of(const X509* certificate) {
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int place = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (place < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, place) >= 0) return {};
  const ASN1_STRING* name = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place));
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(name)),
          static_cast<std::size_t>(ASN1_STRING_length(name))};
}

}  // namespace

Call FrontProxy::settings_call() {
  return {.path = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication",
          .deadline = std::chrono::seconds(5)};
}

std::optional<FrontProxy> FrontProxy::of(const Answer& answer) {
  FrontProxy proxy;
  if (answer.status == 404) return proxy;
  if (!answer.ok()) return std::nullopt;
  try {
    const Json data = Json::parse(answer.body).value("data", Json::object());
    proxy.authority_ = data.value("requestheader-client-ca-file", "");
    const Json names = Json::parse(data.value("requestheader-allowed-names", "null"));
    if (!names.is_null()) names.get_to(proxy.names_);
    return proxy;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

bool FrontProxy::owns(const std::string& certificates) const {
  const Certificates chain = certificates_in(certificates);
  if (sk_X509_num(chain.get()) <= 0 || !is_client_of(certificates_in(authority_), chain)) return false;
  return names_.empty() || std::ranges::count(names_, common_name_of(sk_X509_value(chain.get(), 0))) > 0;
}

// X-Remote-Uid is ignored, as an API server that does not set it passes on the client's own.
ReviewedUser proxied_user(const std::string& headers) {
  const std::string extra = "extra-";
  ReviewedUser user;
  for (const absl::string_view line : absl::StrSplit(headers, '\n', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> header = absl::StrSplit(line, absl::MaxSplits(':', 1));
    const auto& [name, value] = header;
    if (name == "user") user.name = value;
    if (name == "group") user.groups.push_back(value);
    if (name.starts_with(extra)) user.extra[percent_decoded(name.substr(extra.size()))].push_back(value);
  }
  return user;
}

}  // namespace troupe::kube
