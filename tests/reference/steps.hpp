#pragma once

#include <string>

#include "tests/reference/scenario.hpp"

// The parts of a scenario as steps of a `.case` file, each with its line break.
namespace troupe::reference {

std::string register_step(const Configuration& configuration);
std::string node_step(const Node& node);
std::string application_step(const Application& application, const std::vector<Queue>& queues);
// The owner of a foreign allocation is `-`.
std::string ask_step(const std::string& owner, const Ask& ask);

}  // namespace troupe::reference
