#include <vector>

#include <re2/re2.h>

#include "messages/cel/library/parts.hpp"
#include "messages/cel/unicode.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

// At worst a search takes every instruction at every byte.
bool search_regex(const RE2& regex, Text text, std::size_t from, re2::StringPiece* match, Context& context) {
  context.charge((text.size() - from + 1) * regex.ProgramSize() / 4);
  return regex.Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, match, match != nullptr ? 1 : 0);
}

Value matches(Text text, Text pattern, Context& context) {
  const RE2& regex = context.regex(pattern);
  return regex.ok() ? Value(search_regex(regex, text, 0, nullptr, context)) : *regex_error(pattern, context);
}

// An empty match that touches the match before it does not count.
Value find_all(Text text, Text pattern, Int limit, Context& context) {
  const RE2& regex = context.regex(pattern);
  if (!regex.ok()) return *regex_error(pattern, context);
  std::vector<Value> found;
  std::size_t last_end = Text::npos;
  re2::StringPiece match;
  for (std::size_t from = 0; std::ssize(found) != limit && search_regex(regex, text, from, &match, context);) {
    context.charge(step_cost);
    const std::size_t end = match.data() - text.data() + match.size();
    if (end != last_end) {
      if (!is_utf8({match.data(), match.size()})) return Error{"a match ends within a character"};
      found.emplace_back(Text(match.data(), match.size()));
    }
    if (end == text.size()) break;
    last_end = end;
    from = end + (match.empty() ? first_character_bytes(text.substr(end)) : 0);
  }
  return context.list(found);
}

}  // namespace

bool takes_regex(Text function) { return function == "matches" || function == "find" || function == "findAll"; }

std::optional<Error> regex_error(Text pattern, Context& context) {
  const RE2& regex = context.regex(pattern);
  if (regex.ok()) return std::nullopt;
  const Text problem = Text(regex.error()).substr(0, regex.error().find(':'));
  return context.fail("{} is not a valid regular expression ({})", excerpt(pattern), problem);
}

void add_regexes(Library& library) {
  library.function("matches", matches);
  library.method("matches", matches);
  library.method("findAll", find_all);
  library.method("findAll",
                 [](Text text, Text pattern, Context& context) { return find_all(text, pattern, -1, context); });
  library.method("find", [](Text text, Text pattern, Context& context) {
    const Value found = find_all(text, pattern, 1, context);
    if (found.is<Error>()) return found;
    return found.as<List>().size == 0 ? Value(Text()) : *found.as<List>().first;
  });
}

}  // namespace troupe::cel
