#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/history/run_reader.hpp"

namespace troupe::history {

// What has happened to a run, in sentences: its outcome, its longest waits, and the pods that it has lost.
std::vector<std::string> account_of(const Run& run, const std::vector<EvictedPods>& evictions,
                                    const std::map<std::string, std::int64_t>& endings, Time now);

std::string sentence_of(const EvictedPods& evicted);

}  // namespace troupe::history
