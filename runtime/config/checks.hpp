#pragma once

#include "runtime/config/document.hpp"
#include "runtime/config/error_list.hpp"

// The rules that relate one part of a partition to another.
namespace troupe::config {

// Names, maximums, guarantees and application counts down the tree.
void check_queues(const WrittenQueue& root, ErrorList& errors);

// Each user or group limit: by itself, within its list, and against those above it.
void check_limits(const WrittenQueue& root, ErrorList& errors);

// That the queues which `fixed` rules name can be used.
void check_fixed_paths(const WrittenPartition& partition, ErrorList& errors);

}  // namespace troupe::config
