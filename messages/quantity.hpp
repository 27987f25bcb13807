#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// Kubernetes' quantities, such as `1.5Gi`, `-250m` or `12e6`.
namespace troupe {

// A quantity, in billionths of its unit.
using Nanos = __int128;

inline constexpr Nanos nanos_per_unit = 1'000'000'000;
inline constexpr std::size_t max_quantity_bytes = 256;
inline constexpr int max_quantity_exponent = 100;

enum class QuantityFault : std::uint8_t { None, TooLong, NoNumber, BadSuffix, TooLarge };

struct ParsedQuantity {
  Nanos nanos = 0;  // rounded away from zero. If it is too large: 10^37, with its sign
  QuantityFault fault = QuantityFault::None;
};

ParsedQuantity parse_quantity(std::string_view text);

// None if the text is no quantity, or one of more than 10^28 units.
std::optional<Nanos> parse_nanos(std::string_view text);

// Completes "the quantity ...".
std::string_view quantity_problem(QuantityFault fault);

}  // namespace troupe
