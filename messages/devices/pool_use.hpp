#pragma once

#include <optional>

#include <absl/container/inlined_vector.h>

#include "messages/devices/matched_pool.hpp"

namespace troupe {

// What is held in one pool: whole devices, shares, and the counters that held devices take.
class PoolUse {
 public:
  using Share = std::optional<NamedAmounts>;

  explicit PoolUse(const MatchedPool& matched) : matched_(&matched), devices_(matched.pool().devices.size()) {}

  // A hold on a device that the pool no longer has is ignored.
  void add(const DeviceHold& hold);
  void add(std::size_t place, const Share& share) { count(place, share, 1); }
  void remove(std::size_t place, const Share& share) { count(place, share, -1); }

  // Whether no further claim can have any of the device.
  bool is_taken(std::size_t place) const;
  bool has_room_for(std::size_t place, const Share& share) const;

 private:
  struct DeviceUse {
    int wholes = 0;
    int shares = 0;
  };

  const Device& device(std::size_t place) const { return matched_->pool().devices[place]; }
  void count(std::size_t place, const Share& share, int sign);

  const MatchedPool* matched_;
  absl::InlinedVector<DeviceUse, 8> devices_;
  std::map<std::size_t, NamedAmounts> consumed_;  // by the place of a shared device
  NamedAmounts counters_;
};

}  // namespace troupe
