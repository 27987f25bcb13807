#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/walk/retry.hpp"
#include "messages/offers.hpp"

namespace troupe {

// The offers and chunks in which a walk found nothing to decide. They are immutable, so they need no second look until
// the change or the time that their Retry names.
class SkipCache {
 public:
  // None if `part`, an offer or a chunk, must be walked now.
  std::optional<Retry> find(const void* part, Step step, Time now) const;
  void add(const std::shared_ptr<const void>& part, Step step, Retry retry);
  // A queue has a new offer after each change, so its entry need not be woken by changes of its own.
  void add_queue(const QueueOfferPtr& queue, Step step, Retry retry);

  // The bit for Retry::rules that stands for these node rules. Several may share one.
  std::uint64_t watch(const ConstraintsPtr& constraints);
  bool watches_any() const { return !watches_.empty(); }

  // Room or quota has grown somewhere.
  void wake() { ++clock_; }
  // Something has changed on this node.
  void wake_for(const NodeTraits& node, const std::string& name);
  void clear();

  // The asks and queues that the walks have had to look at.
  void count_visit() { ++visits_; }
  std::uint64_t visits() const { return visits_; }

 private:
  static constexpr std::size_t first_sweep = 256;
  static constexpr std::size_t bits = 64;

  struct Entry {
    std::weak_ptr<const void> part;  // keeps the make_shared block, so that the address is not reused
    Retry retry;
    bool wakes_with_any = false;
    std::uint64_t added = 0;  // by `clock_`
  };
  struct Watch {
    std::weak_ptr<const Constraints> constraints;
    std::size_t bit = 0;
  };

  void put(Step step, Entry entry, const void* part);
  bool is_woken(const Entry& entry) const;

  absl::flat_hash_map<std::pair<const void*, Step>, Entry> parts_;
  std::size_t next_sweep_ = first_sweep;
  absl::flat_hash_map<const Constraints*, Watch> watches_;
  std::size_t next_bit_ = 0;
  std::uint64_t clock_ = 0;  // counts the wake-ups
  std::array<std::uint64_t, bits> rules_woken_{};
  std::uint64_t visits_ = 0;
};

}  // namespace troupe
