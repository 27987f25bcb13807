#include "actors/planner/model/devices/option_rating.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr std::int64_t rating_of_first = 8;

template <class Visit>
void visit_choices(const DeviceFilter& filter, const Visit& visit) {
  for (const WantedClaim& claim : filter.wanted()) {
    for (const DeviceRequest& request : claim.needs->requests) {
      if (request.size() > 1) visit(request);
    }
  }
}

}  // namespace

std::vector<DeviceQueryPtr> queries_of_choices(const DeviceFilter& filter) {
  std::vector<DeviceQueryPtr> queries;
  visit_choices(filter, [&](const DeviceRequest& request) {
    for (const DeviceOption& option : request) queries.push_back(option.query);
  });
  return queries;
}

bool any_device_matches(const NodeDevices* devices, const DeviceQuery& query) {
  return devices != nullptr && std::ranges::any_of(devices->pools, [&](const NodePool& pool) {
           return pool.matched->match_of(query) != nullptr;
         });
}

std::int64_t rate_options(const DeviceFilter& filter, NodeSlot node) {
  const std::optional<DevicePicks> picks = filter.pick(node, {});
  if (!picks) return 0;
  std::int64_t rating = -static_cast<std::int64_t>(picks->later_options);
  visit_choices(filter, [&](const DeviceRequest&) { rating += rating_of_first; });
  return rating;
}

std::int64_t highest_option_rating(const DeviceFilter& filter, const NodeDevices* devices) {
  std::int64_t rating = 0;
  visit_choices(filter, [&](const DeviceRequest& request) {
    const auto has_devices = [&](const DeviceOption& option) { return any_device_matches(devices, *option.query); };
    rating += rating_of_first - (std::ranges::find_if(request, has_devices) - request.begin());
  });
  return rating;
}

}  // namespace troupe
