#include "runtime/kubernetes/devices/class_cache.hpp"

#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe::kube {
namespace {

std::string type_name_of_class(const std::string& name) { return name + std::string(class_type_suffix); }

// Null if all its selectors can be evaluated.
const DeviceSelector* first_flawed(const DeviceQuery& query) {
  for (const auto& selector : query.selectors) {
    if (!selector->flaw().empty()) return selector.get();
  }
  return nullptr;
}

}  // namespace

template <class Key, class Value, class Make>
std::shared_ptr<const Value> ClassCache::make_once(Interner<Made<Key, Value>>& made, Key key, const Make& make) {
  const auto shared = made.share({std::move(key)}, [&](Made<Key, Value>& fresh) { fresh.value = make(fresh.key); });
  return {shared, &shared->value.value()};
}

bool ClassCache::put(ClassSpec spec) {
  std::vector<ResourceType> types;
  if (const auto type = intern_resource_type(type_name_of_class(spec.name))) {
    types.push_back(*type);
  } else {
    spec.problem = "The scheduler has no room for more resource types";
  }
  if (const KnownClass* before = find(spec.name); before != nullptr && before->spec == spec) return false;
  KnownClass& known = classes_[spec.name];
  known.value = {query_of(nullptr, spec.selectors), std::move(types)};
  known.spec = std::move(spec);
  assign_extended_resources();
  return true;
}

bool ClassCache::remove(const std::string& name) {
  if (classes_.erase(name) == 0) return false;
  assign_extended_resources();
  return true;
}

// The newest class wins, and among equally new ones the first by name.
void ClassCache::assign_extended_resources() {
  by_extended_resource_.clear();
  for (auto& [name, known] : classes_) {
    if (known.value.types.size() > 1) known.value.types.pop_back();
    if (known.spec.extended_resource.empty() || known.value.types.empty()) continue;
    std::string& winner = by_extended_resource_.try_emplace(known.spec.extended_resource, name).first->second;
    if (classes_.at(winner).spec.created < known.spec.created) winner = name;
  }
  for (const auto& [resource, winner] : by_extended_resource_) {
    if (const auto type = intern_resource_type(resource)) classes_.at(winner).value.types.push_back(*type);
  }
}

const KnownClass* ClassCache::behind(const std::string& resource) const {
  if (resource.starts_with(class_resource_prefix)) return find(resource.substr(class_resource_prefix.size()));
  const auto* found = find_in(by_extended_resource_, resource);
  return found == nullptr ? nullptr : find(*found);
}

std::vector<DeviceClass> ClassCache::values() const {
  std::vector<DeviceClass> values;
  for (const auto& [name, known] : classes_) {
    if (known.spec.problem.empty() && first_flawed(*known.value.query) == nullptr) values.push_back(known.value);
  }
  return values;
}

Resources ClassCache::count_of(const std::string& name) {
  Resources count;
  if (const KnownClass* known = find(name)) {
    for (const ResourceType type : known->value.types) count.set(type, 1);
  } else if (const std::string type = type_name_of_class(name); allowance_->admit({type})) {
    count.set(intern_resource_type(type).value(), 1);
  }
  return count;
}

DeviceQueryPtr ClassCache::query_of(const KnownClass* known, const std::vector<std::string>& selectors) {
  if (known != nullptr && selectors.empty()) return known->value.query;
  std::vector<std::string> all = known != nullptr ? known->spec.selectors : std::vector<std::string>();
  all.insert(all.end(), selectors.begin(), selectors.end());
  return make_once(queries_, std::move(all), [&](const std::vector<std::string>& expressions) {
    DeviceQuery query{.id = ++last_query_id_};
    for (const std::string& expression : expressions) {
      query.selectors.push_back(
          make_once(selectors_, expression, [](const std::string& text) { return DeviceSelector(text); }));
    }
    return query;
  });
}

ClaimsNeeds ClassCache::needs_of(const std::vector<ClaimSpecPtr>& specs) {
  NeedsKey key{specs, {}};
  DeviceNeeds needs;
  for (const ClaimSpecPtr& spec : specs) {
    ClaimNeeds& claim = needs.claims.emplace_back(ClaimNeeds{.rules = spec->rules});
    for (const std::vector<ClaimOption>& options : spec->requests) {
      DeviceRequest& request = claim.requests.emplace_back();
      for (const ClaimOption& each : options) {
        const KnownClass* known = find(each.device_class);
        if (known == nullptr || !known->spec.problem.empty()) {
          return {.problem = fmt::format("The DeviceClass {} {}", excerpt(each.device_class),
                                         known == nullptr ? "does not exist" : "is unusable. " + known->spec.problem)};
        }
        DeviceOption& option = request.emplace_back(each.option);
        option.query = query_of(known, each.selectors);
        option.types = known->value.types;
        if (const DeviceSelector* flawed = first_flawed(*option.query)) {
          return {.problem = fmt::format("The device selector {} of the request {} cannot be evaluated: {}",
                                         excerpt(flawed->expression()), excerpt(option.name), flawed->flaw()),
                  .is_flaw = true};
        }
        key.second.emplace_back(option.query, option.types);
      }
    }
  }
  return {make_once(needs_, std::move(key), [&](const NeedsKey&) { return std::move(needs); })};
}

}  // namespace troupe::kube
