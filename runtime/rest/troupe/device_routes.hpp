#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/json_writer.hpp"
#include "runtime/rest/listing.hpp"

// Devices, and who holds them.
namespace troupe {

HttpResponse device_list(const RouteCall& call);

// The devices that the claims of some allocations hold.
class HeldDevices {
 public:
  // Asks the partition only if an allocation has a claim.
  HeldDevices(const RouteCall& call, std::span<const AllocationView* const> allocations);

  // The field `devices`, if the allocation holds any.
  void put(JsonWriter& json, const Ask& allocation) const;

 private:
  PartitionView view_;
  std::multimap<std::string_view, std::pair<const PoolView*, std::size_t>> holds_;  // by claim, with the hold's place
};

}  // namespace troupe
