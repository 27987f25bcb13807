#pragma once

#include <cstdint>

namespace troupe {

// Why an ask may not preempt at all.
enum class PreemptionBar : std::uint8_t { None, SwitchedOff, NeverPreempts, NoGuarantee, BeyondGuarantee, Delay };

// What protects an allocation from an ask that may preempt.
enum class Shield : std::uint8_t {
  None,
  SameQueue,
  Disabled,
  Fence,
  Priority,
  NotBorrowed,
  MinRuntime,
  CouldEvictBack,
};

}  // namespace troupe
