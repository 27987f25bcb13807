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
  // Call this before `until` in each plan.
  void wake(const Draft& draft);
  void note_freed_quota() { is_outdated_ |= any_lacks_quota_; }
  void clear();

  // Until when the gang can be skipped. None if it must be tried now.
  std::optional<Time> until(const ApplicationOffer& offer, Time now) const {
    const std::optional<Retry> retry = offers_.find(&offer, Step::WholeGang, now);
    return retry ? std::optional(retry->at) : std::nullopt;
  }
  void add(const ApplicationDraft& application, Time until);

 private:
  SkipCache offers_;
  std::optional<Resources> smallest_;  // no member or vacancy has less of any type
  bool any_lacks_quota_ = false;
  bool is_outdated_ = false;
  std::uint64_t position_ = 0;  // in the node index's log
  std::uint64_t other_changes_ = 0;
};

}  // namespace troupe
