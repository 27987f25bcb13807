#include "actors/planner/model/accelerators.hpp"

#include <algorithm>

namespace troupe {

Accelerators::Count Accelerators::on(const Resources& capacity, const Resources& free, const Resources& taken) const {
  struct Devices {
    Amount all = 0;
    Amount free = 0;
    bool of_a_class = false;
  };
  absl::InlinedVector<Devices, 4> found;
  for (const auto& whole : capacity) {
    const Kind kind = kind_of(whole.type());
    if (kind == Kind::Other || whole.amount() <= 0) continue;
    const Devices own{whole.amount(), std::max<Amount>(free[whole.type()] - taken[whole.type()], 0),
                      kind == Kind::DeviceClass};
    auto* const same = std::ranges::find_if(
        found, [&](const Devices& other) { return other.all == own.all && (other.of_a_class || own.of_a_class); });
    if (same == found.end()) {
      found.push_back(own);
    } else {
      *same = {own.all, std::min(same->free, own.free), true};
    }
  }
  Count count;
  for (const Devices& each : found) {
    count.all += to_double(each.all);
    count.free += to_double(each.free);
  }
  return count;
}

Accelerators::Kind Accelerators::kind_of(ResourceType type) const {
  const auto index = static_cast<std::size_t>(type);
  if (index >= kinds_.size()) kinds_.resize(index + 1);
  Kind& kind = kinds_[index];
  if (kind != Kind::Unknown) return kind;
  const bool counts = listed_ ? std::ranges::count(*listed_, type) > 0 : names_an_accelerator(name_of(type));
  if (!counts) return kind = Kind::Other;
  return kind = names_a_device_class(name_of(type)) ? Kind::DeviceClass : Kind::Accelerator;
}

}  // namespace troupe
