#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "messages/resources.hpp"

namespace troupe {

// Up and Down are for advice: the rounded amount keeps the advice true, and has no fraction, so that it can be copied
// into a configuration.
enum class Rounding : std::uint8_t { Nearest, Up, Down };

struct RoundedAmount {
  Amount amount = 0;
  Rounding rounding = Rounding::Nearest;
};

// Amounts of one type that are read together, in human units: `3.7Gi`, or `0.25` for vcore. Only bytes are rounded, and
// never so far that two different amounts look equal.
std::vector<std::string> human_amounts(std::string_view type, const std::vector<RoundedAmount>& amounts);

inline std::string human_amount(std::string_view type, Amount amount) {
  return human_amounts(type, {{amount}}).front();
}

// Such as `2 vcore, 4Gi memory`.
std::string amounts_in_words(const Resources& resources);

// A share of a whole, such as `43%` or `0.12%`. Only zero is `0%`.
std::string human_share(double share);

}  // namespace troupe
