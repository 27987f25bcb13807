#pragma once

#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "actors/queue/application_line.hpp"
#include "actors/queue/quota_timer.hpp"
#include "actors/queue/user_ranking.hpp"
#include "actors/queue/waiting_children.hpp"
#include "messages/work.hpp"

namespace troupe {

// One queue's quota and totals. For each batch of work, call `begin`, then `take` with the answer of each child queue
// and application that the batch names, then `finish`.
class Queue {
 public:
  explicit Queue(std::size_t chunk_size)
      : chunk_size_(chunk_size), applications_(chunk_size), waiting_children_(chunk_size) {}

  // Accepts or rejects the new applications in `work`, and prepares its parts to be passed down.
  void begin(QueueWork& work);
  void take(ApplicationReport report);
  void take(QueueReport report);
  bool answered() const { return awaited_ == 0; }
  QueueReport finish();

  const std::string& path() const { return settings_->path; }

 private:
  void add_every_application(QueueWork& work) const;
  void take_quota_tags(const Quota& tags);
  std::string gang_refusal(const ApplicationSpec& spec, Resources ceiling) const;
  void begin_past_use(const QueueWork& work);
  std::shared_ptr<const QueuePast> finish_past_use();

  std::size_t chunk_size_;
  QueueId id_{};
  Time now_;
  QueueSettingsPtr settings_;
  Quota quota_;
  ResourceTotals resources_;
  std::uint64_t running_ = 0;
  QuotaTimer quota_timer_;
  ApplicationLine applications_;
  absl::flat_hash_map<QueueId, QueueOfferPtr> children_;
  WaitingChildren waiting_children_;
  Resources children_guaranteed_;
  std::optional<PastUseMeter> past_use_;  // while its parent has a half-life
  std::optional<UserRanking> users_;      // while it is a leaf with one
  std::size_t awaited_ = 0;
  QueueReport report_;
};

}  // namespace troupe
