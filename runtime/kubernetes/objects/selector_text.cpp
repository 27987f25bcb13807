#include "runtime/kubernetes/objects/selector_text.hpp"

#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/sanitize.hpp"

namespace troupe::kube {
namespace {

bool is_label_key(const std::string& key) {
  static const RE2 subdomain(R"([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)");
  const std::size_t slash = key.find('/');
  const std::string name = key.substr(slash + 1);
  return !name.empty() && is_label_value(name) &&
         (slash == std::string::npos || (slash <= 253 && RE2::FullMatch(key.substr(0, slash), subdomain)));
}

Requirement requirement_as_written(const std::string& text) {
  using enum Requirement::Test;
  static const RE2 presence(R"((!?)\s*([^\s!=<>(),]+))");
  static const RE2 comparison(R"(([^\s!=<>(),]+)\s*(==|=|!=|<|>)\s*([^\s!=<>(),]*))");
  static const RE2 membership(R"(([^\s!=<>(),]+)\s+(in|notin)\s*\(([^()]*)\))");
  std::string key;
  std::string sign;
  std::string values;
  if (RE2::FullMatch(text, presence, &sign, &key)) return {key, sign.empty() ? Exists : Absent};
  if (!RE2::FullMatch(text, comparison, &key, &sign, &values) &&
      !RE2::FullMatch(text, membership, &key, &sign, &values)) {
    throw std::invalid_argument(fmt::format(
        "{} is not of the form KEY=VALUE, KEY!=VALUE, KEY in (A,B), KEY notin (A,B), KEY, !KEY, KEY<N or KEY>N",
        excerpt(text)));
  }
  Requirement requirement{key, sign == "!=" || sign == "notin" ? NotIn : In, absl::StrSplit(values, ',')};
  if (sign == "<" || sign == ">") requirement.test = sign == "<" ? Less : Greater;
  for (std::string& value : requirement.values) absl::StripAsciiWhitespace(&value);
  return requirement;
}

Requirement parse_requirement(const std::string& text) {
  using enum Requirement::Test;
  Requirement requirement = requirement_as_written(std::string(absl::StripAsciiWhitespace(text)));
  if (!is_label_key(requirement.key)) throw std::invalid_argument(excerpt(requirement.key) + " is no label's key");
  for (const std::string& value : requirement.values) {
    if (!is_label_value(value)) throw std::invalid_argument(excerpt(value) + " is no label's value");
    const bool compares = requirement.test == Less || requirement.test == Greater;
    if (std::int64_t number = 0; compares && !absl::SimpleAtoi(value, &number)) {
      throw std::invalid_argument(excerpt(value) + " is no whole number");
    }
  }
  return requirement;
}

}  // namespace

Selector parse_selector(const std::string& text) {
  Selector selector;
  std::string part;
  bool in_list = false;
  for (const char letter : text) {
    if (letter == '(' || letter == ')') in_list = letter == '(';
    if (letter == ',' && !in_list) {
      selector.push_back(parse_requirement(std::exchange(part, "")));
    } else {
      part += letter;
    }
  }
  selector.push_back(parse_requirement(part));
  return selector;
}

}  // namespace troupe::kube
