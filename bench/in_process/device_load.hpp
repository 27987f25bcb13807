#pragma once

#include <vector>

#include "bench/in_process/load.hpp"

// The workload `devices`: nodes with 8 DRA devices each, and pods that select and take every one of them.
namespace troupe::bench {

TypedLoad make_device_load(const Inputs& inputs, const std::string& partition);

// Throws Failure if a device is given twice, or a pod that needs devices has others than it asked for.
void check_devices(const std::vector<Placed>& placements);

}  // namespace troupe::bench
