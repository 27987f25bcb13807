#pragma once

#include <functional>
#include <optional>
#include <tuple>

#include <absl/container/node_hash_map.h>

#include "actors/planner/preemption/coming_room.hpp"
#include "actors/planner/preemption/failed_preemptions.hpp"
#include "actors/planner/preemption/preemption_bounds.hpp"
#include "actors/planner/preemption/victim_search.hpp"

namespace troupe {

// Whether preemption is on, `size` fits the queue's unused guarantee, and the preemption delay since `created` is over.
bool may_win_back(Draft& draft, const QueueDraft& leaf, const Resources& size, Time created);

// Preemption that gives a queue its guarantee. It decides whether an ask may preempt, and paces the searches for
// victims.
class QueuePreemption {
 public:
  // `stopwatch` times the searches for the metrics, if it is given. No decision depends on it.
  QueuePreemption(Draft& draft, FailedPreemptions& failures, const std::function<Time()>& stopwatch)
      : draft_(draft), failures_(failures), stopwatch_(stopwatch) {}

  // Whether such an ask may win back its guarantee, and a search could get it anything.
  bool is_entitled(QueueDraft& leaf, const Resources& size, Time created);
  // Tries to preempt for the ask. Returns whether room is now being freed for it.
  bool attempt(ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter);

 private:
  // A search visits every node, so one plan makes only so many.
  static constexpr std::size_t max_searches = 64;

  struct Search {
    VictimSearch victims;
    bool has_succeeded = false;
  };

  bool may_gain(const QueueDraft& leaf);
  bool is_paused(const FailedPreemptions::Key& key);
  void pause(const FailedPreemptions::Key& key);
  std::optional<std::vector<NodeSlot>> nodes_to_search(const GuaranteePolicy& policy, const WaitingAsk& waiting,
                                                       const FailedPreemptions::Key& key);
  void carry_out(ApplicationDraft& application, const WaitingAsk& waiting, const Preemptor& preemptor,
                 const Preemption& preemption);
  bool is_a_gang_leaving();

  Draft& draft_;
  FailedPreemptions& failures_;
  const std::function<Time()>& stopwatch_;
  PreemptionBounds bounds_{draft_};
  ComingRoom coming_room_{draft_};
  std::optional<bool> gang_was_leaving_;  // when this plan began
  absl::node_hash_map<std::tuple<QueueId, Shape, std::int32_t, std::uint64_t>, Search> searches_;
};

}  // namespace troupe
