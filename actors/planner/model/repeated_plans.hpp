#pragma once

#include <chrono>
#include <cstddef>

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "messages/ask.hpp"

namespace troupe {

// Counts how often one ask has evicted. If its victims always outstay their grace periods, its plans always fail, and
// it would evict their replacements for ever.
class RepeatedPlans {
 public:
  // Next time the ask may plan alone, or as the first member of its gang.
  void note(const Ask& preemptor, Time now) {
    sweep(now);
    for (const AskId id : {lasting_id_of(preemptor), preemptor.id}) {
      Plans& plans = plans_.try_emplace(id, Plans{now, now}).first->second;
      if (now < later(plans.latest, shortest_overstay)) continue;
      plans.latest = now;
      ++plans.count;
    }
  }

  // The ask may not evict what was created since then. It is `never` until it has evicted too often.
  Time spares_work_since(const Ask& ask) const {
    const auto known = plans_.find(lasting_id_of(ask));
    if (known == plans_.end() || known->second.count < most_plans) return never;
    return std::chrono::floor<std::chrono::seconds>(known->second.first);
  }

 private:
  static constexpr int most_plans = 3;
  static constexpr Duration shortest_overstay = std::chrono::seconds(59);  // a minute, from a time in whole seconds

  struct Plans {
    Time first;
    Time latest;
    int count = 1;
  };

  // An ask that is evicted before its bind comes back under a new ID, but with the same lasting ID. A gang as one ask
  // has no key, and goes by the ID of its first member.
  static AskId lasting_id_of(const Ask& ask) {
    return ask.key.empty() ? ask.id : AskId{absl::HashOf(ask.application, ask.key, unix_nanos(ask.created))};
  }

  void sweep(Time now) {
    if (plans_.size() < next_sweep_) return;
    absl::erase_if(plans_, [&](const auto& each) {
      return later(each.second.latest, std::chrono::days(each.second.count > 1 ? 7 : 1)) < now;
    });
    next_sweep_ = 2 * plans_.size() + 256;
  }

  absl::flat_hash_map<AskId, Plans> plans_;
  std::size_t next_sweep_ = 0;
};

}  // namespace troupe
