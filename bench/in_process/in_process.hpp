#pragma once

#include <cstddef>
#include <string>

#include "bench/workloads/catalog.hpp"

namespace troupe::bench {

struct InProcess {
  std::size_t workers = 0;  // 0: one a core
  std::size_t partitions = 1;
};

// Runs one of the in-process workloads on a core in this process, with no gRPC. Each partition gets the whole workload.
// Throws std::invalid_argument for another name.
Result run_in_process(const std::string& workload, const Inputs& inputs, const InProcess& options, Seconds patience);

}  // namespace troupe::bench
