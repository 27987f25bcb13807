#include "actors/partition/allowances.hpp"

namespace troupe {

std::string Allowances::choose_group(const QueueEntry& leaf, const User& user) {
  for (const QueueEntry* queue = &leaf; queue != nullptr; queue = queue->parent) {
    for (const Limit& limit : queue->settings->limits()) {
      const auto own =
          std::find_first_of(limit.groups.begin(), limit.groups.end(), user.groups.begin(), user.groups.end());
      if (own != limit.groups.end()) return *own;
    }
    if (queue->settings->group_limit("*") != nullptr) return "*";
  }
  return {};
}

Charges Allowances::join(const QueueEntry& leaf, const std::string& user, std::string group) {
  Charges charges{std::move(group)};
  for (const QueueEntry* queue = &leaf; queue != nullptr; queue = queue->parent) {
    if (queue->settings->limits().empty()) continue;
    join(charges, {queue->id, false, user}, queue->settings->user_limit(user));
    join(charges, {queue->id, true, charges.group}, queue->settings->group_limit(charges.group));
  }
  return charges;
}

void Allowances::join(Charges& charges, Allowance::Key key, const Limit* limit) {
  if (limit == nullptr) return;
  auto& [stored_key, allowance] = *allowances_.try_emplace(std::move(key)).first;
  allowance.key = &stored_key;
  allowance.max_resources = limit->max_resources;
  allowance.max_applications = limit->max_applications;
  ++allowance.members;
  charges.allowances.push_back(&allowance);
}

Charges Allowances::rejoin(const QueueEntry& leaf, const User& user, const Charges& before, bool runs) {
  bool keeps_group = runs;
  for (const QueueEntry* queue = &leaf; queue != nullptr && keeps_group; queue = queue->parent) {
    const Allowance::Key key{queue->id, true, before.group};
    const bool had_limit = std::any_of(before.allowances.begin(), before.allowances.end(),
                                       [&](const Allowance* allowance) { return *allowance->key == key; });
    keeps_group = !had_limit || queue->settings->group_limit(before.group) != nullptr;
  }
  return join(leaf, user.name, keeps_group ? before.group : choose_group(leaf, user));
}

void Allowances::exchange(const Charges& charges, const ApplicationOffer& before, const ApplicationOffer& after) {
  for (Allowance* allowance : charges.allowances) {
    allowance->usage += after.books.allocated;
    allowance->usage -= before.books.allocated;
    allowance->applications += after.holds_user_slot ? 1 : 0;
    allowance->applications -= before.holds_user_slot ? 1 : 0;
  }
}

void Allowances::leave(const Charges& charges) {
  for (Allowance* allowance : charges.allowances) {
    if (--allowance->members == 0) allowances_.erase(allowances_.find(*allowance->key));
  }
}

}  // namespace troupe
