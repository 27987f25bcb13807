#pragma once

#include <cstdint>
#include <optional>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/walk/skip_cache.hpp"

namespace troupe {

// The degraded gangs for which the last try could do nothing. They are tried again only when a node has room for one of
// their members, or when a quota, a peer, a label or a disruption budget may have ceased to be in the way.
class StuckRepairs {
 public:
  // The urgent gangs that must be tried now, oldest first. Call it once in each plan.
  std::vector<const ApplicationEntry*> due(const Draft& draft);
  // When time alone makes another one due.
  Time next_due() const { return next_due_; }
  void note_freed_quota() { is_outdated_ |= any_lacks_quota_; }
  void clear();

  void add(const ApplicationDraft& application, Time until);

 private:
  void wake(const Draft& draft);

  SkipCache offers_;
  // Those that were not known to be stuck in the last plan. None if all must be looked at again.
  std::optional<std::vector<ApplicationId>> unstuck_;
  std::uint64_t urgent_changes_ = 0;
  Time next_due_ = never;
  std::optional<Resources> smallest_;  // no member or vacancy has less of any type
  bool any_lacks_quota_ = false;
  bool is_outdated_ = false;
  std::uint64_t position_ = 0;  // in the node index's log
  std::uint64_t other_changes_ = 0;
};

}  // namespace troupe
