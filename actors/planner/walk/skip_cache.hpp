#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/walk/awake_queues.hpp"
#include "actors/planner/walk/retry.hpp"
#include "actors/planner/walk/watches.hpp"
#include "messages/offers.hpp"

namespace troupe {

// The queues and chunks in which a walk found nothing to decide. They need no second look until they change, or until
// the time or a trigger that their Retry stands for.
class SkipCache {
 public:
  AwakeQueues& queues(Step step) { return queues_.at(static_cast<std::size_t>(step)); }
  // None if `part`, an offer or a chunk, must be walked now.
  std::optional<Retry> find(const void* part, Step step, Time now) const;
  void add(const std::shared_ptr<const void>& part, Step step, Retry retry);
  // Returns the bits for Retry::tags. A chunk's triggers share one, so a trigger wakes few other chunks.
  std::uint64_t watch(const Triggers& triggers, QueueId leaf, Step step);
  // No ask that has a reservation and waits for room on another node has less of any type. None if there is none.
  const std::optional<Resources>& smallest_reserved() const { return smallest_reserved_; }

  // Room or quota has been freed, on these nodes among others.
  void wake(std::span<const NodeSlot> nodes, Draft& draft);
  void wake(Happening happening, Draft& draft);
  void clear();

 private:
  static constexpr std::size_t first_sweep = 256;
  static constexpr std::size_t tag_bits = 64;

  struct Entry {
    std::weak_ptr<const void> part;  // keeps the make_shared block, so that the address is not reused
    Retry retry;
    std::uint64_t added = 0;  // by `clock_`
  };

  bool is_woken(const Entry& entry) const;
  void note_any_change();
  void wake_leaf(const Watches::Leaf& leaf, std::uint64_t tags, const Recheck* recheck);

  std::array<AwakeQueues, all_steps.size()> queues_{AwakeQueues(Step::Reserved), AwakeQueues(Step::Relocation),
                                                    AwakeQueues(Step::WholeGang), AwakeQueues(Step::Ordinary)};
  absl::flat_hash_map<std::pair<const void*, Step>, Entry> parts_;
  std::size_t next_sweep_ = first_sweep;
  Watches watches_;
  std::optional<Resources> smallest_reserved_;
  std::size_t tag_ = 0;
  std::uint64_t clock_ = 0;  // counts the wake-ups
  std::array<std::uint64_t, tag_bits> tags_woken_{};
};

}  // namespace troupe
