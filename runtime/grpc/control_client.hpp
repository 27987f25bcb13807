#pragma once

#include <string>

#include "messages/act.hpp"
#include "runtime/base/address.hpp"

namespace troupe {

// How to reach the Control service of `troupe serve`. The paths are of PEM files.
struct ControlOptions {
  std::string ca_file;  // with it or a certificate, the call uses TLS
  std::string certificate_file;
  std::string key_file;
  std::string partition;
};

// Makes the call for an act, and returns the answer's `held_queue`. Throws std::runtime_error with a sentence if that
// fails.
std::string call_act(const ControlOptions& options, const Address& address, const std::string& application,
                     const Act& act);

}  // namespace troupe
