#pragma once

#include <chrono>
#include <string>

#include "runtime/client/subcommands.hpp"

namespace troupe::client {

struct NoListener : Outage {
  using Outage::Outage;
};

// How long to wait for the reply to a request with this body. A what-if may wait a minute for its turn, and take 30 s.
inline std::chrono::seconds reply_time(const std::string& body) {
  return std::chrono::seconds(body.empty() ? 30 : 100);
}

// Fetches from the options' server on one connection, and follows no redirect. Throws Failure if that is neither
// HOST:PORT nor a URL, or if a token would travel in the clear.
Fetch http_fetch(const Options& options);

}  // namespace troupe::client
