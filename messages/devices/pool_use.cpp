#include "messages/devices/pool_use.hpp"

#include <algorithm>

namespace troupe {
namespace {

Nanos amount_in(const NamedAmounts& amounts, const std::string& name) {
  const auto found = amounts.find(name);
  return found == amounts.end() ? 0 : found->second;
}

void add_amounts(NamedAmounts& total, const NamedAmounts& amounts, int sign) {
  for (const auto& [name, amount] : amounts) total[name] += sign * amount;
}

}  // namespace

void PoolUse::add(const DeviceHold& hold) {
  if (const auto place = matched_->find(hold.device)) add(*place, hold.share);
}

bool PoolUse::is_taken(std::size_t place) const {
  return devices_[place].wholes > 0 || (devices_[place].shares > 0 && !device(place).shareable);
}

bool PoolUse::has_room_for(std::size_t place, const Share& share) const {
  if (is_taken(place)) return false;
  if (devices_[place].shares == 0) {
    return std::ranges::all_of(device(place).counters, [this](const auto& each) {
      return amount_in(counters_, each.first) + each.second <= amount_in(matched_->pool().counters, each.first);
    });
  }
  return share && std::ranges::all_of(device(place).capacity, [&](const auto& each) {
           return amount_in(consumed_.at(place), each.first) + amount_in(*share, each.first) <= each.second.amount;
         });
}

// A device takes its counters once, however many claims share it.
void PoolUse::count(std::size_t place, const Share& share, int sign) {
  DeviceUse& use = devices_[place];
  const bool was_held = use.wholes + use.shares > 0;
  (share ? use.shares : use.wholes) += sign;
  if (share) add_amounts(consumed_[place], *share, sign);
  if (was_held != (use.wholes + use.shares > 0)) add_amounts(counters_, device(place).counters, sign);
}

}  // namespace troupe
