#include "runtime/ldap/secret.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include "runtime/base/address.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/read_file.hpp"
#include "runtime/submissions/user_resolver.hpp"

namespace troupe::ldap {
namespace {

// Its errors quote no value, as they reach the status of any user's pod.
class SecretFiles {
 public:
  explicit SecretFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[noreturn]] void refuse(const char* key, std::string_view problem) const {
    throw LookupFailure(fmt::format("{} {}", (folder_ / key).string(), problem));
  }

  // A key without a default is required.
  std::string text(const char* key, std::string_view default_text = "") const {
    constexpr std::size_t longest = 64 * limits::kibibyte;
    const FileText file = read_file_text(folder_ / key, longest);
    if (file.error && file.error != std::errc::no_such_file_or_directory) {
      refuse(key, "cannot be read: " + file.error.message());
    }
    if (file.text.size() > longest) refuse(key, "is larger than 64 KiB");
    if (absl::StrContains(file.text, '\0')) refuse(key, "has a NUL byte; save it as UTF-8");
    const std::string value(absl::StripAsciiWhitespace(absl::StripPrefix(file.text, "\xEF\xBB\xBF")));
    if (value.empty() && default_text.empty()) refuse(key, "is missing or empty");
    return value.empty() ? std::string(default_text) : value;
  }

  bool flag(const char* key) const {
    bool value = false;
    if (!absl::SimpleAtob(text(key, "false"), &value)) refuse(key, "must be true or false");
    return value;
  }

 private:
  std::filesystem::path folder_;
};

std::string url_in(const SecretFiles& files) {
  const bool uses_tls = files.flag("SSL");
  const std::string written = files.text("Host");
  const std::string host(absl::StripSuffix(absl::StripPrefix(written, "["), "]"));
  const auto is_allowed = [](char each) { return absl::ascii_isalnum(each) || absl::StrContains("-._:", each); };
  if (host.empty() || !std::ranges::all_of(host, is_allowed) || std::ranges::count(host, ':') == 1) {
    files.refuse("Host", "must be a host's name or address, without a scheme or a port");
  }
  int port = 0;
  if (!absl::SimpleAtoi(files.text("Port", uses_tls ? "636" : "389"), &port) || port < 1 || port > 65535) {
    files.refuse("Port", "must be a number from 1 to 65535");
  }
  return (uses_tls ? "ldaps://" : "ldap://") + Address{host, port}.text();
}

}  // namespace

Secret read_secret(const std::filesystem::path& folder) {
  const SecretFiles files(folder);
  Secret secret{.url = url_in(files),
                .bind_user = files.text("BindUser"),
                .bind_password = files.text("BindPassword"),
                .base = files.text("BaseDN"),
                .filter = files.text("Filter", "(&(sAMAccountName=%s))"),
                .group_attribute = files.text("GroupAttr", "memberOf"),
                .verifies = !files.flag("Insecure")};
  if (!absl::StrContains(secret.filter, "%s")) files.refuse("Filter", "must have %s in place of the user's name");
  if (std::error_code error; std::filesystem::exists(folder / "ca.crt", error)) secret.authority = folder / "ca.crt";
  return secret;
}

}  // namespace troupe::ldap
