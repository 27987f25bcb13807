#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "messages/ask.hpp"

namespace troupe {

// Counts how often an application has been evicted after it had preempted. With guarantees of different types, three or
// more can evict each other in a ring, which no look at two of them shows. It goes by name, as an application that
// loses all its pods may end and start anew.
//
// It also counts how often one ask has evicted. If its victims always outstay their grace periods, its plans always
// fail, and it would evict their replacements for ever.
class Comebacks {
 public:
  void note_preemption(const std::string& application, Time now) {
    sweep(now);
    Record& record = records_[application];
    record.has_preempted = true;
    record.touched = now;
  }

  // `slack` is how much the victim's queue's settings slow a ring down. Every queue of a ring loses work, so an
  // eviction for one that has lost none is no round.
  void note_eviction(const Ask& victim, QueueId for_leaf, Time now, Duration slack) {
    const auto loss = losses_.find(for_leaf);
    const bool may_be_a_ring = loss != losses_.end() && now <= later(loss->second, slack);
    losses_[victim.queue] = later(later(now, window), slack);
    const auto known = records_.find(victim.application);
    if (known == records_.end() || !std::exchange(known->second.has_preempted, false) || !may_be_a_ring) return;
    Record& record = known->second;
    record.rounds = now <= record.until ? record.rounds + 1 : 1;
    record.until = later(later(now, window), slack);
    record.touched = now;
  }

  // Whether an ask that was created then is one that keeps coming back.
  bool is_looping(const std::string& application, Time created) const {
    const auto known = records_.find(application);
    return known != records_.end() && known->second.rounds >= most_rounds && created <= known->second.until;
  }

  void note_plan(AskId ask, Time now) {
    sweep_plans(now);
    Plans& plans = plans_.try_emplace(ask, Plans{now, now}).first->second;
    if (now < later(plans.latest, shortest_overstay)) return;
    plans.latest = now;
    ++plans.count;
  }

  // The ask may not evict what was created since then. It is `never` until it has evicted too often.
  Time spares_work_since(AskId ask) const {
    const auto known = plans_.find(ask);
    if (known == plans_.end() || known->second.count < most_rounds) return never;
    return std::chrono::floor<std::chrono::seconds>(known->second.first);
  }

  void clear() {
    records_.clear();
    losses_.clear();
    plans_.clear();
  }

 private:
  static constexpr int most_rounds = 3;
  static constexpr Duration window = std::chrono::hours(1);
  static constexpr Duration kept_for = std::chrono::hours(24 * 7);

  static constexpr Duration shortest_overstay = std::chrono::seconds(59);  // a minute, from a time in whole seconds

  struct Plans {
    Time first;
    Time latest;
    int count = 1;
  };

  struct Record {
    bool has_preempted = false;  // since it was last evicted
    int rounds = 0;
    Time until;  // an eviction by then is a further round
    Time touched;
  };

  void sweep(Time now) {
    if (records_.size() < next_sweep_) return;
    absl::erase_if(records_, [&](const auto& each) {
      return later(each.second.touched, each.second.rounds > 0 ? kept_for : 24 * window) < now;
    });
    absl::erase_if(losses_, [&](const auto& each) { return later(each.second, kept_for) < now; });
    next_sweep_ = 2 * records_.size() + 256;
  }

  void sweep_plans(Time now) {
    if (plans_.size() < next_sweep_of_plans_) return;
    absl::erase_if(plans_, [&](const auto& each) {
      return later(each.second.latest, each.second.count > 1 ? kept_for : 24 * window) < now;
    });
    next_sweep_of_plans_ = 2 * plans_.size() + 256;
  }

  absl::flat_hash_map<AskId, Plans> plans_;
  std::size_t next_sweep_of_plans_ = 0;
  absl::flat_hash_map<std::string, Record> records_;
  absl::flat_hash_map<QueueId, Time> losses_;  // until when a leaf counts as having lost work
  std::size_t next_sweep_ = 0;
};

}  // namespace troupe
