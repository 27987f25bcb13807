#include "runtime/wire/type_admission.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "messages/resource_type.hpp"

namespace troupe {
namespace {

struct AdmittedTypes {
  std::mutex mutex;
  std::unordered_set<std::string_view> names{name_of(ResourceType::Vcore), name_of(ResourceType::Memory)};

  std::size_t count_new(const std::vector<std::string_view>& asked) const {
    return static_cast<std::size_t>(
        std::count_if(asked.begin(), asked.end(), [&](std::string_view name) { return !names.contains(name); }));
  }
};

AdmittedTypes& admitted_types() {
  static AdmittedTypes types;
  return types;
}

}  // namespace

bool are_known_types(const std::vector<std::string_view>& names) {
  AdmittedTypes& admitted = admitted_types();
  const std::scoped_lock lock(admitted.mutex);
  return admitted.count_new(names) == 0;
}

bool admit_types(const std::vector<std::string_view>& names) {
  AdmittedTypes& admitted = admitted_types();
  const std::scoped_lock lock(admitted.mutex);
  if (admitted.names.size() + admitted.count_new(names) > max_resource_types) return false;
  for (const std::string_view name : names) {
    const auto type = intern_resource_type(name);
    if (!type) return false;
    admitted.names.insert(name_of(*type));
  }
  return true;
}

}  // namespace troupe
