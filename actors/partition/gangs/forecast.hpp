#pragma once

#include <optional>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "actors/partition/gangs/budget.hpp"
#include "actors/partition/gangs/packer.hpp"
#include "actors/partition/planning/draft.hpp"

namespace troupe {

// The room that a gang will find at some time, and where it would go.
struct Outlook {
  Time time = never;
  std::vector<Berth> berths;
  std::vector<Budget> budgets;
  Packing packing;
};

// Looks ahead for a gang that does not fit now. It needs fresh occupant lists, and a draft with no decisions.
class Forecast {
 public:
  Forecast(Draft& draft, const WholeGang& gang);

  // With all gone that can go: none if the gang would not fit even then. It takes the room that is ready first, and
  // the berths and budgets are those of the present.
  std::optional<Outlook> eventually();
  // At the first time by which enough applications have reached their limits. It leaves ready room where it can.
  std::optional<Outlook> by_the_limits();
  // The backfilled applications that are past their limits and in the gang's way now.
  std::vector<const ApplicationEntry*> overrunners_in_the_way();

  // The nodes that are not reserved, with the releases under way counted as done.
  const std::vector<Berth>& ready_berths() const { return ready_; }

 private:
  Time end_of(const ApplicationEntry& application) const;
  std::vector<Time> likely_times() const;
  Budget cluster_without(const absl::flat_hash_set<ApplicationId>& ended) const;
  std::optional<Outlook> at(Time time, Packer::Preference preference);

  Draft& draft_;
  const WholeGang& gang_;
  std::vector<Budget> budgets_;
  std::vector<Berth> ready_;
  bool any_overfull_ = false;
  std::vector<const ApplicationEntry*> ending_;  // those that hold something and have a limit to go by
};

}  // namespace troupe
