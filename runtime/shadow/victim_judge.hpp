#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "runtime/shadow/differences.hpp"
#include "runtime/what_if/outcome.hpp"

namespace troupe::shadow {

// The event by which the scheduler in charge has told a pod that it is preempted.
struct Preemption {
  std::string victim;  // its UID
  std::string message;
};

// Tells whether Troupe would have spared the other scheduler's victims, by the last look in which they still ran.
class VictimJudge {
 public:
  // The event may come before or after the look that first misses its pod.
  static constexpr Duration memory = std::chrono::minutes(2);

  void take(const what_if::Outcome& outcome, std::vector<Preemption> preemptions, Differences& differences);
  // The rules have changed since the last look, so it says nothing about the victims that follow.
  void forget_intent() { intent_ = nullptr; }

 private:
  // What Troupe meant to do at one look.
  struct Intent {
    absl::flat_hash_set<std::string> victims;  // by UID
    absl::flat_hash_map<std::string, std::string>
        applications;  // of the waiting pods, by their UID and by its own name
    absl::flat_hash_map<std::string, std::vector<std::string>>
        victims_for;  // pods' names, by the preemptor's application
  };
  struct Departure {
    std::string pod;
    Time time;
    std::shared_ptr<const Intent> intent;
  };

  static std::shared_ptr<const Intent> intent_of(const what_if::Outcome& outcome);
  static void judge(const Preemption& preemption, const Departure& departure, Differences& differences);

  absl::flat_hash_map<std::string, std::string> running_;  // names by UID, at the last look
  std::shared_ptr<const Intent> intent_;
  absl::flat_hash_map<std::string, Departure> departures_;  // by UID
  std::vector<std::pair<Time, Preemption>> unjudged_;
};

}  // namespace troupe::shadow
