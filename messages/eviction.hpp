#pragma once

#include <memory>
#include <string>

#include "messages/ask.hpp"
#include "messages/time.hpp"

namespace troupe {

// Why an allocation is evicted, and when. Until it is due, the allocation is under notice, and may yet be spared.
struct Eviction {
  std::string why;  // a clause that names the application and the queue for which it goes
  Time decided;
  Time due;
  AskPtr preemptor;             // null if there is none, or if the eviction is restored
  std::string preemptor_queue;  // its full path
  bool for_quota = false;       // a queue is above its maximum
  bool restored = false;        // the shim has reported it with the allocation, as after a restart
  bool begun = false;           // of a restored one: the shim has begun to carry it out, so it cannot be called off
};

using EvictionPtr = std::shared_ptr<const Eviction>;

}  // namespace troupe
