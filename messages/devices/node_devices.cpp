#include "messages/devices/node_devices.hpp"

#include "messages/devices/device_share.hpp"

namespace troupe {

void count_devices(const NodePool& pool, std::span<const DeviceClass> classes, Resources& count) {
  if (!pool.pool().usable) return;
  for (const DeviceClass& each : classes) {
    const PoolMatch* match = pool.matched->match_of(*each.query);
    if (match == nullptr) continue;
    Amount devices = 0;
    for (std::size_t place = 0; place < match->verdicts.size(); ++place) {
      if (match->verdicts[place] != DeviceVerdict::No && pool.reaches(place))
        devices += most_shares_of(pool.pool().devices[place]);
    }
    for (const ResourceType type : each.types) count += Resources{{type, devices}};
  }
}

}  // namespace troupe
