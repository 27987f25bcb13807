#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "messages/application_state.hpp"

namespace troupe {

// What has just happened to an application, where what it holds does not tell.
enum class Cause : std::uint8_t {
  None,
  RealAllocationWent,
  AskOrPlaceholderWent,
  PassEnded,
  HardTimeout,
  SoftTimeout,
  PartitionRemoved,
  Rejection,
  Expiry,
};

struct LifecycleFacts {
  Cause cause = Cause::None;
  std::size_t asks = 0;  // those of replacements in flight too
  std::size_t real_allocations = 0;
  std::size_t placeholders = 0;  // allocated ones
  bool gang_complete = false;
  bool revived = false;  // an ask arrived during Completing
  bool completing_timeout_over = false;
};

struct Transition {
  ApplicationState from;
  ApplicationState to;
  std::string_view message;  // for the shim; empty if it is not told
  bool (*applies)(const LifecycleFacts&);
};

std::span<const Transition> transitions();

// The one place that decides an application's state. Null if it is where it should be.
const Transition* next_transition(ApplicationState state, const LifecycleFacts& facts);

}  // namespace troupe
