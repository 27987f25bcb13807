#include "messages/queue_settings.hpp"

namespace troupe {
namespace {

const Limit* naming(std::span<const Limit> limits, std::vector<std::string> Limit::* names, std::string_view name) {
  for (const Limit& limit : limits) {
    if (std::find((limit.*names).begin(), (limit.*names).end(), name) != (limit.*names).end()) return &limit;
  }
  return nullptr;
}

}  // namespace

const Limit* QueueSettings::user_limit(std::string_view user) const {
  const Limit* own = naming(limits(), &Limit::users, user);
  return own != nullptr ? own : naming(limits(), &Limit::users, "*");
}

const Limit* QueueSettings::group_limit(std::string_view group) const {
  return naming(limits(), &Limit::groups, group);
}

}  // namespace troupe
