#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "messages/views.hpp"
#include "runtime/core/gateway.hpp"

// The objects of the REST API.
namespace troupe {

using Json = nlohmann::json;

// Sets a field, unless its value is zero, false or empty: the API leaves most such fields out.
void put(Json& object, const char* field, Json value);
Json to_json(const Resources& resources);
// Rounded down, for the types that both name.
Json percentages(const Resources& used, const Resources& total);

Json cluster_json(const PartitionView& partition, const Registration& registration, Time process_started);
Json partition_json(const PartitionView& partition, const Registration& registration);
Json explanation_json(const Explanation& explanation);
Json waiting_json(const std::map<Reason::Code, WaitingTotal>& totals);
Json node_json(const NodeView& node);
Json application_json(const ApplicationView& application, const std::string& partition);

// Null if there is no such queue. The view needs its queues and its usage.
Json queue_json(const PartitionView& partition, const std::string& path, bool with_children);

// One object for each user, or each group, that has usage or is named in a limit; the same view.
Json users_json(const PartitionView& partition);
Json groups_json(const PartitionView& partition);

}  // namespace troupe
