#pragma once

#include "bench/kubernetes/comparison.hpp"

namespace troupe::bench {

// Starts Troupe beside a few running pods of 8 KB, and then beside many. Gives the memory that each further pod takes.
Result measure_pod_memory(const OnKubernetes& options, const Inputs& inputs, Seconds patience, Progress& progress);

}  // namespace troupe::bench
