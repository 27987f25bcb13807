#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "messages/cel/library/parts.hpp"

// `"%s has %d".format([...])` and `strings.quote`, as version 2 of CEL's string extension writes them.
namespace troupe::cel {
namespace {

constexpr std::size_t max_precision = 100;

Text quote(Text text, Context& context) {
  const std::string escaped = absl::StrReplaceAll({text.data(), text.size()}, {{"\a", "\\a"},
                                                                               {"\b", "\\b"},
                                                                               {"\f", "\\f"},
                                                                               {"\n", "\\n"},
                                                                               {"\r", "\\r"},
                                                                               {"\t", "\\t"},
                                                                               {"\v", "\\v"},
                                                                               {"\\", "\\\\"},
                                                                               {"\"", "\\\""}});
  return context.keep('"' + escaped + '"');
}

Value as_literal(const Value& value, Context& context);

// For `%s`.
Value as_text(const Value& value, Context& context) {
  if (value.is<Null>()) return Text("null");
  if (value.is<Type>()) return value.bytes();
  if (!value.is<List>() && !value.is<Map>()) return call_function("string", {value}, context);
  const Nesting nesting = context.descend();
  const bool is_list = value.is<List>();
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < (is_list ? value.as<List>().size : value.as<Map>().size); ++index) {
    const Value key = is_list ? Text() : as_literal(value.as<Map>().first[index].key, context);
    const Value item =
        as_literal(is_list ? value.as<List>().first[index] : value.as<Map>().first[index].value, context);
    if (item.is<Error>()) return item;
    context.charge(step_cost + key.bytes().size() + item.bytes().size());
    parts.push_back(fmt::format("{}{}{}", key.bytes(), is_list ? "" : ":", item.bytes()));
  }
  if (!is_list) std::ranges::sort(parts);
  const std::string inner = absl::StrJoin(parts, ", ");
  return context.keep(is_list ? '[' + inner + ']' : '{' + inner + '}');
}

// For an item of a list or a map.
Value as_literal(const Value& value, Context& context) {
  const bool is_double = value.is<double>();
  if (is_double && std::isfinite(value.as<double>())) return context.keep(fmt::format("{:f}", value.as<double>()));
  const Value text = as_text(value, context);
  if (text.is<Error>()) return text;
  if (is_double || value.is<Text>()) return quote(text.bytes(), context);
  if (value.is<Bytes>()) return context.keep(fmt::format("b{}", quote(text.bytes(), context)));
  if (value.is<Duration>()) return context.keep(fmt::format("duration(\"{}\")", text.bytes()));
  if (value.is<Timestamp>()) return context.keep(fmt::format("timestamp(\"{}\")", text.bytes()));
  return text;
}

// With commas between the thousands.
std::string as_fixed(double number, std::size_t precision) {
  if (std::isnan(number)) return "NaN";
  std::string digits = std::isinf(number) ? "\u221e" : fmt::format("{:.{}f}", std::abs(number), precision);
  for (std::size_t end = std::min(digits.find('.'), digits.size()); end > 3; end -= 3) digits.insert(end - 3, ",");
  return (number < 0 ? "-" : "") + digits;
}

// As `1.500000×10⁰³`. What is written as the precision is the least width.
std::string as_scientific(double number, std::size_t width) {
  std::string text = as_fixed(number, 0);
  if (std::isfinite(number)) {
    const std::string plain = fmt::format("{:e}", number == 0 ? 0.0 : number);
    const std::size_t mark = plain.find('e');
    text = plain.substr(0, mark) + "×10" + (plain[mark + 1] == '-' ? "⁻" : "");
    constexpr std::array<Text, 10> raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    for (const char digit : plain.substr(mark + 2)) text += raised[digit - '0'];
  }
  return fmt::format("{:>{}}", text, width);
}

Value as_clause(char verb, std::size_t precision, const Value& value, Context& context) {
  if (verb == 's') return as_text(value, context);
  if (verb == 'f' && value.is<double>()) return context.keep(as_fixed(value.as<double>(), precision));
  if (verb == 'e' && value.is<double>()) return context.keep(as_scientific(value.as<double>(), precision));
  if (verb == 'b' && value.is<bool>()) return Text(value.as<bool>() ? "1" : "0");
  if ((verb == 'x' || verb == 'X') && (value.is<Text>() || value.is<Bytes>())) {
    const std::string digits = absl::BytesToHexString({value.bytes().data(), value.bytes().size()});
    return context.keep(verb == 'x' ? digits : absl::AsciiStrToUpper(digits));
  }
  if (Text("dboxX").find(verb) != Text::npos && (value.is<Int>() || value.is<Uint>())) {
    const __int128 number = value.is<Int>() ? __int128{value.as<Int>()} : __int128{value.as<Uint>()};
    return context.keep(fmt::format(fmt::runtime(std::string("{:") + verb + '}'), number));
  }
  return context.fail("\"format\" cannot write a value of type {} as %{}", value.type_name(),
                      absl::ascii_isalpha(verb) ? verb : '?');
}

Value format_string(Text format, List values, Context& context) {
  std::string result;
  std::size_t used = 0;
  for (std::size_t mark = format.find('%'); mark != Text::npos; mark = format.find('%')) {
    result += format.substr(0, mark);
    format.remove_prefix(mark + 1);
    std::size_t precision = 6;
    if (format.starts_with('.')) {
      const auto read = std::from_chars(format.begin() + 1, format.end(), precision);
      if (read.ec != std::errc() || precision > max_precision)
        return context.fail("a precision must be 0 to {}", max_precision);
      format = {read.ptr, format.end()};
    }
    if (format.empty()) return Error{"a format ends within a clause"};
    if (format.front() != '%' && used == values.size) return Error{"a format has more clauses than values"};
    const Value written =
        format.front() == '%' ? Text("%") : as_clause(format.front(), precision, values.first[used++], context);
    if (written.is<Error>()) return written;
    context.charge(written.bytes().size());
    result += written.bytes();
    format.remove_prefix(1);
  }
  return context.keep(result.append(format));
}

}  // namespace

void add_string_format(Library& library) {
  library.function("strings.quote", quote);
  library.method("format", format_string);
}

}  // namespace troupe::cel
