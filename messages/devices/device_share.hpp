#pragma once

#include <optional>

#include "messages/devices/device.hpp"

// How much of a device a request takes.
namespace troupe {

// A shareable device counts towards its node's capacity once for each share that it could give, but no more often than
// this.
inline constexpr int max_counted_shares = 256;

// Whether the device has at least these capacities.
bool has_capacity(const Device& device, const NamedAmounts& wanted);
// What a request takes of each capacity of a shareable device. None if the device could never give that.
std::optional<NamedAmounts> share_of(const Device& device, const NamedAmounts& wanted);
// 1 for a device that cannot be shared.
int most_shares_of(const Device& device);

}  // namespace troupe
