#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

// The name of a resource, interned to a small integer for the life of the process.
enum class ResourceType : std::uint16_t { Vcore, Memory };  // NOLINT(performance-enum-size): more are interned

inline constexpr std::size_t max_resource_types = 4096;

// The next four functions take a lock, so only the runtime may call them, never an actor.

// Returns the type for a name. Empty if the name is new and the table is full.
std::optional<ResourceType> intern_resource_type(std::string_view name);
// Interns all of `names`, which must be distinct. If they do not all fit it interns none, as the table never shrinks.
bool intern_resource_types(const std::vector<std::string_view>& names);
bool are_known_types(const std::vector<std::string_view>& names);
std::size_t resource_type_count();

// The keys of a map by type name.
template <class Map>
std::vector<std::string_view> type_names_in(const Map& by_type) {
  std::vector<std::string_view> names;
  names.reserve(by_type.size());
  for (const auto& entry : by_type) names.emplace_back(entry.first);
  return names;
}

bool names_a_device_class(std::string_view type);
// Whether the name is that of a GPU, a MIG slice, a TPU, a Neuron or Gaudi device, or a DRA device class.
bool names_an_accelerator(std::string_view type);

// Reads an entry that never changes, without a lock.
const std::string& name_of(ResourceType type);

}  // namespace troupe
