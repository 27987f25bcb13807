#pragma once

#include <string>

#include "messages/time.hpp"

namespace troupe::kube {

struct ElectionOptions {
  std::string lease_name = "troupe";
  Duration lease_duration = std::chrono::seconds(15);
  Duration renew_deadline = std::chrono::seconds(10);
  Duration retry_period = std::chrono::seconds(2);
  std::string address;  // HOST:PORT, at which the other replicas reach this one
};

// Throws std::invalid_argument, which names the flags at fault.
void require_valid(const ElectionOptions& options);

}  // namespace troupe::kube
