#pragma once

#include <string>
#include <vector>

#include "actors/partition/planning/application_draft.hpp"

namespace troupe {

// The waiting placeholders of an application, which are placed together or not at all.
struct WholeGang {
  // Members that are the same to a node's room.
  using Run = std::vector<const WaitingAsk*>;

  explicit WholeGang(const ApplicationDraft& application);

  const ApplicationEntry& entry;
  Resources total;
  std::vector<Run> runs;  // those that require a node first, then the largest
};

// What the application's waiting placeholders come to.
Resources waiting_placeholders(const ApplicationOffer& offer);

}  // namespace troupe
