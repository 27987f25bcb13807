#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/resources.hpp"
#include "runtime/base/url.hpp"
#include "runtime/shadow/victim_judge.hpp"
#include "runtime/what_if/question.hpp"

namespace troupe::shadow {

// What the scheduler in charge says of itself, through YuniKorn's REST API.
struct Incumbent {
  struct Charge {
    std::string queue;
    Resources size;
    bool runs = false;
  };

  absl::flat_hash_map<std::string, Charge> pods;  // by UID
  std::map<std::string, Resources> maximums;      // by queue
  std::vector<Preemption> preemptions;            // since the last look
};

// Follows the event log of the scheduler in charge, from its first answer on. YuniKorn posts its events to Kubernetes
// every 2 s, and none for a pod that has gone by then, so only its log names every victim.
class PreemptionReader {
 public:
  // Below /ws/v1.
  std::string next_route() const;
  // Takes the answer from that route. Throws std::runtime_error if it is not JSON.
  std::vector<Preemption> take(const std::string& batch_json);

 private:
  std::optional<std::string> instance_;  // changes when the scheduler restarts
  std::int64_t next_ = 0;
};

// These two throw std::runtime_error, whose message names the cause.
Incumbent read_incumbent(const std::string& applications_json, const std::string& queues_json);
Incumbent fetch_incumbent(const Url& url, PreemptionReader& reader, const what_if::KeepGoing& keep_going);

}  // namespace troupe::shadow
