#include "runtime/ldap/directory.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <mutex>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <ldap.h>

#include "runtime/base/limits.hpp"
#include "runtime/submissions/user_resolver.hpp"

namespace troupe::ldap {
namespace {

constexpr timeval step_timeout{.tv_sec = 3};  // for each of connecting, binding and searching
constexpr int most_entries = 100;

struct Release {
  void operator()(LDAP* connection) const { ldap_unbind_ext_s(connection, nullptr, nullptr); }
  void operator()(LDAPMessage* message) const { ldap_msgfree(message); }
  void operator()(berval** values) const { ldap_value_free_len(values); }
  void operator()(char* text) const { ldap_memfree(text); }
};

template <class Object>
using Owned = std::unique_ptr<Object, Release>;

// The library only reads it.
berval bytes_of(const std::string& text) { return {text.size(), const_cast<char*>(text.data())}; }

std::string filter_for(const Secret& secret, const std::string& user) {
  berval name = bytes_of(user);
  berval escaped{};
  if (ldap_bv2escaped_filter_value(&name, &escaped) != 0) throw std::bad_alloc();
  const Owned<char> owner(escaped.bv_val);
  return absl::StrReplaceAll(secret.filter, {{"%s", {escaped.bv_val, escaped.bv_len}}, {"%%", "%"}});
}

// `ml` for `CN=ml,OU=Groups,DC=example,DC=com`. A value that is no distinguished name is the group's name itself.
std::string group_named_by(berval& value) {
  LDAPDN name = nullptr;
  const absl::Cleanup release = [&] { ldap_dnfree(name); };
  const bool is_dn = ldap_bv2dn(&value, &name, LDAP_DN_FORMAT_LDAPV3) == LDAP_SUCCESS && name != nullptr;
  const berval& group = is_dn ? name[0][0]->la_value : value;
  return {group.bv_val, group.bv_len};
}

class Session {
 public:
  explicit Session(const Secret& secret) : secret_(secret) {
    // The library's global state must be set up by one thread alone.
    static std::mutex initializing;
    const std::scoped_lock lock(initializing);
    LDAP* connection = nullptr;
    const int result = ldap_initialize(&connection, secret.url.c_str());
    connection_.reset(connection);
    check(result, "connect to");
    const int version = LDAP_VERSION3;
    set(LDAP_OPT_PROTOCOL_VERSION, &version);
    set(LDAP_OPT_REFERRALS, LDAP_OPT_OFF);
    set(LDAP_OPT_RESTART, LDAP_OPT_ON);
    set(LDAP_OPT_NETWORK_TIMEOUT, &step_timeout);
    set(LDAP_OPT_TIMEOUT, &step_timeout);
    // Without this, the timeout does not cover the TLS handshake.
    set(LDAP_OPT_CONNECT_ASYNC, LDAP_OPT_ON);
    if (uses_tls()) set_up_tls();
  }

  void bind() {
    berval password = bytes_of(secret_.bind_password);
    check(ldap_sasl_bind_s(connection_.get(), secret_.bind_user.c_str(), LDAP_SASL_SIMPLE, &password, nullptr, nullptr,
                           nullptr),
          "log in to");
  }

  std::vector<std::string> groups_of(const std::string& user) {
    std::array<char*, 2> attributes{bytes_of(secret_.group_attribute).bv_val, nullptr};
    timeval timeout = step_timeout;
    LDAPMessage* message = nullptr;
    const int result = ldap_search_ext_s(connection_.get(), secret_.base.c_str(), LDAP_SCOPE_SUBTREE,
                                         filter_for(secret_, user).c_str(), attributes.data(), 0, nullptr, nullptr,
                                         &timeout, most_entries, &message);
    const Owned<LDAPMessage> answer(message);
    check(result, "search");
    std::vector<std::string> groups{user};
    for (LDAPMessage* entry = ldap_first_entry(connection_.get(), message); entry != nullptr;
         entry = ldap_next_entry(connection_.get(), entry)) {
      add_groups(entry, groups);
    }
    return groups;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool uses_tls() const { return secret_.url.starts_with("ldaps:"); }

  void set(int option, const void* value) {
    check(ldap_set_option(connection_.get(), option, value) == LDAP_OPT_SUCCESS ? LDAP_SUCCESS : LDAP_LOCAL_ERROR,
          "set up a connection to");
  }

  // The connection gets a TLS context of its own, so that no ldap.conf can turn the check off.
  void set_up_tls() {
    const int check_level = secret_.verifies ? LDAP_OPT_X_TLS_DEMAND : LDAP_OPT_X_TLS_NEVER;
    set(LDAP_OPT_X_TLS_REQUIRE_CERT, &check_level);
    char* configured = nullptr;
    ldap_get_option(nullptr, LDAP_OPT_X_TLS_CACERTFILE, static_cast<void*>(&configured));
    const Owned<char> system_authorities(configured);
    if (secret_.verifies) {
      set(LDAP_OPT_X_TLS_CACERTFILE, secret_.authority.empty() ? configured : secret_.authority.c_str());
    }
    const int is_server = 0;
    if (ldap_set_option(connection_.get(), LDAP_OPT_X_TLS_NEWCTX, &is_server) != LDAP_OPT_SUCCESS) {
      throw LookupFailure("the authorities of the directory's certificate cannot be read; give them as PEM in ca.crt");
    }
  }

  // The library gives one code for a refused connection, a silent server and a certificate that is not trusted.
  void check(int result, std::string_view action) const {
    if (result == LDAP_SUCCESS) return;
    // The library may give up a moment before its time.
    const auto nearly_timeout = std::chrono::seconds(step_timeout.tv_sec) - std::chrono::milliseconds(100);
    const bool timed_out = result == LDAP_TIMEOUT || (result < 0 && Clock::now() - opened_ >= nearly_timeout);
    const bool may_be_untrusted = result == LDAP_SERVER_DOWN && uses_tls() && secret_.verifies && !timed_out;
    throw LookupFailure(
        fmt::format("cannot {} {}: {}{}", action, secret_.url, ldap_err2string(timed_out ? LDAP_TIMEOUT : result),
                    may_be_untrusted ? ", or its certificate is not trusted" : ""),
        timed_out);
  }

  // The server may give the attribute another of its names, but it sends no other attribute.
  void add_groups(LDAPMessage* entry, std::vector<std::string>& groups) {
    BerElement* position = nullptr;
    const absl::Cleanup release = [&] { ber_free(position, 0); };
    for (Owned<char> attribute(ldap_first_attribute(connection_.get(), entry, &position)); attribute;
         attribute.reset(ldap_next_attribute(connection_.get(), entry, position))) {
      // Active Directory sends a long list of values in ranges.
      if (absl::StrContains(attribute.get(), ";range=")) {
        throw LookupFailure("the directory sends only a part of the user's groups");
      }
      const Owned<berval*> values(ldap_get_values_len(connection_.get(), entry, attribute.get()));
      for (berval** value = values.get(); value != nullptr && *value != nullptr; ++value) {
        std::string group = group_named_by(**value);
        if (!group.empty() && std::ranges::find(groups, group) == groups.end()) groups.push_back(std::move(group));
        if (groups.size() > limits::groups) {
          throw LookupFailure(fmt::format("the user has more than {} groups", limits::groups));
        }
      }
    }
  }

  const Secret& secret_;
  Clock::time_point opened_ = Clock::now();
  Owned<LDAP> connection_;
};

}  // namespace

std::vector<std::string> groups_in_directory(const Secret& secret, const std::string& user) {
  Session session(secret);
  session.bind();
  return session.groups_of(user);
}

}  // namespace troupe::ldap
