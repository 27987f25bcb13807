#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/requests.hpp"

namespace troupe {

// How many evictions each PodDisruptionBudget still allows: what the shim last reported, less the evictions since.
class DisruptionBudgets {
 public:
  bool empty() const { return allowed_.empty(); }

  void set(SetDisruptionBudget budget) {
    if (budget.allowed) {
      allowed_[std::move(budget.name)] = *budget.allowed;
    } else {
      allowed_.erase(budget.name);
    }
  }

  bool would_break(const Ask& victim) const {
    if (!victim.traits) return false;
    const std::vector<std::string>& names = victim.traits->disruption_budgets;
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
      const auto found = allowed_.find(name);
      return found != allowed_.end() && found->second <= 0;
    });
  }

  bool allow_all(const std::vector<AskPtr>& victims) const {
    absl::flat_hash_map<std::string_view, std::int64_t> evictions;
    for (const AskPtr& victim : victims) {
      if (!victim->traits) continue;
      for (const std::string& name : victim->traits->disruption_budgets) {
        const auto found = allowed_.find(name);
        if (found != allowed_.end() && ++evictions[name] > found->second) return false;
      }
    }
    return true;
  }

  void count_eviction(const Ask& victim, int sign) {
    if (!victim.traits) return;
    for (const std::string& name : victim.traits->disruption_budgets) {
      if (const auto found = allowed_.find(name); found != allowed_.end()) found->second -= sign;
    }
  }

 private:
  absl::flat_hash_map<std::string, std::int64_t> allowed_;
};

}  // namespace troupe
