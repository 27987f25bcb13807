#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "messages/application_state.hpp"

namespace troupe {

// The event that has just happened to an application, for transitions that its counts alone do not decide.
enum class Cause : std::uint8_t {
  None,
  RealAllocationWent,
  AskOrPlaceholderWent,
  PlanningEnded,
  HardTimeout,
  SoftTimeout,
  PartitionRemoved,
  Cancellation,
  Rejection,
  Expiry,
};

// All that an application's next state depends on.
struct LifecycleFacts {
  Cause cause = Cause::None;
  std::size_t asks = 0;  // including those that are replacing a placeholder
  std::size_t real_allocations = 0;
  std::size_t placeholders = 0;  // allocated ones
  bool gang_complete = false;
  bool revived = false;  // an ask arrived during Completing
  bool completing_timeout_over = false;
};

struct Transition {
  ApplicationState from;
  ApplicationState to;
  std::string_view message;  // sent to the shim; empty if the shim is not told of this transition
  bool (*applies)(const LifecycleFacts&);
};

std::span<const Transition> transitions();

// The one place that decides an application's state. Null if no transition applies.
const Transition* next_transition(ApplicationState state, const LifecycleFacts& facts);

}  // namespace troupe
