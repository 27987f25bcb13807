#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "messages/time.hpp"

namespace troupe {

// Counts how often an application has been evicted after it had preempted. With guarantees of different types, three or
// more can evict each other in a ring, which no look at two of them shows. It goes by names, as an application that
// loses all its pods may end and start anew, and so may a dynamic queue.
class Comebacks {
 public:
  struct Eviction {
    const std::string& application;
    const std::string& leaf;
    const std::string& for_leaf;
    Duration slack;  // how much the settings of the victim's leaf slow a ring down
  };

  void note_preemption(const std::string& application, Time now) {
    sweep(now);
    Record& record = records_[application];
    record.has_preempted = true;
    record.touched = now;
  }

  // Every leaf of a ring loses work, so an eviction for one that has lost none is no round.
  void note_eviction(const Eviction& eviction, Time now) {
    const auto loss = losses_.find(eviction.for_leaf);
    const bool may_be_a_ring = loss != losses_.end() && now <= later(loss->second, eviction.slack);
    const Time until = later(later(now, window), eviction.slack);
    losses_[eviction.leaf] = until;
    const auto known = records_.find(eviction.application);
    if (known == records_.end() || !std::exchange(known->second.has_preempted, false) || !may_be_a_ring) return;
    Record& record = known->second;
    record.rounds = now <= record.until ? record.rounds + 1 : 1;
    record.until = until;
    record.touched = now;
  }

  // Whether an ask that was created then is one that keeps coming back.
  bool is_looping(const std::string& application, Time created) const {
    const auto known = records_.find(application);
    return known != records_.end() && known->second.rounds >= most_rounds && created <= known->second.until;
  }

 private:
  static constexpr int most_rounds = 3;
  static constexpr Duration window = std::chrono::hours(1);
  static constexpr Duration kept_for = std::chrono::hours(24 * 7);

  struct Record {
    bool has_preempted = false;  // since it was last evicted
    int rounds = 0;
    Time until;  // an eviction by then is a further round
    Time touched;
  };

  void sweep(Time now) {
    if (records_.size() + losses_.size() < next_sweep_) return;
    absl::erase_if(records_, [&](const auto& each) {
      return later(each.second.touched, each.second.rounds > 0 ? kept_for : 24 * window) < now;
    });
    absl::erase_if(losses_, [&](const auto& each) { return later(each.second, kept_for) < now; });
    next_sweep_ = 2 * (records_.size() + losses_.size()) + 256;
  }

  absl::flat_hash_map<std::string, Record> records_;
  absl::flat_hash_map<std::string, Time> losses_;  // until when a leaf counts as having lost work
  std::size_t next_sweep_ = 0;
};

}  // namespace troupe
