#include "messages/gang.hpp"

#include <algorithm>

namespace troupe {

std::int64_t Headcount::operator[](std::string_view group) const {
  const auto found = counts_.find(group);
  return found == counts_.end() ? 0 : found->second;
}

void Headcount::add(std::string_view group, std::int64_t count) {
  auto found = counts_.find(group);
  if (found == counts_.end()) found = counts_.emplace(group, 0).first;
  total_ += count;
  found->second += count;
  if (found->second == 0) counts_.erase(found);
}

bool Shortfall::take(std::string_view group) {
  if (by_group[group] > 0) {
    by_group.add(group, -1);
    return true;
  }
  if (of_any_group == 0) return false;
  --of_any_group;
  return true;
}

Shortfall GangMinimum::lack_with(const Headcount& pods) const {
  Shortfall lack;
  for (const auto& [group, least] : by_group) {
    lack.by_group.add(group, std::max<std::int64_t>(least - pods[group] - succeeded[group], 0));
  }
  lack.of_any_group = std::max<std::int64_t>(members - pods.total() - succeeded.total() - lack.by_group.total(), 0);
  return lack;
}

}  // namespace troupe
