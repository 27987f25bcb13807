#pragma once

#include <string>
#include <vector>

#include "messages/time.hpp"

namespace troupe::client {

// The changes that `troupe what-if` tries. A file of `-` is standard input.
struct WhatIfOptions {
  std::string config_file;
  std::vector<std::string> drain;
  std::vector<int> node_counts;
  std::vector<std::string> model_nodes;  // for each count, the node to copy
  std::vector<std::string> manifest_files;
  Duration within{};  // if zero, the scheduler chooses
  int limit = 1000;
};

}  // namespace troupe::client
