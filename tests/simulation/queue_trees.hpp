#pragma once

#include <string>

#include "tests/simulation/dice.hpp"

// Configurations of one family, so that a reload changes, drops and converts the queues that jobs are in.
namespace troupe::simulation {

std::string random_tree(Dice& dice);
// The same queues, with quotas on flavors that go by the nodes' racks. A node may have two.
std::string flavored_tree(Dice& dice);
// With whole gangs and backfill in `a`.
std::string batch_tree(Dice& dice);
// Without any limit on a configured queue.
std::string open_tree();
// Without the partition `default`.
std::string other_partition();

}  // namespace troupe::simulation
