#include "runtime/config/yaml_scalar.hpp"

#include <charconv>
#include <cmath>
#include <string>

#include <absl/strings/numbers.h>

#include "messages/names.hpp"

namespace troupe::config {
namespace {

std::string without_separators(std::string_view text) {
  std::string digits = lower_case(text);
  if (!digits.starts_with('_')) std::erase(digits, '_');
  return digits;
}

std::optional<std::uint64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  int base = text.starts_with('0') ? 8 : 10;
  for (const auto& [prefix, its_base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(2);
    base = its_base;
    break;
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "y" || word == "on") return true;
  if (word == "false" || word == "no" || word == "n" || word == "off") return false;
  return std::nullopt;
}

std::optional<std::uint64_t> parse_whole_number(std::string_view text) {
  if (const auto integer = parse_integer(without_separators(text))) return integer;
  const auto number = parse_number(text);
  if (!number || *number < 0 || *number >= 0x1p64 || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::uint64_t>(*number);
}

std::optional<double> parse_number(std::string_view text) {
  const std::string digits = without_separators(text);
  if (const auto integer = parse_integer(digits)) return static_cast<double>(*integer);
  double value = 0;
  return absl::SimpleAtod(digits, &value) && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace troupe::config
