#include "messages/resource_type.hpp"

#include <array>
#include <mutex>
#include <unordered_map>

namespace troupe {
namespace {

struct TypeTable {
  std::array<std::string, max_resource_types> names{"vcore", "memory"};
  std::unordered_map<std::string_view, ResourceType> types{{"vcore", ResourceType::Vcore},
                                                           {"memory", ResourceType::Memory}};
  std::mutex interning;
};

TypeTable& type_table() {
  static TypeTable instance;
  return instance;
}

}  // namespace

std::optional<ResourceType> intern_resource_type(std::string_view name) {
  TypeTable& known = type_table();
  const std::scoped_lock lock(known.interning);
  if (const auto found = known.types.find(name); found != known.types.end()) return found->second;
  const std::size_t next = known.types.size();
  if (next == max_resource_types) return std::nullopt;
  known.names[next] = name;
  return known.types[known.names[next]] = static_cast<ResourceType>(next);
}

const std::string& name_of(ResourceType type) { return type_table().names[static_cast<std::size_t>(type)]; }

}  // namespace troupe
