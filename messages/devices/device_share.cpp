#include "messages/devices/device_share.hpp"

#include <algorithm>

namespace troupe {
namespace {

std::optional<Nanos> rounded_up(const DeviceCapacity& capacity, Nanos wanted) {
  if (!capacity.valid_values.empty()) {
    const auto valid = std::ranges::find_if(capacity.valid_values, [&](Nanos each) { return each >= wanted; });
    return valid == capacity.valid_values.end() ? std::nullopt : std::optional(*valid);
  }
  const Nanos least = capacity.min.value_or(0);
  Nanos amount = std::max(wanted, least);
  if (const Nanos step = capacity.step.value_or(0); step > 0)
    amount = least + (amount - least + step - 1) / step * step;
  return amount > capacity.max.value_or(amount) ? std::nullopt : std::optional(amount);
}

}  // namespace

bool has_capacity(const Device& device, const NamedAmounts& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& each) {
    const auto found = device.capacity.find(each.first);
    return found != device.capacity.end() && each.second <= found->second.amount;
  });
}

std::optional<NamedAmounts> share_of(const Device& device, const NamedAmounts& wanted) {
  if (!has_capacity(device, wanted)) return std::nullopt;
  NamedAmounts share;
  for (const auto& [name, capacity] : device.capacity) {
    const auto asked = wanted.find(name);
    const std::optional<Nanos> amount =
        asked == wanted.end() ? capacity.by_default.value_or(capacity.amount) : rounded_up(capacity, asked->second);
    if (!amount || *amount > capacity.amount) return std::nullopt;
    share.emplace(name, *amount);
  }
  return share;
}

int most_shares_of(const Device& device) {
  if (!device.shareable) return 1;
  Nanos most = max_counted_shares;
  for (const auto& [name, capacity] : device.capacity) {
    const Nanos least = std::min(rounded_up(capacity, 0).value_or(0), capacity.by_default.value_or(capacity.amount));
    if (least > 0) most = std::min(most, capacity.amount / least);
  }
  return static_cast<int>(std::max<Nanos>(most, 1));
}

}  // namespace troupe
