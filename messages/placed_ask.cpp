#include "messages/placed_ask.hpp"

#include <algorithm>

#include "messages/devices/device_needs.hpp"

namespace troupe {
namespace {

// A null `picks` stands for none having been made.
Ask exchange_picks(Ask ask, std::shared_ptr<const DevicePicks> picks) {
  const Traits& before = *ask.traits;
  const Resources& old_count = before.picks ? before.picks->counted : before.claims->counted;
  const Resources& new_count = picks ? picks->counted : before.claims->counted;
  if (new_count != old_count) ask.shape = std::make_shared<const Resources>(ask.size() - old_count + new_count);
  auto traits = std::make_shared<Traits>(before);
  traits->picks = std::move(picks);
  ask.traits = std::move(traits);
  return ask;
}

}  // namespace

Ask with_picks(const Ask& waiting, std::shared_ptr<const DevicePicks> picks) {
  return exchange_picks(waiting, std::move(picks));
}

std::optional<Ask> placed_like(const Ask& update, const Ask& placed) {
  if (!needs_devices(update) || !placed.traits || !placed.traits->picks) return std::nullopt;
  // Of claims that have their devices by now, the update's size has the count already.
  auto picks = std::make_shared<DevicePicks>(*placed.traits->picks);
  const std::vector<std::string>& ids = update.traits->claims->ids;
  if (update.traits->constraints->devices->claims.size() != placed.traits->constraints->devices->claims.size()) {
    picks->counted = update.traits->claims->counted;
  }
  std::erase_if(picks->devices, [&](const DevicePick& each) { return std::ranges::count(ids, each.hold.claim) == 0; });
  return with_picks(update, std::move(picks));
}

AskPtr waiting_form_of(AskPtr ask) {
  if (!ask->traits || !ask->traits->picks) return ask;
  return std::make_shared<const Ask>(exchange_picks(*ask, nullptr));
}

}  // namespace troupe
