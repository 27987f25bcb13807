#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "messages/cel/library/parts.hpp"
#include "messages/cel/unicode.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

Int length_of(Text text) { return static_cast<Int>(count_characters(text)); }

// At worst a search compares the whole part at every place.
void charge_search(Text text, Text part, Context& context) { context.charge(text.size() * part.size() / 16); }

Value substring(Text text, Int start, Int end, Context& context) {
  if (start < 0 || start > end || end > length_of(text)) {
    return context.fail("the range from {} to {} is not within {}", start, end, excerpt(text));
  }
  text.remove_prefix(*offset_of_character(text, start));
  return text.substr(0, *offset_of_character(text, end - start));
}

// As in Kubernetes, a start past the end finds nothing, and an empty part is found wherever the search starts.
Value search(Text text, Text part, Int start, bool backwards, Context& context) {
  if (part.empty()) return start;
  if (start < 0) return context.fail("index {} is out of range", start);
  if (start >= length_of(text)) return Int{-1};
  charge_search(text, part, context);
  const std::size_t offset = *offset_of_character(text, start);
  const std::size_t found = backwards ? text.rfind(part, offset) : text.find(part, offset);
  return found == Text::npos ? -1 : length_of(text.substr(0, found));
}

// Into at most `limit` pieces, or any number if that is negative. An empty separator lies between the characters.
List split(Text text, Text separator, Int limit, Context& context) {
  if (limit == 0 || (text.empty() && separator.empty())) return {};
  charge_search(text, separator, context);
  std::vector<Value> pieces;
  while (std::ssize(pieces) + 1 != limit) {
    const std::size_t end = separator.empty() ? first_character_bytes(text) : text.find(separator);
    if (end >= text.size()) break;
    context.charge(step_cost);
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  pieces.emplace_back(text);
  return context.list(pieces);
}

// An empty `old` is found before each character and at the end.
Text replace(Text text, Text old, Text replacement, Int limit, Context& context) {
  charge_search(text, old, context);
  std::string result;
  for (Int done = 0; done != limit; ++done) {
    const bool steps = old.empty() && done > 0;
    const std::size_t found = steps ? first_character_bytes(text) : text.find(old);
    if (found == Text::npos || (steps && text.empty())) break;
    context.charge(replacement.size());
    result.append(text.substr(0, found)).append(replacement);
    text.remove_prefix(found + old.size());
  }
  return context.keep(result.append(text));
}

Value join(List list, Text separator, Context& context) {
  std::string result;
  for (const Value& item : list.items()) {
    if (!item.is<Text>()) return context.fail("\"join\" takes strings, not {}", item.type_name());
    context.charge(1 + separator.size() + item.as<Text>().size());
    result.append(&item == list.first ? "" : separator).append(item.as<Text>());
  }
  return context.keep(result);
}

// Unicode's white space.
Text trim(Text text) {
  static const RE2 blanks(R"([\t-\r\x{85}\pZ]*)");
  static const RE2 up_to_last(R"((?s).*[^\t-\r\x{85}\pZ])");
  re2::StringPiece rest(text.data(), text.size());
  RE2::Consume(&rest, blanks);
  const char* start = rest.data();
  RE2::Consume(&rest, up_to_last);
  return {start, rest.data()};
}

}  // namespace

void add_strings(Library& library) {
  const auto size = [&](auto body) {
    library.function("size", body);
    library.method("size", body);
  };
  size(length_of);
  size([](Bytes bytes) { return static_cast<Int>(bytes.text.size()); });
  size([](List list) { return static_cast<Int>(list.size); });
  size([](Map map) { return Int{map.size}; });

  library.method("startsWith", [](Text text, Text start) { return text.starts_with(start); });
  library.method("endsWith", [](Text text, Text end) { return text.ends_with(end); });
  library.method("contains", [](Text text, Text part, Context& context) {
    charge_search(text, part, context);
    return text.find(part) != Text::npos;
  });
  library.method("indexOf",
                 [](Text text, Text part, Context& context) { return search(text, part, 0, false, context); });
  library.method("indexOf", [](Text text, Text part, Int start, Context& context) {
    return search(text, part, start, false, context);
  });
  library.method("lastIndexOf", [](Text text, Text part, Context& context) {
    return search(text, part, length_of(text) - (part.empty() || text.empty() ? 0 : 1), true, context);
  });
  library.method("lastIndexOf", [](Text text, Text part, Int start, Context& context) {
    return search(text, part, start, true, context);
  });

  library.method("charAt", [](Text text, Int index, Context& context) {
    return substring(text, index, index < length_of(text) ? index + 1 : index, context);
  });
  library.method("substring", substring);
  library.method("substring", [](Text text, Int start, Context& context) {
    return substring(text, start, length_of(text), context);
  });
  library.method("trim", trim);
  library.method("lowerAscii", [](Text text, Context& context) { return context.keep(lower_case(text)); });
  library.method("upperAscii", [](Text text, Context& context) {
    return context.keep(absl::AsciiStrToUpper({text.data(), text.size()}));
  });
  library.method("split", split);
  library.method("split",
                 [](Text text, Text separator, Context& context) { return split(text, separator, -1, context); });
  library.method("replace", replace);
  library.method("replace", [](Text text, Text old, Text replacement, Context& context) {
    return replace(text, old, replacement, -1, context);
  });
  library.method("join", join);
  library.method("join", [](List list, Context& context) { return join(list, "", context); });
}

}  // namespace troupe::cel
