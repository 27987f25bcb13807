#include <algorithm>
#include <charconv>

#include <arpa/inet.h>

#include "messages/cel/library/parts.hpp"

// IP addresses, and networks in CIDR notation.
namespace troupe::cel {
namespace {

constexpr std::size_t v4_bytes = 4;
constexpr std::size_t v6_bytes = 16;

// Zones, leading zeros and IPv4 addresses that are mapped into IPv6 are not allowed.
std::optional<std::string> read_address(Text text) {
  const bool v6 = text.find(':') != Text::npos;
  std::string bytes(v6 ? v6_bytes : v4_bytes, '\0');
  const bool good =
      text.find('\0') == Text::npos && inet_pton(v6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) == 1;
  if (!good || bytes.starts_with(std::string(10, '\0') + "\xFF\xFF")) return std::nullopt;
  return bytes;
}

std::optional<std::string> read_network(Text text) {
  const std::size_t slash = text.find('/');
  const std::optional<std::string> address = read_address(text.substr(0, slash));
  if (!address || slash == Text::npos) return std::nullopt;
  const Text digits = text.substr(slash + 1);
  std::size_t length = 0;
  std::from_chars(digits.begin(), digits.end(), length);
  if (std::to_string(length) != digits || length > 8 * address->size()) return std::nullopt;
  return *address + static_cast<char>(length);
}

Value make_ip(Text text, Context& context) {
  const auto bytes = read_address(text);
  return bytes ? Value(Ip{context.keep(*bytes)}) : not_valid(text, "IP address", context);
}

Value make_cidr(Text text, Context& context) {
  const auto bytes = read_network(text);
  return bytes ? Value(Cidr{context.keep(*bytes)}) : not_valid(text, "CIDR", context);
}

unsigned octet(Text bytes, std::size_t index) { return static_cast<unsigned char>(bytes[index]); }
unsigned group(Ip ip, std::size_t index) { return octet(ip.text, 2 * index) << 8 | octet(ip.text, 2 * index + 1); }
bool is_v4(Ip ip) { return ip.text.size() == v4_bytes; }
Ip address_of(Cidr cidr) { return {cidr.text.substr(0, cidr.text.size() - 1)}; }
Int prefix_length(Cidr cidr) { return octet(cidr.text, cidr.text.size() - 1); }

// inet_ntop ends some IPv6 addresses in dotted decimals, which is not their canonical form.
std::string write_address(Ip ip) {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  std::string text = inet_ntop(is_v4(ip) ? AF_INET : AF_INET6, ip.text.data(), buffer.data(), buffer.size());
  if (is_v4(ip) || text.find('.') == std::string::npos) return text;
  return fmt::format("{}:{:x}:{:x}", text.substr(0, text.rfind(':')), group(ip, 6), group(ip, 7));
}

std::string masked(Ip ip, Int length) {
  std::string bytes(ip.text);
  for (char& byte : bytes) {
    byte = static_cast<char>(byte & 0xFF00 >> std::clamp<Int>(length, 0, 8));
    length -= 8;
  }
  return bytes;
}

bool contains_ip(Cidr cidr, Ip ip) {
  return masked(address_of(cidr), prefix_length(cidr)) == masked(ip, prefix_length(cidr));
}

bool contains_cidr(Cidr outer, Cidr inner) {
  return prefix_length(outer) <= prefix_length(inner) && contains_ip(outer, address_of(inner));
}

bool is_unspecified(Ip ip) { return ip.text.find_first_not_of('\0') == Text::npos; }
bool is_loopback(Ip ip) { return is_v4(ip) ? octet(ip.text, 0) == 127 : ip.text == std::string(15, '\0') + '\1'; }
bool is_link_local_unicast(Ip ip) { return is_v4(ip) ? group(ip, 0) == 0xA9FE : (group(ip, 0) & 0xFFC0) == 0xFE80; }

bool is_link_local_multicast(Ip ip) {
  return is_v4(ip) ? group(ip, 0) == 0xE000 && octet(ip.text, 2) == 0 : (group(ip, 0) & 0xFF0F) == 0xFF02;
}

bool is_global_unicast(Ip ip) {
  const bool to_many =
      is_v4(ip) ? octet(ip.text, 0) >> 4 == 0xE || ip.text == "\xFF\xFF\xFF\xFF" : octet(ip.text, 0) == 0xFF;
  return !to_many && !is_unspecified(ip) && !is_loopback(ip) && !is_link_local_unicast(ip);
}

}  // namespace

void add_addresses(Library& library) {
  library.function("ip", make_ip);
  library.function("isIP", [](Text text) { return read_address(text).has_value(); });
  library.function("ip.isCanonical", [](Text text, Context& context) {
    const Value ip = make_ip(text, context);
    return ip.is<Error>() ? ip : write_address(ip.as<Ip>()) == text;
  });
  library.function("string", [](Ip ip, Context& context) { return context.keep(write_address(ip)); });
  library.method("family", [](Ip ip) { return Int{is_v4(ip) ? 4 : 6}; });
  library.method("isUnspecified", is_unspecified);
  library.method("isLoopback", is_loopback);
  library.method("isLinkLocalUnicast", is_link_local_unicast);
  library.method("isLinkLocalMulticast", is_link_local_multicast);
  library.method("isGlobalUnicast", is_global_unicast);

  library.function("cidr", make_cidr);
  library.function("isCIDR", [](Text text) { return read_network(text).has_value(); });
  library.function("string", [](Cidr cidr, Context& context) {
    return context.keep(fmt::format("{}/{}", write_address(address_of(cidr)), prefix_length(cidr)));
  });
  library.method("ip", address_of);
  library.method("prefixLength", prefix_length);
  library.method("masked", [](Cidr cidr, Context& context) {
    return Cidr{context.keep(masked(address_of(cidr), prefix_length(cidr)) + cidr.text.back())};
  });
  library.method("containsIP", contains_ip);
  library.method("containsIP", [](Cidr cidr, Text text, Context& context) {
    const Value ip = make_ip(text, context);
    return ip.is<Error>() ? ip : contains_ip(cidr, ip.as<Ip>());
  });
  library.method("containsCIDR", contains_cidr);
  library.method("containsCIDR", [](Cidr cidr, Text text, Context& context) {
    const Value inner = make_cidr(text, context);
    return inner.is<Error>() ? inner : contains_cidr(cidr, inner.as<Cidr>());
  });
}

}  // namespace troupe::cel
