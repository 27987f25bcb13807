#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "actors/planner/explain/start/future_cluster.hpp"
#include "actors/planner/gangs/gang.hpp"

namespace troupe {

// What one application still waits for.
struct Waiter {
  // Asks that follow each other and fare alike.
  struct Run {
    std::vector<const Ask*> asks;  // in reverse order
    bool awaits_gang = false;
  };
  struct Reserved {
    const Ask* ask = nullptr;
    NodeSlot node = 0;
    Time since;
  };

  FutureApplication* application = nullptr;
  ApplicationDraft present;  // as it is now
  ApplicationRank rank;
  std::optional<Gang> gang;
  std::vector<NodeSlot> gang_nodes;  // those that its members have reserved
  std::optional<bool> gang_could_fit;
  std::size_t peers_then = 0;  // the cluster's peer changes when that was worked out
  std::vector<Run> runs;
  std::vector<Reserved> reserved;  // in order
  std::size_t next_run = 0;        // in this pass
  std::size_t next_reserved = 0;
  bool gang_tried = false;

  // Whether its gang is served before all other work.
  bool is_urgent() const;
  // The first ask that is placed by itself, or null.
  const Ask* first_single_ask() const;
};

// A partition's waiting work, kept in scheduling order as some of it starts.
class FutureLine {
 public:
  enum class Outcome : std::uint8_t { Passed, Placed, Stop };
  using Serve = absl::FunctionRef<Outcome(Waiter&)>;

  // Applications leave the line when they reach their limits, but for `kept`.
  FutureLine(FutureCluster& cluster, ApplicationId kept);

  // Null if it has nothing in line.
  Waiter* find(ApplicationId id);
  const std::vector<Waiter*>& urgent() const { return urgent_; }
  bool has_gangs() const { return has_gangs_; }
  // Serves each waiter in order, and again after each placement, until it passes. Returns false if it was stopped.
  bool pass(Serve serve);

 private:
  struct Branch {
    QueueDraft* queue = nullptr;
    std::vector<Branch*> children;
    std::vector<Waiter*> waiters;
    std::size_t next = 0;
    bool is_open = false;
  };

  Branch* add(const QueueOffer& queue);
  Waiter* add(const RankedApplication& listed, QueueDraft& leaf);
  void add_ask(Waiter& waiter, const WaitingAsk& waiting);
  void open(Branch& branch);
  Outcome advance(Branch& branch, Serve serve);

  FutureCluster& cluster_;
  ApplicationId kept_;
  std::deque<Branch> branches_;  // the root first
  std::deque<Waiter> waiters_;
  std::vector<Waiter*> urgent_;
  bool has_gangs_ = false;
};

}  // namespace troupe
