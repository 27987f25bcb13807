#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/workloads/catalog.hpp"
#include "messages/requests.hpp"

namespace troupe::bench {

// One partition's part of a workload, as the core takes it. The asks are made ahead of time.
struct TypedLoad {
  std::vector<troupe::Request> set_up;
  std::vector<troupe::Request> asks;
  std::int64_t verdicts = 0;
  std::int64_t pods = 0;
};

Shape shape_for(const Size& size);
// Starts a new request when the last one is full.
void add_input(std::vector<troupe::Request>& requests, const std::string& partition, Input input);

TypedLoad make_load(const std::string& workload, const Inputs& inputs, const std::string& partition);

// Throws Failure if a pod is placed twice, a node is overfilled, or a rule or a preference is not met.
void check_placements(const std::vector<Placed>& placements);

}  // namespace troupe::bench
