#include <algorithm>

#include "messages/cel/compare.hpp"
#include "messages/cel/library/parts.hpp"

namespace troupe::cel {
namespace {

template <class Whole>
Value narrowed(__int128 exact) {
  const auto narrow = static_cast<Whole>(exact);
  return narrow == exact ? Value(narrow) : overflow;
}

template <class Whole>
void add_whole_arithmetic(Library& library) {
  library.function("+", [](Whole a, Whole b) { return narrowed<Whole>(__int128{a} + b); });
  library.function("-", [](Whole a, Whole b) { return narrowed<Whole>(__int128{a} - b); });
  library.function("*", [](Whole a, Whole b) {
    Whole product = 0;
    return __builtin_mul_overflow(a, b, &product) ? overflow : Value(product);
  });
  library.function(
      "/", [](Whole a, Whole b) { return b == 0 ? Error{"division by zero"} : narrowed<Whole>(__int128{a} / b); });
  library.function("%", [](Whole a, Whole b) -> Value {
    if (b == 0) return Error{"modulus by zero"};
    return narrowed<Whole>(__int128{a} / b).template is<Error>() ? overflow : Value(a % b);
  });
}

template <bool if_less, bool if_equal, bool if_greater>
Value relation(const Value& left, const Value& right, Context& context) {
  const std::partial_ordering found = order(left, right, context);
  if (std::is_lt(found)) return if_less;
  if (std::is_eq(found)) return if_equal;
  return std::is_gt(found) ? Value(if_greater) : unordered(left, right, context);
}

// As in Kubernetes, values that `==` refuses for their types are unequal.
Value differ(const Value& left, const Value& right, Context& context) {
  if (left.variant().index() != right.variant().index()) return !is_equal(left, right, context);
  const Value same = equal(left, right, context);
  return same.is<Error>() ? same : !same.as<bool>();
}

Text joined(Text left, Text right, Context& context) { return context.keep(std::string(left).append(right)); }

}  // namespace

void add_operators(Library& library) {
  library.function("!", [](bool a) { return !a; });
  library.function("==", equal);
  library.function("!=", differ);
  library.function("<", relation<true, false, false>);
  library.function("<=", relation<true, true, false>);
  library.function(">", relation<false, false, true>);
  library.function(">=", relation<false, true, true>);
  library.function("in", [](const Value& wanted, List list, Context& context) {
    return std::ranges::any_of(list.items(), [&](const Value& item) { return is_equal(wanted, item, context); });
  });
  library.function("in",
                   [](const Value& key, Map map, Context& context) { return find(map, key, context) != nullptr; });

  add_whole_arithmetic<Int>(library);
  add_whole_arithmetic<Uint>(library);
  library.function("-", [](Int a) { return narrowed<Int>(-__int128{a}); });
  library.function("-", [](double a) { return -a; });
  library.function("+", [](double a, double b) { return a + b; });
  library.function("-", [](double a, double b) { return a - b; });
  library.function("*", [](double a, double b) { return a * b; });
  library.function("/", [](double a, double b) { return a / b; });

  library.function("+", joined);
  library.function("+", [](Bytes a, Bytes b, Context& context) { return Bytes{joined(a.text, b.text, context)}; });
  library.function("+", [](List a, List b, Context& context) {
    const std::span<Value> both = context.values(a.size + b.size);
    std::ranges::copy(b.items(), std::ranges::copy(a.items(), both.begin()).out);
    return List{both.data(), both.size()};
  });
}

}  // namespace troupe::cel
