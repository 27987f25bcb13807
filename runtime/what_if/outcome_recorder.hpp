#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "messages/notices.hpp"
#include "messages/views.hpp"
#include "runtime/what_if/outcome.hpp"

namespace troupe::what_if {

// Collects what happens in a sandbox. What happens to a victim's replacement is told with the victim, as that pod does
// not exist yet.
class OutcomeRecorder {
 public:
  // What happens before the changes are made counts as happening at once.
  OutcomeRecorder(Time copied, Time changed) : outcome_{.time = copied}, changed_(changed) {}

  // Learns the applications' queues.
  void take(const Notices& notices);
  void note_submitted(const std::string& key) { submitted_.insert(key); }
  void note_replacement(const std::string& key, const std::string& victim_key);
  void add_note(std::string sentence) { outcome_.notes.push_back(std::move(sentence)); }

  void runs(Subject subject, Shape size);
  void starts(Subject subject, std::string node, Time now);
  // `eviction` is null unless the scheduler has decided it.
  void is_evicted(Subject subject, std::string node, std::string why, const Eviction* eviction, Time now);
  void fails(Subject subject, std::string why, bool rejected, Time now);
  void still_waits(Subject subject, std::string why, bool rejected);

  Outcome finish(const std::vector<ApplicationSummary>& applications, Duration within);

 private:
  void add(std::vector<Fate>& list, Fate fate);
  // Without the nanoseconds that keep the changes in their order.
  Duration after(Time now) const {
    return std::chrono::floor<std::chrono::microseconds>(std::max(now, changed_) - changed_);
  }

  Outcome outcome_;
  Time changed_;
  absl::flat_hash_map<std::string, std::string> queues_;   // by application
  absl::flat_hash_map<std::string, std::size_t> victims_;  // by the keys of the victim and its replacements
  absl::flat_hash_set<std::string> submitted_;
};

}  // namespace troupe::what_if
