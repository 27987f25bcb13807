#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "messages/resources.hpp"

namespace troupe::config {

struct ParsedQuantity {
  std::int64_t stored = 0;   // vcore in thousandths, every other type in ones
  std::string_view problem;  // empty if the text is good; else it completes "the quantity ..."
};

ParsedQuantity parse_quantity(std::string_view type, std::string_view text);

// Whether a maximum of 0 forbids the type even with no amount above zero beside it. Templates of queue files carry
// `vcore: 0` and `memory: 0` for "no limit".
inline bool lone_zero_forbids(std::string_view type) { return type != "vcore" && type != "memory"; }

// `cpu` as `vcore`, and `cpu@FLAVOR` as `vcore@FLAVOR`.
inline std::string as_vcore(std::string_view cpu) { return std::string("vcore").append(cpu.substr(3)); }

// The shortest exact spelling of a stored amount: `3Gi`, `250M`, `1500m`.
std::string format_quantity(std::string_view type, Amount stored);

}  // namespace troupe::config
