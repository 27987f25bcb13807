#pragma once

#include <vector>

#include "runtime/kubernetes/watches/watches.hpp"

namespace troupe::kube {

class Store;

// Keeps in `store` every object that scheduling depends on, and calls `changed` after each change to it.
std::vector<Relist> follow_cluster(Watches& watches, Store& store, const ApiClient::Task& changed);

// The same for the ConfigMap of acts in the scheduler's namespace.
Relist follow_acts(Watches& watches, const std::string& space, Store& store, const ApiClient::Task& changed);

}  // namespace troupe::kube
