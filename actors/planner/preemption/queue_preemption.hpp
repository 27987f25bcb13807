#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/preemption/preemption_memory.hpp"
#include "actors/planner/preemption/search_context.hpp"
#include "actors/planner/walk/triggers.hpp"

namespace troupe {

// Queue preemption in one plan. It decides whether a search for victims is due, and carries out what that finds.
class QueuePreemption {
 public:
  // Asks with their nodes, and the victims that must go for them all to run there.
  struct Result {
    std::vector<std::pair<const WaitingAsk*, NodeSlot>> places;
    VictimSet victims;
  };
  using Search = absl::FunctionRef<std::optional<Result>(SearchContext&)>;

  // `stopwatch` times the searches for the metrics, if it is given. No decision depends on it.
  QueuePreemption(Draft& draft, PreemptionMemory& memory, const std::function<Time()>& stopwatch)
      : draft_(draft), memory_(memory), stopwatch_(stopwatch) {}

  // False if none of the summarised asks could gain from a search.
  bool may_gain(const QueueDraft& leaf, const DemandSummary& asks);
  // Adds what could let work of this size preempt, if it has just not. A failed search needs no trigger, as every ask
  // is retried once the failures are forgotten. Returns whether the work may get as far as a search.
  bool await_claim(const QueueDraft& leaf, const Resources& size, Triggers& triggers) const;
  bool has_failed(const FailedPreemptions::Key& key) const { return memory_.failures.contains(key); }

  // These return whether room is now being freed. `first_gang` is set if room is held for it against this work.
  bool attempt(ApplicationDraft& application, const WaitingAsk& waiting, const NodeFilter& filter,
               const Rival* first_gang);
  // For a gang. `is_picky` says whether some member's rules depend on other allocations.
  std::optional<Result> find(const Claim& claim, const FailedPreemptions::Key& key, const Rival* first_gang,
                             bool is_picky, Search search, const SelectedNodes* few_nodes = nullptr);
  static void keep_cheaper(std::optional<Result>& best, std::optional<Result> other);
  void carry_out(ApplicationDraft& application, const Result& result);

 private:
  // What a list of sources depends on: the parent, or else the leaf itself; the priority; the guaranteed types; and
  // whether the claim is within the guarantee.
  using SourcesKey = std::tuple<QueueId, std::int32_t, Resources, bool>;

  std::optional<Result> find_for_ask(const ApplicationDraft& application, const WaitingAsk& waiting,
                                     FlavorChoice choice, const NodeFilter& filter, const Rival* first_gang);
  static SourcesKey sources_key_of(const Claim& claim);
  WinnableRoom& winnable_by(const Claim& claim);
  bool suppose_reserved_placed(bool all);

  Draft& draft_;
  PreemptionMemory& memory_;
  const std::function<Time()>& stopwatch_;
  HeadroomSearch headroom_{draft_};
  absl::flat_hash_map<SourcesKey, std::shared_ptr<WinnableRoom>> winnable_;
};

}  // namespace troupe
