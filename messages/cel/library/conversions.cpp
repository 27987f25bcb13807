#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <absl/strings/charconv.h>

#include "messages/cel/library/parts.hpp"
#include "messages/cel/unicode.hpp"

namespace troupe::cel {
namespace {

// from_chars takes no plus sign.
Text without_plus(Text text) { return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text; }

template <class Whole>
Value read_whole(Text text, Context& context) {
  const Text digits = std::is_signed_v<Whole> ? without_plus(text) : text;
  Whole number = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), number);
  if (read.ec == std::errc() && read.ptr == digits.end()) return number;
  return not_valid(text, Value(number).type_name(), context);
}

Value read_double(Text text, Context& context) {
  const Text digits = without_plus(text);
  double number = 0;
  const auto read = absl::from_chars(digits.begin(), digits.end(), number);
  const bool underflows = read.ec == std::errc::result_out_of_range && number == 0;
  if ((read.ec == std::errc() || underflows) && read.ptr == digits.end()) return number;
  return not_valid(text, "double", context);
}

Value read_bool(Text text, Context& context) {
  const auto is_any = [&](std::initializer_list<Text> words) { return std::ranges::find(words, text) != words.end(); };
  if (is_any({"true", "True", "TRUE", "t", "T", "1"})) return true;
  if (is_any({"false", "False", "FALSE", "f", "F", "0"})) return false;
  return not_valid(text, "bool", context);
}

Text write_double(double number, Context& context) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  std::array<char, 32> text{};
  return context.keep({text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::general).ptr});
}

}  // namespace

void add_conversions(Library& library) {
  library.function("dyn", [](const Value& value) { return value; });
  library.function("type", [](const Value& value) { return Type{value.type_name()}; });

  library.function("bool", [](bool value) { return value; });
  library.function("bool", read_bool);

  library.function("int", [](Int value) { return value; });
  library.function("int", [](Uint value) {
    return value > std::numeric_limits<Int>::max() ? overflow : Value(static_cast<Int>(value));
  });
  library.function("int",
                   [](double value) { return std::abs(value) < 0x1p63 ? Value(static_cast<Int>(value)) : overflow; });
  library.function("int", read_whole<Int>);

  library.function("uint", [](Uint value) { return value; });
  library.function("uint", [](Int value) { return value < 0 ? overflow : Value(static_cast<Uint>(value)); });
  library.function(
      "uint", [](double value) { return value >= 0 && value < 0x1p64 ? Value(static_cast<Uint>(value)) : overflow; });
  library.function("uint", read_whole<Uint>);

  library.function("double", [](double value) { return value; });
  library.function("double", [](Int value) { return static_cast<double>(value); });
  library.function("double", [](Uint value) { return static_cast<double>(value); });
  library.function("double", read_double);

  library.function("string", [](Text value) { return value; });
  library.function("string", [](bool value) { return Text(value ? "true" : "false"); });
  library.function("string", [](Int value, Context& context) { return context.keep(std::to_string(value)); });
  library.function("string", [](Uint value, Context& context) { return context.keep(std::to_string(value)); });
  library.function("string", write_double);
  library.function("string", [](Bytes value, Context& context) {
    return is_utf8(value.text) ? Value(value.text) : not_valid(value.text, "UTF-8 string", context);
  });

  library.function("bytes", [](Bytes value) { return value; });
  library.function("bytes", [](Text value) { return Bytes{value}; });
}

}  // namespace troupe::cel
