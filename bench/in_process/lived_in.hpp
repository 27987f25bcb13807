#pragma once

#include <cstddef>

#include "bench/workloads/catalog.hpp"

namespace troupe::bench {

// Pods that come and go one at a time, on an empty cluster and then on one that has been in use for a while.
Measurement run_lived_in(const Inputs& inputs, std::size_t workers, Seconds patience);

}  // namespace troupe::bench
