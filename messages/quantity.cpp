#include "messages/quantity.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

namespace troupe {
namespace {

struct QuantityScale {
  int tens = 0;
  int twos = 0;
};

std::optional<QuantityScale> scale_of(absl::string_view suffix) {
  constexpr std::array<absl::string_view, 10> decimal{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
  constexpr std::array<absl::string_view, 6> binary{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  if (const auto* at = std::find(decimal.begin(), decimal.end(), suffix); at != decimal.end()) {
    return QuantityScale{.tens = 3 * static_cast<int>(at - decimal.begin()) - 9};
  }
  if (const auto* at = std::find(binary.begin(), binary.end(), suffix); at != binary.end()) {
    return QuantityScale{.twos = 10 * static_cast<int>(at - binary.begin()) + 10};
  }
  int exponent = 0;
  const bool good = absl::ascii_tolower(suffix.front()) == 'e' &&
                    suffix.find_first_not_of("+-0123456789", 1) == absl::string_view::npos &&
                    absl::SimpleAtoi(suffix.substr(1), &exponent);
  if (!good || exponent < -max_quantity_exponent || exponent > max_quantity_exponent) return std::nullopt;
  return QuantityScale{.tens = exponent};
}

absl::string_view take_digits(absl::string_view& text) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Long multiplication, so that no digit of a fraction is lost before the rounding.
void multiply(std::string& digits, Nanos factor) {
  Nanos carry = 0;
  for (std::size_t place = digits.size(); place-- > 0;) {
    carry += (digits[place] - '0') * factor;
    digits[place] = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(static_cast<std::int64_t>(carry)));
}

// `digits` times ten to the `tens`, rounded up.
ParsedQuantity rounded_up(std::string_view digits, int tens) {
  constexpr Nanos highest = 10 * nanos_per_unit * nanos_per_unit * nanos_per_unit * nanos_per_unit;
  const int length = static_cast<int>(digits.size());
  const int whole = std::max(length + tens, 0);
  Nanos nanos = 0;
  for (int place = 0; place < whole && nanos <= highest; ++place) {
    nanos = 10 * nanos + (place < length ? digits[place] - '0' : 0);
  }
  if (digits.find_first_not_of('0', whole) != std::string_view::npos) ++nanos;
  if (nanos > highest) return {highest, QuantityFault::TooLarge};
  return {nanos};
}

}  // namespace

ParsedQuantity parse_quantity(std::string_view text) {
  if (text.size() > max_quantity_bytes) return {.fault = QuantityFault::TooLong};
  absl::string_view rest(text.data(), text.size());
  const bool minus = absl::ConsumePrefix(&rest, "-");
  if (!minus) absl::ConsumePrefix(&rest, "+");
  std::string digits(take_digits(rest));
  const absl::string_view fraction = absl::ConsumePrefix(&rest, ".") ? take_digits(rest) : "";
  digits.append(fraction.data(), fraction.size());
  if (digits.empty()) return {.fault = QuantityFault::NoNumber};
  const std::optional<QuantityScale> scale = scale_of(rest);
  if (!scale) return {.fault = QuantityFault::BadSuffix};
  if (scale->twos > 0) multiply(digits, Nanos{1} << scale->twos);
  ParsedQuantity parsed = rounded_up(digits, scale->tens - static_cast<int>(fraction.size()) + 9);
  if (minus) parsed.nanos = -parsed.nanos;
  return parsed;
}

std::optional<Nanos> parse_nanos(std::string_view text) {
  const ParsedQuantity parsed = parse_quantity(text);
  if (parsed.fault != QuantityFault::None) return std::nullopt;
  return parsed.nanos;
}

std::string_view quantity_problem(QuantityFault fault) {
  switch (fault) {
    case QuantityFault::None:
      break;
    case QuantityFault::TooLong:
      return "is too long";
    case QuantityFault::NoNumber:
      return "must begin with a number, as in 500m or 1.5Gi";
    case QuantityFault::BadSuffix:
      return "must end in one of n, u, m, k, M, G, T, P, E, Ki to Ei, or a small exponent";
    case QuantityFault::TooLarge:
      return "is too large";
  }
  return "";
}

}  // namespace troupe
