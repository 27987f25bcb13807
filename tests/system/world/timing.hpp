#pragma once

#include <chrono>

#include "messages/time.hpp"

namespace troupe::system_simulation {

// How fast the others act. In a real cluster nobody knows that beforehand.
struct Timing {
  Duration call = std::chrono::milliseconds(2);               // until it reaches the API server
  Duration claim_collection = std::chrono::milliseconds(20);  // from the end of the claim's pod
  Duration between_changes = std::chrono::milliseconds(20);   // of different kinds, which a what-if was asked about
};

}  // namespace troupe::system_simulation
