#pragma once

#include <cstdint>
#include <vector>

#include "actors/partition/application_directory.hpp"

namespace troupe {

// A queue's quota or an allowance that a gang must share with others. The root's maximum is left to the nodes.
struct Budget {
  const QueueEntry* queue = nullptr;
  const Allowance* allowance = nullptr;  // if it is no queue's
  Resources max;
  Resources headroom;
  bool lacks_slot = false;  // the gang has yet to count as running here
  std::int64_t free_slots = 0;

  bool applies_to(const ApplicationEntry& application) const;
  // Whether the application counts as running here.
  bool has_started(const ApplicationOffer& offer) const {
    return queue != nullptr ? offer.holds_queue_slot : offer.holds_user_slot;
  }
  void give_back(const Resources& size) { headroom.use_up(Resources() - size); }
};

std::vector<Budget> budgets_of(const ApplicationEntry& application);
bool fits_all(const Resources& size, const std::vector<Budget>& budgets);

}  // namespace troupe
