#pragma once

#include <optional>

#include "messages/cel/context.hpp"

namespace troupe {
struct Device;
}

// A device as selectors see it. The values point into the device.
namespace troupe::cel {

// The variable `device`.
Value value_of(const Device& device, Context& context);

Text driver_of(const Device& device);
// The names have their domain.
std::optional<Value> attribute_of(const Device& device, Text name, Context& context);
std::optional<Value> capacity_of(const Device& device, Text name);

}  // namespace troupe::cel
