#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/requests.hpp"

namespace troupe {

// How many evictions each PodDisruptionBudget still allows: what the shim last reported, less the evictions since.
class DisruptionBudgets {
 public:
  // How many pods go under each budget.
  using Evictions = absl::flat_hash_map<std::string, std::int64_t>;

  static std::span<const std::string> covering(const Ask& ask) {
    if (!ask.traits || ask.vacancy) return {};
    return ask.traits->disruption_budgets;
  }

  bool empty() const { return allowed_.empty(); }

  // How often a budget has been set.
  std::uint64_t changes() const { return changes_; }

  void set(SetDisruptionBudget budget) {
    ++changes_;
    if (budget.allowed) {
      allowed_[std::move(budget.name)] = *budget.allowed;
    } else {
      allowed_.erase(budget.name);
    }
  }

  bool would_break(const Ask& victim) const {
    return std::ranges::any_of(covering(victim), [&](const std::string& name) { return beyond(name, 1) > 0; });
  }
  // How many of the evictions their budgets do not allow.
  std::size_t breaches(const Evictions& evictions) const {
    std::int64_t sum = 0;
    for (const auto& [name, count] : evictions) sum += beyond(name, count);
    return static_cast<std::size_t>(sum);
  }

  bool allow_all(const std::vector<AskPtr>& victims) const {
    Evictions evictions;
    for (const AskPtr& victim : victims) {
      for (const std::string& name : covering(*victim)) ++evictions[name];
    }
    return breaches(evictions) == 0;
  }

  void count_eviction(const Ask& victim, int sign) {
    for (const std::string& name : covering(victim)) use(name, sign);
  }
  void count_evictions(const Evictions& evictions, int sign) {
    for (const auto& [name, count] : evictions) use(name, sign * count);
  }

 private:
  std::int64_t beyond(const std::string& name, std::int64_t count) const {
    const auto found = allowed_.find(name);
    return found == allowed_.end() ? 0 : count - std::clamp<std::int64_t>(found->second, 0, count);
  }
  void use(const std::string& name, std::int64_t count) {
    if (const auto found = allowed_.find(name); found != allowed_.end()) found->second -= count;
  }

  absl::flat_hash_map<std::string, std::int64_t> allowed_;
  std::uint64_t changes_ = 0;
};

}  // namespace troupe
