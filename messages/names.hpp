#pragma once

#include <string_view>

namespace troupe {

inline constexpr std::string_view default_partition = "default";
inline constexpr std::string_view root_queue = "root";
inline constexpr std::string_view recovery_queue = "root.@recovery@";

// One level of a path.
bool is_queue_name(std::string_view name);
// Levels joined by dots; it need not start at the root.
bool is_queue_path(std::string_view path);
bool is_user_name(std::string_view name);
bool is_group_name(std::string_view name);

}  // namespace troupe
