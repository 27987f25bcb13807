#pragma once

#include <cstdint>
#include <string>

#include "runtime/history/database.hpp"
#include "runtime/history/run.hpp"

// Reads back what a Batch has written. Each function takes all columns of its table, in order.
namespace troupe::history {

Run read_run(Row& row);
// But for the first, which says whose they are.
void read_details(Row& row, Run& run);

struct StoredPod {
  RunId run = 0;
  Pod pod;
  std::string ending;
};

StoredPod read_pod(Row& row);

}  // namespace troupe::history
