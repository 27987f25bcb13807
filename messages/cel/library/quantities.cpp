#include <re2/re2.h>

#include "messages/cel/library/parts.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

Value make_quantity(Text text, Context& context) {
  const ParsedQuantity parsed = parse_quantity(text);
  if (parsed.fault == QuantityFault::None) return Quantity{parsed.nanos};
  return context.fail("the quantity {} {}", excerpt(text), quantity_problem(parsed.fault));
}

// A quantity that is only too large for Troupe is still one, so that is an error and not `false`.
Value is_quantity(Text text, Context& context) {
  static const RE2 with_exponent(R"([-+]?\d*\.?\d*[eE][-+]?\d+)");
  const QuantityFault fault = parse_quantity(text).fault;
  if (fault == QuantityFault::None) return true;
  const bool out_of_reach = fault == QuantityFault::TooLong || fault == QuantityFault::TooLarge ||
                            RE2::FullMatch({text.data(), text.size()}, with_exponent);
  return out_of_reach ? make_quantity(text, context) : false;
}

template <bool subtracts>
Value add_nanos(Quantity left, Quantity right) {
  Nanos result = 0;
  const bool overflows = subtracts ? __builtin_sub_overflow(left.nanos, right.nanos, &result)
                                   : __builtin_add_overflow(left.nanos, right.nanos, &result);
  return overflows ? Value(Error{"a quantity is too large"}) : Quantity{result};
}

Int compare_quantities(Quantity left, Quantity right) {
  return Int{left.nanos > right.nanos} - Int{left.nanos < right.nanos};
}

bool is_integer(Quantity quantity) {
  return static_cast<Int>(quantity.nanos / nanos_per_unit) * nanos_per_unit == quantity.nanos;
}

}  // namespace

void add_quantities(Library& library) {
  library.function("quantity", make_quantity);
  library.function("isQuantity", is_quantity);
  library.function("sign", [](Quantity quantity) { return compare_quantities(quantity, {}); });
  library.method("compareTo", compare_quantities);
  library.method("isGreaterThan", [](Quantity a, Quantity b) { return a.nanos > b.nanos; });
  library.method("isLessThan", [](Quantity a, Quantity b) { return a.nanos < b.nanos; });
  library.method("add", add_nanos<false>);
  library.method("sub", add_nanos<true>);
  library.method("add", [](Quantity a, Int b) { return add_nanos<false>(a, {b * nanos_per_unit}); });
  library.method("sub", [](Quantity a, Int b) { return add_nanos<true>(a, {b * nanos_per_unit}); });
  library.method("isInteger", is_integer);
  library.method("asInteger", [](Quantity quantity) {
    return is_integer(quantity) ? Value(static_cast<Int>(quantity.nanos / nanos_per_unit))
                                : Error{"a quantity is not a 64-bit integer"};
  });
  library.method("asApproximateFloat", [](Quantity quantity) {
    return static_cast<double>(static_cast<long double>(quantity.nanos) / nanos_per_unit);
  });
}

}  // namespace troupe::cel
