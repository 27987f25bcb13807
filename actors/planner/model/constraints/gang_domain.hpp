#pragma once

#include <algorithm>
#include <string>

#include "messages/node.hpp"

namespace troupe {

// The nodes that have all of these values for a gang's topology keys. With no keys, it is the whole cluster.
using GangDomain = Tags;

// The node's label, or else its attribute. Null if it has neither.
inline const std::string* topology_value(const NodeIdentity& node, const NodeTraitsPtr& traits,
                                         const std::string& key) {
  const std::string* label = traits ? find_label(traits->labels, key) : nullptr;
  return label != nullptr ? label : find_label(node.attributes, key);
}

inline bool is_in_domain(const GangDomain& domain, const NodeIdentity& node, const NodeTraitsPtr& traits) {
  return std::ranges::all_of(domain, [&](const auto& wanted) {
    const std::string* value = topology_value(node, traits, wanted.first);
    return value != nullptr && *value == wanted.second;
  });
}

}  // namespace troupe
