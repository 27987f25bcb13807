#pragma once

#include <string>
#include <vector>

#include "messages/views.hpp"

namespace troupe::what_if {

// Asks for all that `inputs_to_load` needs.
Query state_query(const std::string& partition);

// What a shim would send to load this state into an empty core.
std::vector<Input> inputs_to_load(const PartitionView& state);

// The ask as its shim sent it, without what the partition has filled in.
std::shared_ptr<Ask> as_sent(const Ask& ask);
// What the node has of another scheduler's.
std::vector<AskPtr> foreign_on(const NodeView& node);

}  // namespace troupe::what_if
