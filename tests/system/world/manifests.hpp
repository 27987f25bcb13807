#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "tests/system/world/objects.hpp"

// The objects as users and operators write them.
namespace troupe::system_simulation {

using Json = nlohmann::json;

Json node_manifest(const Node& node);
Json pod_manifest(const Pod& pod);
// Makes the pod ask for its GPUs through the claim template `gpus`, and returns the spec of its claim, if it
// has GPUs.
Json claim_gpus(Amount size, Json& pod);
Json priority_class_manifest(int priority);
Json budget_manifest(const Job& job);
Json pod_group_manifest(const Job& job);

// By the name of its PriorityClass.
int priority_of(const Json& spec);
// The size, needs, role and owner of a pod that Troupe has posted.
Pod read_placeholder(const Json& manifest);

}  // namespace troupe::system_simulation
