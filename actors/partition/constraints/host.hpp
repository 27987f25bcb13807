#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "messages/node.hpp"

namespace troupe {

class Tally;

// A resident in the partition's index.
struct Lodger : Resident {
  NodeSlot node = 0;
  std::vector<std::shared_ptr<Tally>> repels;  // one for each of its anti-affinity terms
};

// A node, as constraints see it.
struct Host {
  NodeRef node;  // null in an unused slot
  NodeTraitsPtr traits;
  std::vector<std::unique_ptr<Lodger>> lodgers;

  Lodger* find(AskId ask) const {
    const auto found = std::find_if(lodgers.begin(), lodgers.end(), [&](const auto& each) { return each->ask == ask; });
    return found == lodgers.end() ? nullptr : found->get();
  }
};

using Hosts = std::vector<Host>;

}  // namespace troupe
