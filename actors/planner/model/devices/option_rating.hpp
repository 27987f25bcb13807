#pragma once

#include <cstdint>
#include <vector>

#include "actors/planner/model/devices/device_filter.hpp"

// An ask whose requests have several options prefers the nodes on which it gets earlier ones.
namespace troupe {

// The queries of those options. Empty if no request has a choice.
std::vector<DeviceQueryPtr> queries_of_choices(const DeviceFilter& filter);
bool any_device_matches(const NodeDevices* devices, const DeviceQuery& query);

// For each request with a choice, 8 less the position of the option that it gets. The node must pass the filter.
std::int64_t rate_options(const DeviceFilter& filter, NodeSlot node);
// No node rates higher that has matching devices for the same queries.
std::int64_t highest_option_rating(const DeviceFilter& filter, const NodeDevices* devices);

}  // namespace troupe
