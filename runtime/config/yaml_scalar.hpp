#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// What an unquoted scalar means. The older YAML 1.1 spellings count too, because existing queue files may use them.
namespace troupe::config {

// `true`, `yes`, `on` and their opposites.
std::optional<bool> parse_boolean(std::string_view text);

// Not negative: `12`, `1_000`, `0x10`, `0o17`, `017` (octal too), `0b11`, `2.0`, `1e3`.
std::optional<std::uint64_t> parse_whole_number(std::string_view text);

// Any finite number.
std::optional<double> parse_number(std::string_view text);

}  // namespace troupe::config
