#include "messages/cel/device_value.hpp"

#include <algorithm>
#include <tuple>

#include "messages/cel/library/parts.hpp"
#include "messages/devices/device.hpp"
#include "messages/support/overloaded.hpp"

namespace troupe::cel {
namespace {

Value published_value(const AttributeValue& attribute, Context& context) {
  return std::visit(
      Overloaded{[&](const Version& version) { return make_semver(version.text, context); },
                 [](const std::string& text) { return Value(Text(text)); }, [](auto plain) { return Value(plain); }},
      attribute);
}

Value published_value(const DeviceCapacity& capacity, Context&) { return Quantity{capacity.amount}; }

// A map of domains to maps of names. A name that is published both with its domain and without is read with it.
template <class Published>
Map by_domain(const Published& published, Text driver, Context& context) {
  struct Named {
    Text domain;
    Text name;
    bool bare = false;
    Value value;
  };
  std::vector<Named> all;
  all.reserve(published.size());
  for (const auto& [written, each] : published) {
    const Text name = written;
    const std::size_t slash = name.find('/');
    const bool bare = slash == Text::npos;
    all.push_back({bare ? driver : name.substr(0, slash), name.substr(bare ? 0 : slash + 1), bare,
                   published_value(each, context)});
  }
  std::ranges::sort(all, {}, [](const Named& each) { return std::tie(each.domain, each.name, each.bare); });

  std::vector<Entry> domains;
  std::vector<Entry> names;
  names.reserve(all.size());
  for (auto each = all.begin(); each != all.end(); ++each) {
    if (names.empty() || names.back().key.template as<Text>() != each->name) names.push_back({each->name, each->value});
    if (each + 1 != all.end() && each[1].domain == each->domain) continue;
    domains.push_back({each->domain, context.map(names)});
    names.clear();
  }
  Map map = context.map(domains);
  map.of_domains = true;
  return map;
}

}  // namespace

Value value_of(const Device& device, Context& context) {
  const std::array<Entry, 4> fields{{{Text("allowMultipleAllocations"), device.shareable},
                                     {Text("attributes"), by_domain(device.attributes, device.driver, context)},
                                     {Text("capacity"), by_domain(device.capacity, device.driver, context)},
                                     {Text("driver"), driver_of(device)}}};
  return context.map(fields);
}

Text driver_of(const Device& device) { return device.driver; }

std::optional<Value> attribute_of(const Device& device, Text name, Context& context) {
  const AttributeValue* found = device.attribute(name);
  return found == nullptr ? std::nullopt : std::optional(published_value(*found, context));
}

std::optional<Value> capacity_of(const Device& device, Text name) {
  auto found = device.capacity.find(name);
  if (const std::size_t slash = name.find('/');
      found == device.capacity.end() && name.substr(0, slash) == device.driver) {
    found = device.capacity.find(name.substr(slash + 1));
  }
  if (found == device.capacity.end()) return std::nullopt;
  return Quantity{found->second.amount};
}

}  // namespace troupe::cel
