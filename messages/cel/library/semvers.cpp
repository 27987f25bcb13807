#include <algorithm>
#include <charconv>

#include <re2/re2.h>

#include "messages/cel/library/parts.hpp"

// Versions as semver.org defines them.
namespace troupe::cel {
namespace {

// Removes the text up to the separator, and that.
Text take_until(Text& text, char separator) {
  const Text taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

bool is_numeric(Text identifier) { return identifier.find_first_not_of("0123456789") == Text::npos; }

bool is_semver(Text text) {
  static const RE2 form([] {
    const std::string number = R"((?:0|[1-9]\d*))";
    const std::string identifier = "(?:" + number + R"(|\d*[A-Za-z-][\dA-Za-z-]*))";
    return fmt::format(R"({0}\.{0}\.{0}(?:-{1}(?:\.{1})*)?(?:\+{2}(?:\.{2})*)?)", number, identifier,
                       R"([\dA-Za-z-]+)");
  }());
  return RE2::FullMatch({text.data(), text.size()}, form);
}

// Drops a leading `v` and leading zeros, and adds a missing minor and patch.
Text normalised(Text text, Context& context) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::size_t given = std::min<std::size_t>(std::ranges::count(text, '.'), 2) + 1;
  std::string result;
  for (std::size_t place = 0; place < 3; ++place) {
    Text part = place < 2 ? take_until(text, '.') : text;
    while (part.size() > 1 && part[0] == '0' && is_numeric(part.substr(1, 1))) part.remove_prefix(1);
    result.append(place == 0 ? "" : ".").append(place < given ? part : "0");
  }
  return context.keep(result);
}

// Numbers have no leading zeros, so the longer is the greater. They come before words.
std::strong_ordering compare_identifiers(Text left, Text right) {
  while (!left.empty() && !right.empty()) {
    const auto rank = [](Text each) { return std::pair(is_numeric(each) ? each.size() : Text::npos, each); };
    if (const auto found = rank(take_until(left, '.')) <=> rank(take_until(right, '.')); std::is_neq(found))
      return found;
  }
  return left.size() <=> right.size();
}

Int compare_semvers(Semver left, Semver right) {
  std::strong_ordering found = compare_identifiers(take_until(left.text, '-'), take_until(right.text, '-'));
  if (std::is_eq(found)) found = left.text.empty() <=> right.text.empty();  // a pre-release comes first
  if (std::is_eq(found)) found = compare_identifiers(left.text, right.text);
  return Int{std::is_gt(found)} - Int{std::is_lt(found)};
}

template <int place>
Value semver_number(Semver version) {
  for (int skipped = 0; skipped < place; ++skipped) take_until(version.text, '.');
  Int number = 0;
  return std::from_chars(version.text.begin(), version.text.end(), number).ec == std::errc() ? Value(number) : overflow;
}

}  // namespace

Value make_semver(Text text, Context& context) {
  context.charge(text.size());
  return is_semver(text) ? Value(Semver{text.substr(0, text.find('+'))}) : not_valid(text, "semantic version", context);
}

void add_semvers(Library& library) {
  library.function("semver", make_semver);
  library.function("semver", [](Text text, bool normalise, Context& context) {
    return make_semver(normalise ? normalised(text, context) : text, context);
  });
  library.function("isSemver", is_semver);
  library.function("isSemver", [](Text text, bool normalise, Context& context) {
    return is_semver(normalise ? normalised(text, context) : text);
  });
  library.method("major", semver_number<0>);
  library.method("minor", semver_number<1>);
  library.method("patch", semver_number<2>);
  library.method("compareTo", compare_semvers);
  library.method("isGreaterThan", [](Semver a, Semver b) { return compare_semvers(a, b) > 0; });
  library.method("isLessThan", [](Semver a, Semver b) { return compare_semvers(a, b) < 0; });
}

}  // namespace troupe::cel
