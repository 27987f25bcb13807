#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "messages/past_use.hpp"

// The saved form of past use, in a file or a ConfigMap. docs/reference/fair-share.md describes it.
namespace troupe {

inline constexpr int past_use_version = 1;

struct BadPastUse : std::runtime_error {
  BadPastUse(const std::string& cause, bool newer) : std::runtime_error(cause), is_newer(newer) {}

  bool is_newer;  // a newer Troupe has written it, so it must be left alone
};

// With the figures of those who use something brought up to `now`.
std::string past_use_text(const PastUseTables& tables, Time now);
// Throws BadPastUse.
PastUseTables read_past_use(std::string_view text);

}  // namespace troupe
