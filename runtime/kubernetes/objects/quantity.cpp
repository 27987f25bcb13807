#include "runtime/kubernetes/objects/quantity.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "messages/resources.hpp"
#include "runtime/kubernetes/objects/limits.hpp"

namespace troupe::kube {
namespace {

struct Scale {
  int tens = 0;
  int twos = 0;
};

std::optional<Scale> scale_of(absl::string_view suffix) {
  constexpr std::array<absl::string_view, 10> decimal{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
  constexpr std::array<absl::string_view, 6> binary{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  if (const auto* at = std::find(decimal.begin(), decimal.end(), suffix); at != decimal.end()) {
    return Scale{.tens = 3 * static_cast<int>(at - decimal.begin()) - 9};
  }
  if (const auto* at = std::find(binary.begin(), binary.end(), suffix); at != binary.end()) {
    return Scale{.twos = 10 * static_cast<int>(at - binary.begin()) + 10};
  }
  int exponent = 0;
  const bool good = absl::ascii_tolower(suffix.front()) == 'e' &&
                    suffix.find_first_not_of("+-0123456789", 1) == absl::string_view::npos &&
                    absl::SimpleAtoi(suffix.substr(1), &exponent);
  if (!good || exponent < -max_quantity_exponent || exponent > max_quantity_exponent) return std::nullopt;
  return Scale{.tens = exponent};
}

absl::string_view take_digits(absl::string_view& text) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Long multiplication, so that no digit of a fraction is lost before the rounding.
void multiply(std::string& digits, Amount factor) {
  Amount carry = 0;
  for (std::size_t place = digits.size(); place-- > 0;) {
    carry += (digits[place] - '0') * factor;
    digits[place] = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(static_cast<std::int64_t>(carry)));
}

// `digits` times ten to the `tens`, rounded up.
Quantity rounded_up(std::string_view digits, int tens) {
  constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
  const int length = static_cast<int>(digits.size());
  const int whole = std::max(length + tens, 0);
  Amount amount = 0;
  for (int place = 0; place < whole && amount <= highest; ++place) {
    amount = 10 * amount + (place < length ? digits[place] - '0' : 0);
  }
  if (digits.find_first_not_of('0', whole) != std::string_view::npos) ++amount;
  if (amount > highest) return {highest, "is too large for a signed 64-bit integer"};
  return {static_cast<std::int64_t>(amount)};
}

}  // namespace

Quantity read_quantity(std::string_view text, bool thousandths) {
  if (text.size() > max_quantity_bytes) return {.problem = "is too long"};
  absl::string_view rest = absl::StripAsciiWhitespace({text.data(), text.size()});
  const bool minus = absl::ConsumePrefix(&rest, "-");
  if (!minus) absl::ConsumePrefix(&rest, "+");
  std::string digits(take_digits(rest));
  const absl::string_view fraction = absl::ConsumePrefix(&rest, ".") ? take_digits(rest) : "";
  digits.append(fraction.data(), fraction.size());
  if (digits.empty()) return {.problem = "must begin with a number, as in 500m or 1.5Gi"};
  const std::optional<Scale> scale = scale_of(rest);
  if (!scale) return {.problem = "must end in one of n, u, m, k, M, G, T, P, E, Ki to Ei, or a small exponent"};
  if (minus && digits.find_first_not_of('0') != std::string::npos) return {.problem = "is negative"};
  if (scale->twos > 0) multiply(digits, Amount{1} << scale->twos);
  return rounded_up(digits, scale->tens - static_cast<int>(fraction.size()) + (thousandths ? 3 : 0));
}

}  // namespace troupe::kube
