#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "actors/partition/planning/failed_preemptions.hpp"
#include "actors/partition/planning/victim_search.hpp"

namespace troupe {

// Wins back a queue's guarantee: decides whether an ask may preempt, and paces the searches for victims.
class QueuePreemption {
 public:
  QueuePreemption(Draft& draft, FailedPreemptions& failures) : draft_(draft), failures_(failures) {}

  // Whether an ask of this size and age may preempt, as far as its queues have a say.
  bool is_entitled(QueueDraft& leaf, const Resources& size, Time created);
  // Returns whether the ask now holds a node on which room is being made for it.
  bool attempt(ApplicationDraft& application, const WaitingAsk& waiting);

 private:
  // A search visits every node, so one plan makes only so many, and fewer that fail.
  static constexpr std::size_t max_searches = 64;
  static constexpr std::size_t max_failed_searches = 10;
  static constexpr Duration pause_after_failures = std::chrono::milliseconds(100);

  struct Search {
    VictimSearch victims;
    bool has_succeeded = false;
  };

  std::vector<NodeSlot> nodes_to_take_over(const Ask& ask);
  bool any_queue_gives(const VictimLaws& laws, const Ask& ask);
  Search* start_search(const VictimLaws& laws, const WaitingAsk& waiting, const FailedPreemptions::Key& key);
  void carry_out(ApplicationDraft& application, const WaitingAsk& waiting, const Eviction& eviction);

  Draft& draft_;
  FailedPreemptions& failures_;
  absl::node_hash_map<std::tuple<QueueId, Shape, std::int32_t>, Search> searches_;
  std::size_t failed_searches_ = 0;
  std::optional<std::vector<NodeSlot>> reserved_nodes_;  // those whose holder is old enough to yield
  Time next_to_yield_ = never;
};

}  // namespace troupe
