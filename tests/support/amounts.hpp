#pragma once

#include <string>
#include <string_view>

#include <absl/strings/str_split.h>
#include <doctest/doctest.h>

#include "messages/resources.hpp"

namespace troupe {

// Reads `memory:4,vcore:500`; `-` is empty.
inline Resources amounts(std::string_view text) {
  Resources result;
  if (text == "-") return result;
  for (const auto pair : absl::StrSplit(std::string(text), ',')) {
    const auto colon = pair.rfind(':');
    result.set(intern_resource_type(std::string(pair.substr(0, colon))).value(),
               std::stoll(std::string(pair.substr(colon + 1))));
  }
  return result;
}

}  // namespace troupe

template <>
struct doctest::StringMaker<troupe::Resources> {
  static String convert(const troupe::Resources& value) { return to_string(value).c_str(); }
};
