#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "messages/node.hpp"
#include "tests/support/amounts.hpp"

namespace troupe {

inline Shape shape_of(std::string_view size) { return std::make_shared<const Resources>(amounts(size)); }

// Its key is `k` and the number.
inline std::shared_ptr<Ask> numbered_ask(std::uint64_t number, std::string_view size) {
  return std::make_shared<Ask>(Ask{.key = "k" + std::to_string(number),
                                   .application = "job",
                                   .shape = shape_of(size),
                                   .created = Time(),
                                   .id = static_cast<AskId>(number)});
}

inline NodeRef named_node(std::string name) {
  return std::make_shared<const NodeIdentity>(NodeIdentity{std::move(name)});
}

}  // namespace troupe
