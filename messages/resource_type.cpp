#include "messages/resource_type.hpp"

#include <algorithm>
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

  std::size_t count_new(const std::vector<std::string_view>& asked) const {
    const auto is_new = [this](std::string_view name) { return !types.contains(name); };
    return static_cast<std::size_t>(std::count_if(asked.begin(), asked.end(), is_new));
  }

  std::optional<ResourceType> intern(std::string_view name) {
    if (const auto found = types.find(name); found != types.end()) return found->second;
    const std::size_t next = types.size();
    if (next == max_resource_types) return std::nullopt;
    names[next] = name;
    return types[names[next]] = static_cast<ResourceType>(next);
  }
};

TypeTable& type_table() {
  static TypeTable instance;
  return instance;
}

}  // namespace

std::optional<ResourceType> intern_resource_type(std::string_view name) {
  TypeTable& known = type_table();
  const std::scoped_lock lock(known.interning);
  return known.intern(name);
}

bool intern_resource_types(const std::vector<std::string_view>& names) {
  TypeTable& known = type_table();
  const std::scoped_lock lock(known.interning);
  if (known.types.size() + known.count_new(names) > max_resource_types) return false;
  for (const std::string_view name : names) known.intern(name);
  return true;
}

std::size_t resource_type_count() {
  TypeTable& known = type_table();
  const std::scoped_lock lock(known.interning);
  return known.types.size();
}

bool are_known_types(const std::vector<std::string_view>& names) {
  TypeTable& known = type_table();
  const std::scoped_lock lock(known.interning);
  return known.count_new(names) == 0;
}

const std::string& name_of(ResourceType type) { return type_table().names[static_cast<std::size_t>(type)]; }

bool names_a_device_class(std::string_view type) { return type.ends_with(".deviceclass.resource.k8s.io/devices"); }

bool names_an_accelerator(std::string_view type) {
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"nvidia.com/gpu.shared", "nvidia.com/mig-", "gpu.intel.com/i915", "gpu.intel.com/xe", "google.com/tpu",
       "cloud-tpus.google.com/", "aws.amazon.com/neuron", "habana.ai/gaudi"});
  if (type.find('@') != std::string_view::npos) return false;  // a flavor is a second name for the same devices
  return type == "gpu" || type.ends_with("/gpu") || names_a_device_class(type) ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return type.starts_with(prefix); });
}

}  // namespace troupe
