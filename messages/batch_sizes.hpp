#pragma once

#include <cstddef>

namespace troupe {

// How work is cut into pieces. Only tests change these, so that a small cluster reaches the ends of the pieces.
struct BatchSizes {
  // These two bound how long a round holds up the inputs behind it. One request is never split, however large.
  std::size_t inputs_per_round = 8192;
  int plans_per_round = 8;
  // Bounds how long one plan holds up the partition.
  std::size_t decisions_per_plan = 8192;
  // The most items in a chunk of a sorted list.
  std::size_t chunk = 128;
  // A chunk with fewer items is quicker to walk again than to remember.
  std::size_t remembered_chunk = 8;
  std::size_t asks_per_survey_slice = 1024;
};

}  // namespace troupe
