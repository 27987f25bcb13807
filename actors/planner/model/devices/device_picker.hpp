#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "messages/devices/node_devices.hpp"
#include "messages/devices/pool_use.hpp"

namespace troupe {

// A search that tries more devices than this on one node gives up, and the node counts as unfit.
inline constexpr std::size_t max_device_tries = 100'000;

// One of a node's pools, with what is held in it.
struct PoolStock {
  const NodePool* pool = nullptr;
  PoolUse use;
};

struct WantedClaim {
  const ClaimNeeds* needs = nullptr;
  const std::string* id = nullptr;
};

struct PickingTerms {
  std::span<const WantedClaim> claims;
  // What the node advertises. Null for one with no devices, on which the check of its room sees to that.
  const Resources* advertised = nullptr;
  Resources limit;             // on what the picks may count as
  bool names_devices = false;  // whether the result is to list them
};

struct Picking {
  std::optional<DevicePicks> picks;
  std::shared_ptr<const std::string> error;  // set if the search met a device that it cannot judge
};

// Finds devices for all the claims together, or for none. It tries options and devices in their order and backtracks,
// so it finds the first solution if there is one. It leaves `stock` in no particular state.
Picking pick_devices(const PickingTerms& terms, std::span<PoolStock> stock);

}  // namespace troupe
