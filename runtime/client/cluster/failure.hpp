#pragma once

#include <stdexcept>

namespace troupe::client {

// A command has failed. The message says what went wrong and what to do.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A failure that may pass: the server is down, or not ready.
struct Outage : Failure {
  using Failure::Failure;
};

}  // namespace troupe::client
