#pragma once

#include <string>
#include <vector>

#include "bench/progress.hpp"
#include "bench/report.hpp"
#include "bench/workloads/catalog.hpp"

namespace troupe::bench {

// Has kube-scheduler (from PATH) and then `troupe kube` bind the same pods on the kubeconfig's control plane, and gives
// a result for each. Throws if that control plane is in use, or cannot be set up or cleaned up.
std::vector<Result> compare_on_kubernetes(const std::string& kubeconfig, const Inputs& inputs, Seconds patience,
                                          Progress& progress);

}  // namespace troupe::bench
