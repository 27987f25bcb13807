#pragma once

#include <cstddef>

// What one configuration may hold. Each bound is far above real use, and keeps the time and memory that a text can
// cost in proportion to its size. docs/reference/config-files.md lists them; the queue depth is in messages/names.hpp.
namespace troupe::config {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t max_text_bytes = 8 * mebibyte;  // also of all `.gz` keys of a ConfigMap, unpacked
// These three count an alias as a copy of what it stands for.
inline constexpr std::size_t max_expanded_bytes = 32 * mebibyte;
inline constexpr std::size_t max_yaml_nodes = 1'000'000;
inline constexpr std::size_t max_yaml_depth = 450;  // a queue level takes two

inline constexpr std::size_t max_rule_depth = 100;
inline constexpr std::size_t max_patterns = 1000;
inline constexpr std::size_t max_pattern_bytes = std::size_t{64} << 10;  // all of them together
inline constexpr std::size_t max_compiled_pattern_bytes = mebibyte;      // each
inline constexpr std::size_t max_types = 256;
inline constexpr std::size_t max_flavored_types = 512;  // of one partition
inline constexpr std::size_t max_type_length = 512;
inline constexpr std::size_t max_properties = 1000;  // on one queue; every descendant gets a copy
inline constexpr double max_weight = 1e15;           // so that sums of weights stay finite

inline constexpr std::size_t max_errors = 1000;
inline constexpr std::size_t max_warnings = 100;

}  // namespace troupe::config
