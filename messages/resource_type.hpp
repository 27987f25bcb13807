#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace troupe {

// The name of a resource, interned to a small integer for the life of the process.
enum class ResourceType : std::uint16_t { Vcore, Memory };  // NOLINT(performance-enum-size): more are interned

inline constexpr std::size_t max_resource_types = 4096;

// Takes a lock, so it belongs to the edge of the process, never to an actor. Empty once the table is full.
std::optional<ResourceType> intern_resource_type(std::string_view name);

// Reads an entry that never changes, without a lock.
const std::string& name_of(ResourceType type);

}  // namespace troupe
