#include "runtime/kubernetes/objects/quantity.hpp"

#include <limits>

#include <absl/strings/ascii.h>

#include "messages/quantity.hpp"

namespace troupe::kube {

Quantity read_quantity(std::string_view text, bool thousandths) {
  if (text.size() > max_quantity_bytes) return {.problem = quantity_problem(QuantityFault::TooLong)};
  const absl::string_view stripped = absl::StripAsciiWhitespace({text.data(), text.size()});
  const auto [nanos, fault] = parse_quantity({stripped.data(), stripped.size()});
  if (fault != QuantityFault::None && fault != QuantityFault::TooLarge) return {.problem = quantity_problem(fault)};
  if (nanos < 0) return {.problem = "is negative"};
  constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
  const Nanos unit = thousandths ? nanos_per_unit / 1000 : nanos_per_unit;
  const Nanos amount = (nanos + unit - 1) / unit;
  if (amount > highest) return {highest, "is too large for a signed 64-bit integer"};
  return {static_cast<std::int64_t>(amount)};
}

}  // namespace troupe::kube
