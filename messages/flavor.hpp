#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "messages/ask.hpp"

// A flavor is a kind of node, such as a GPU model. Quotas count what runs on such a node twice: under its plain type,
// `nvidia.com/gpu`, and under the flavored one, `nvidia.com/gpu@h100`. Nodes' room knows only plain types.
namespace troupe {

inline constexpr std::size_t max_flavors = 64;

// One bit for each of a partition's flavors, in their order.
using FlavorSet = std::uint64_t;

struct FlavoredType {
  ResourceType plain{};
  ResourceType flavored{};

  bool operator==(const FlavoredType&) const = default;
};

struct Flavor {
  std::string name;
  Tags node_selector;
  std::vector<FlavoredType> types;  // those that are counted for it

  bool operator==(const Flavor&) const = default;
};

// Some flavors together, such as all that one node has.
struct Flavors {
  FlavorSet set = 0;
  std::vector<FlavoredType> types;
};

using FlavorsPtr = std::shared_ptr<const Flavors>;  // null stands for none

// The parts of a type's name before and after its last `@`. Without one, they are the whole name and nothing.
std::string_view plain_name(std::string_view type);
std::string_view flavor_name(std::string_view type);

// The size, with the flavored types that it counts as.
Resources charge_of(Resources size, const FlavorsPtr& flavors);
bool is_charged_for(const Ask& ask, const FlavorsPtr& flavors);
void charge_for(Ask& ask, const FlavorsPtr& flavors);
// The same object if its charge is right already.
AskPtr charged_for(AskPtr ask, const FlavorsPtr& flavors);

}  // namespace troupe
