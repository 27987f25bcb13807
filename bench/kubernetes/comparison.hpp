#pragma once

#include <string>
#include <vector>

#include "bench/progress.hpp"
#include "bench/report.hpp"
#include "bench/workloads/catalog.hpp"

namespace troupe::bench {

struct OnKubernetes {
  std::string kubeconfig;
  std::string peer;  // the command of another scheduler for the pods that name `yunikorn`; empty if there is none
  bool gangs = false;
  bool memory = false;
};

std::string troupe_kube_command(const std::string& kubeconfig);

// The results of kube-scheduler unless the pods are gangs, of the peer if there is one, and then of Troupe.
std::vector<Result> compare_on_kubernetes(const OnKubernetes& options, const Inputs& inputs, Seconds patience,
                                          Progress& progress);

}  // namespace troupe::bench
