#pragma once

#include <string>
#include <vector>

#include "bench/model.hpp"

namespace troupe::bench {

// Alibaba's 2023 GPU cluster trace. A node's GPUs are pooled into one amount.
struct OpenbTrace {
  std::vector<Node> nodes;
  std::vector<Ask> pods;  // without an application: the trace has none
};

// Throws csv::Error.
OpenbTrace read_openb_trace(const std::string& nodes_file, const std::string& pods_file);

}  // namespace troupe::bench
