#pragma once

#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "actors/planner/draft/queue_draft.hpp"
#include "actors/planner/model/application_index.hpp"

namespace troupe {

// What is left of a user's or a group's limit after the decisions of this plan so far.
struct LimitDraft {
  explicit LimitDraft(const LimitUsage& limit)
      : headroom(limit.max_resources), applications(limit.applications), max_applications(limit.max_applications) {
    headroom.use_up(limit.usage);
    headroom.use_up(limit.awaiting);
  }

  bool has_application_slot() const { return max_applications == 0 || applications < max_applications; }

  Resources headroom;
  std::uint64_t applications;
  std::uint64_t max_applications;
};

// The quota that is held for the ask.
inline const Resources& held_for(const WaitingAsk& waiting) {
  static const Resources nothing;
  return waiting.reservation.awaits_victims ? waiting.ask->charge() : nothing;
}

// An application as it will be once the decisions of this plan so far are committed.
class ApplicationDraft {
 public:
  ApplicationDraft(const ApplicationEntry& entry, QueueDraft& leaf, ApplicationRank rank,
                   std::vector<LimitDraft*> limits);

  const ApplicationEntry& entry() const { return *entry_; }
  ApplicationId id() const { return entry_->id; }
  const ApplicationOffer& offer() const { return *entry_->offer; }
  QueueDraft& leaf() const { return *leaf_; }
  const std::vector<LimitDraft*>& limits() const { return limits_; }
  const ApplicationRank& rank() const { return rank_; }

  // Whether the ask must not be placed by itself, because it belongs to a gang or waits for one to start.
  bool is_in_whole_gang(const Ask& ask) const;

  // Whether every `maxapplications` lets it run.
  bool may_run() const;
  // Whether `size` fits the limits of its user and its group. `held` is what is held for it while it awaits victims.
  bool within_limits(const Resources& size, const Resources& held = {}) const;
  bool fits_quotas(const Resources& size, const Resources& held = {}) const {
    return within_limits(size, held) && leaf_->has_headroom(size, held);
  }

  // The least that any of those quotas has left of each type that it limits.
  Resources quota_left(const Resources& held) const;
  // Whether the ask awaits victims, or a placeholder has used its quota for it.
  bool has_quota_set_aside(const Ask& ask);

  // Charges the ask, at the size that it has on its node, to the application, its queues, its user and its group.
  void allocate(const WaitingAsk& waiting, const Resources& size);
  // Charges only the queues, the user and the group. The ask still counts as waiting.
  void use_headroom(const Resources& size);
  // Holds quota for an ask that awaits victims (`sign` 1), or gives it back (-1).
  void count_awaiting(const Resources& size, int sign);
  // Counts it towards each `maxapplications` that applies, unless it counts already.
  void count_as_running();
  // For a held ask: whether its task group has a placeholder to spare.
  bool has_idle_placeholder(const Ask& real);
  // The first of the group's idle placeholders with traits that is large enough and is accepted. Null if there is none.
  const IdlePlaceholder* find_placeholder(const Ask& real, absl::FunctionRef<bool(const IdlePlaceholder&)> accepts);
  // The held ask takes one of the idle placeholders: `found`, or if that is null, one that the application picks.
  void take_placeholder(const Ask& real, const IdlePlaceholder* found);

 private:
  struct GroupDraft {
    const GroupOffer* offer = nullptr;
    std::size_t idle = 0;
    std::size_t chunk = 0;  // the first real ask that is still held
    std::size_t item = 0;
    // Idle placeholders not yet taken, in reverse order.
    std::optional<std::vector<const IdlePlaceholder*>> with_traits;
  };

  GroupDraft* group_of(const Ask& ask);
  void stop_waiting(const Ask& ask);
  void foresee_replacement(const Ask& placeholder);

  const ApplicationEntry* entry_;
  QueueDraft* leaf_;
  ApplicationRank rank_;
  std::vector<LimitDraft*> limits_;
  bool holds_queue_slot_;
  bool holds_user_slot_;
  std::optional<PriorityCounts> priorities_;  // copied at the first change
  Resources granted_;                         // real asks only
  std::vector<GroupDraft> groups_;
};

}  // namespace troupe
