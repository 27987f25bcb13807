#include "runtime/config/quantity.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "messages/flavor.hpp"

namespace troupe::config {
namespace {

struct Unit {
  absl::string_view suffix;
  std::int64_t factor;
};

constexpr std::array<Unit, 13> units{{
    {"", 1},
    {"k", 1'000},
    {"M", 1'000'000},
    {"G", 1'000'000'000},
    {"T", 1'000'000'000'000},
    {"P", 1'000'000'000'000'000},
    {"E", 1'000'000'000'000'000'000},
    {"Ki", 1LL << 10},
    {"Mi", 1LL << 20},
    {"Gi", 1LL << 30},
    {"Ti", 1LL << 40},
    {"Pi", 1LL << 50},
    {"Ei", 1LL << 60},
}};

Amount stored_per_one(std::string_view type) { return plain_name(type) == "vcore" ? 1000 : 1; }

}  // namespace

ParsedQuantity parse_quantity(std::string_view type, std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  const absl::string_view digits = trimmed.substr(0, trimmed.find_first_not_of("0123456789"));
  const absl::string_view suffix = absl::StripLeadingAsciiWhitespace(trimmed.substr(digits.size()));
  if (!suffix.empty() && suffix.front() == '.') {
    return {.problem = "has a fraction; use a smaller unit, such as 1500M for 1.5G or 500m for half a vcore"};
  }
  if (digits.empty()) return {.problem = "must begin with a digit, as in 8 or 16Gi"};

  Amount factor = 1;
  if (suffix == "m") {
    if (stored_per_one(type) == 1) return {.problem = "is in thousandths (m), which only vcore takes"};
  } else {
    const auto* unit = std::find_if(units.begin(), units.end(), [&](const Unit& one) { return one.suffix == suffix; });
    if (unit == units.end())
      return {.problem = "has an unknown suffix; use k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi or Ei"};
    factor = unit->factor * stored_per_one(type);
  }

  std::int64_t number = 0;
  if (!absl::SimpleAtoi(digits, &number) || number > std::numeric_limits<std::int64_t>::max() / factor) {
    return {.problem = "is too large for a signed 64-bit integer"};
  }
  return {.stored = static_cast<std::int64_t>(number * factor)};
}

std::string format_quantity(std::string_view type, Amount stored) {
  if (stored % stored_per_one(type) != 0) return fmt::format("{}m", stored);
  const Amount ones = stored / stored_per_one(type);
  std::string shortest = fmt::format("{}", ones);
  for (const Unit& unit : units) {
    if (ones % unit.factor != 0) continue;
    std::string spelling = fmt::format("{}{}", ones / unit.factor, std::string(unit.suffix));
    if (spelling.size() < shortest.size()) shortest = std::move(spelling);
  }
  return shortest;
}

}  // namespace troupe::config
