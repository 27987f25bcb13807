#include "messages/flavor.hpp"

namespace troupe {

std::string_view plain_name(std::string_view type) { return type.substr(0, type.rfind('@')); }

std::string_view flavor_name(std::string_view type) {
  const std::size_t mark = type.rfind('@');
  return mark == std::string_view::npos ? std::string_view() : type.substr(mark + 1);
}

Resources charge_of(Resources size, const FlavorsPtr& flavors) {
  if (!flavors) return size;
  for (const auto& [plain, flavored] : flavors->types) {
    if (const Amount amount = size[plain]; amount > 0) size.set(flavored, amount);
  }
  return size;
}

bool is_charged_for(const Ask& ask, const FlavorsPtr& flavors) {
  return flavors ? ask.charge() == charge_of(ask.size(), flavors) : !ask.flavored;
}

void charge_for(Ask& ask, const FlavorsPtr& flavors) {
  ask.flavored = nullptr;
  if (!is_charged_for(ask, flavors)) ask.flavored = std::make_shared<const Resources>(charge_of(ask.size(), flavors));
}

AskPtr charged_for(AskPtr ask, const FlavorsPtr& flavors) {
  if (is_charged_for(*ask, flavors)) return ask;
  auto charged = std::make_shared<Ask>(*ask);
  charge_for(*charged, flavors);
  return charged;
}

}  // namespace troupe
