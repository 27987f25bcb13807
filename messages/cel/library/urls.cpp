#include <algorithm>
#include <charconv>
#include <map>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "messages/cel/compare.hpp"
#include "messages/cel/library/parts.hpp"
#include "messages/cel/unicode.hpp"
#include "messages/names.hpp"

// Absolute URLs and absolute paths. Like Kubernetes, this is laxer than RFC 3986: a path may have spaces, for one.
namespace troupe::cel {
namespace {

constexpr Cost url_byte_cost = 20;  // splitting is slow, next to comparing or copying

struct UrlParts {
  std::string scheme;
  std::string authority;
  std::string path;
  std::string query;
  std::string fragment;

  std::string host() const { return authority.substr(authority.rfind('@') + 1); }
};

// A request's URL has no fragment, and no authority without a scheme.
UrlParts split_url(Text text, bool as_request) {
  static const RE2 request(R"((?s)(?:([A-Za-z][A-Za-z\d+.-]*):(?://([^/?]*))?)?([^?]*)\??(.*)())");
  static const RE2 whole(R"((?s)(?:([A-Za-z][A-Za-z\d+.-]*):)?(?://([^/?#]*))?([^?#]*)\??([^#]*)#?(.*))");
  UrlParts parts;
  RE2::FullMatch({text.data(), text.size()}, as_request ? request : whole, &parts.scheme, &parts.authority, &parts.path,
                 &parts.query, &parts.fragment);
  if (text.starts_with("///")) parts.path = text.substr(0, text.find_first_of(as_request ? "?" : "?#"));
  return parts;
}

// None if a percent sign lacks its two digits.
std::optional<std::string> unescaped(Text text) {
  std::string plain;
  for (std::size_t mark = text.find('%'); mark != Text::npos; mark = text.find('%')) {
    const Text digits = text.substr(mark + 1, 2);
    unsigned byte = 0;
    if (digits.size() != 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
      return std::nullopt;
    plain.append(text.substr(0, mark)) += static_cast<char>(byte);
    text.remove_prefix(mark + 3);
  }
  return plain.append(text);
}

bool is_opaque(const UrlParts& parts) { return !parts.scheme.empty() && !parts.path.starts_with('/'); }

bool has_valid_parts(const UrlParts& parts) {
  static const RE2 user(R"([\w.:~!$&'()*+,;=%@-]*)");
  // An IPv6 address in brackets, or a name. A name may have colons only if a port ends it.
  static const RE2 host(fmt::format(R"(\[[[:xdigit:]:.]+(%25[\w.~-]+)?\](:\d*)?|({0})*|({0}|:)*:\d*)",
                                    R"([\w.~!$&'()*+,;=<>"\]-]|[^\x00-\x7F]|%[89A-Fa-f][[:xdigit:]])"));
  const std::size_t at = parts.authority.rfind('@');
  const std::string credentials = parts.authority.substr(0, at == Text::npos ? 0 : at);
  return RE2::FullMatch(credentials, user) && unescaped(credentials) && RE2::FullMatch(parts.host(), host) &&
         (is_opaque(parts) || unescaped(parts.path)) && unescaped(parts.fragment);
}

Value make_url(Text text, Context& context) {
  context.charge(url_byte_cost * text.size());
  const UrlParts parts = split_url(text, false);
  if (!is_url(text) || !has_valid_parts(parts)) return not_valid(text, "URL", context);
  return Url{context.keep(lower_case(parts.scheme).append(text.substr(parts.scheme.size())))};
}

UrlParts parts_of(Url url, Context& context) {
  context.charge(url_byte_cost * url.text.size());
  return split_url(url.text, false);
}

std::string host_of(Url url, Context& context) {
  const std::string written = parts_of(url, context).host();
  const std::string plain = unescaped(written).value_or(written);
  return is_utf8(plain) ? plain : written;
}

// Where the port's colon is, or the end.
std::size_t port_mark(Text host) { return host.ends_with(']') ? host.size() : std::min(host.rfind(':'), host.size()); }

// A path that needs no escape stays as it is written. Any other is unescaped, and then escaped in full.
Text escaped_path(Url url, Context& context) {
  const auto plain_with = [](Text more) {
    return [more](char byte) {
      return absl::ascii_isalnum(byte) || Text("-_.~$&+,/:;=@").find(byte) != Text::npos ||
             more.find(byte) != Text::npos;
    };
  };
  const UrlParts parts = parts_of(url, context);
  if (is_opaque(parts)) return "";
  if (std::ranges::all_of(parts.path, plain_with("!'()*[]%"))) return context.keep(parts.path);
  std::string escaped;
  for (const std::string plain = unescaped(parts.path).value_or(""); const char byte : plain) {
    escaped += plain_with("")(byte) ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return context.keep(escaped);
}

// A pair with a semicolon or a bad escape is left out.
Value query_of(Url url, Context& context) {
  std::string query = parts_of(url, context).query;
  std::ranges::replace(query, '+', ' ');
  std::map<std::string, std::vector<Value>> values;
  for (const absl::string_view each : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const Text pair(each.data(), each.size());
    const std::size_t mark = pair.find('=');
    const auto key = unescaped(pair.substr(0, mark));
    const auto value = unescaped(mark == Text::npos ? "" : pair.substr(mark + 1));
    if (!key || !value || pair.find(';') != Text::npos) continue;
    if (!is_utf8(*key) || !is_utf8(*value)) return not_valid(pair, "UTF-8 query", context);
    values[*key].emplace_back(context.keep(*value));
  }
  std::vector<Entry> entries;
  entries.reserve(values.size());
  for (const auto& [key, list] : values) entries.push_back({context.keep(key), context.list(list)});
  return make_map(entries, context);
}

}  // namespace

bool is_url(Text text) {
  if (std::ranges::any_of(text, absl::ascii_iscntrl)) return false;
  const UrlParts parts = split_url(text, true);
  return (!parts.scheme.empty() || text.starts_with('/') || text == "*") && has_valid_parts(parts);
}

void add_urls(Library& library) {
  library.function("url", make_url);
  library.function("isURL", [](Text text, Context& context) {
    context.charge(url_byte_cost * text.size());
    return is_url(text);
  });
  library.method("getScheme", [](Url url, Context& context) { return context.keep(parts_of(url, context).scheme); });
  library.method("getHost", [](Url url, Context& context) { return context.keep(host_of(url, context)); });
  library.method("getHostname", [](Url url, Context& context) {
    const std::string host = host_of(url, context);
    const Text name = Text(host).substr(0, port_mark(host));
    return context.keep(name.starts_with('[') ? name.substr(1, name.size() - 2) : name);
  });
  library.method("getPort", [](Url url, Context& context) {
    const std::string host = host_of(url, context);
    return context.keep(Text(host).substr(std::min(port_mark(host) + 1, host.size())));
  });
  library.method("getEscapedPath", escaped_path);
  library.method("getQuery", query_of);
}

}  // namespace troupe::cel
