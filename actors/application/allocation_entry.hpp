#pragma once

#include <cstdint>

#include "messages/offers.hpp"

namespace troupe {

// An application's record of one ask, from its arrival through its allocation to its release.
struct AllocationEntry {
  enum class Phase : std::uint8_t {
    Pending,
    Held,      // a real ask that waits for a placeholder of its task group
    InFlight,  // a real ask whose placeholder has been released for it
    Allocated,
  };

  WaitingAsk waiting;
  Phase phase = Phase::Pending;
  Allocation::Stage stage = Allocation::Stage::Running;
  bool replaced_placeholder = false;
  bool spare = false;                  // a placeholder that is given up, as its member is placed without it
  bool yields = false;                 // a placeholder that is given up, as its gang is held
  NodeRef node;                        // set once it is allocated, or in flight to a node other than its placeholder's
  AllocationEntry* partner = nullptr;  // the other half of a replacement in flight
  TraitsPtr successor;                 // of a placeholder: the traits of the ask that will run in its place
  EvictionPtr eviction;                // while it is under notice or being evicted
  Time requested;
  Time allocated;

  const Ask& ask() const { return *waiting.ask; }
  bool waits() const { return phase == Phase::Pending || phase == Phase::Held; }
  // Allocated, and neither under notice nor released.
  bool runs() const { return phase == Phase::Allocated && stage == Allocation::Stage::Running; }
  bool noticed() const { return stage == Allocation::Stage::Noticed; }
  bool is_unreleased() const { return runs() || noticed(); }
  Reservation reservation() const { return {waiting.ask, waiting.reservation.awaits_victims}; }
  Allocation allocation() const {
    return {waiting.ask, requested, allocated, stage, replaced_placeholder, successor, eviction};
  }
};

}  // namespace troupe
