#pragma once

#include <chrono>
#include <cstddef>

namespace troupe {

// What one server allows, over all its addresses. docs/reference/http.md adds these up to the memory budget.
struct HttpLimits {
  using Span = std::chrono::steady_clock::duration;

  static constexpr std::size_t head_bytes = 64U << 10U;
  static constexpr std::size_t target_bytes = 8U << 10U;
  static constexpr std::size_t header_bytes = 16U << 10U;
  static constexpr std::size_t body_bytes = 16U << 20U;
  static constexpr std::size_t small_body_bytes = 64U << 10U;    // larger ones are parsed one at a time
  static constexpr std::size_t small_answer_bytes = 16U << 10U;  // these take nothing from the answers' budget

  std::size_t connections = 1024;  // and at most half of the process's descriptors
  std::size_t streams = 400;
  std::size_t body_budget = 64U << 20U;
  std::size_t answer_budget = 128U << 20U;

  // After these, a full budget takes back the share of an unfinished upload or answer.
  Span body_grace = std::chrono::seconds(1);
  Span answer_grace = std::chrono::seconds(10);

  // Longer than Go's 90 s, so that the API server closes first and never sends a review into a closing connection.
  Span idle_timeout = std::chrono::seconds(120);
  Span head_timeout = std::chrono::seconds(10);  // for a TLS handshake too
  Span body_timeout = std::chrono::seconds(30);
  Span queue_timeout = std::chrono::seconds(60);
  Span connect_timeout = std::chrono::seconds(5);  // to another replica, with the TLS handshake
  Span stall_timeout = std::chrono::seconds(5);
  Span answer_timeout = std::chrono::seconds(120);
  Span recheck_interval = std::chrono::seconds(10);  // of a stream's rights
};

}  // namespace troupe
