#include "actors/partition/gangs/budget.hpp"

#include <algorithm>

namespace troupe {

bool Budget::applies_to(const ApplicationEntry& application) const {
  if (queue != nullptr) return application.queue->is_at_or_below(*queue);
  const std::vector<Allowance*>& own = application.charges.allowances;
  return std::find(own.begin(), own.end(), allowance) != own.end();
}

std::vector<Budget> budgets_of(const ApplicationEntry& application) {
  std::vector<Budget> budgets;
  const auto add = [&](Budget budget, const Resources& usage, std::uint64_t slots, std::uint64_t running) {
    if (budget.max.empty() && slots == 0) return;
    budget.headroom = budget.max;
    budget.headroom.use_up(usage);
    budget.lacks_slot = slots > 0 && !budget.has_started(*application.offer);
    budget.free_slots = saturated(Amount{slots} - running);
    budgets.push_back(std::move(budget));
  };
  for (const QueueEntry* queue = application.queue; queue != nullptr; queue = queue->parent) {
    const QueueOffer& offer = *queue->offer;
    add({.queue = queue, .max = queue->parent == nullptr ? Resources() : offer.quota.max}, offer.books.allocated,
        offer.quota.max_applications, offer.running);
  }
  for (const Allowance* each : application.charges.allowances) {
    add({.allowance = each, .max = each->max_resources}, each->usage, each->max_applications, each->applications);
  }
  return budgets;
}

bool fits_all(const Resources& size, const std::vector<Budget>& budgets) {
  return std::all_of(budgets.begin(), budgets.end(), [&](const Budget& each) { return size.within(each.headroom); });
}

}  // namespace troupe
