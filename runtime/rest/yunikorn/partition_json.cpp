#include <array>
#include <map>

#include <fmt/format.h>

#include "runtime/rest/yunikorn/yunikorn_json.hpp"

namespace troupe {
namespace {

// The names of the nodes in each tenth. A bucket includes its upper bound, and the last takes the overfull.
using Buckets = std::array<std::vector<std::string_view>, 10>;

void write_buckets(JsonWriter& json, Buckets& buckets) {
  for (std::size_t tenth = 0; tenth < buckets.size(); ++tenth) {
    std::vector<std::string_view>& names = buckets.at(tenth);
    std::sort(names.begin(), names.end());
    json.object([&] {
      json.field("bucketName", fmt::format("{}-{}%", tenth * 10, (tenth + 1) * 10));
      json.put("numOfNodes", names.size());
      json.put("nodeNames", names);
    });
  }
}

}  // namespace

Resources percentages(const Resources& used, const Resources& total) {
  Resources shares;
  for (const auto& entry : used) {
    if (const auto whole = total.find(entry.type())) {
      shares.set(entry.type(), *whole == 0 ? 100 : saturated(entry.amount() * 100 / *whole));
    }
  }
  return shares;
}

void write_cluster(JsonWriter& json, const PartitionView& partition, const Registration& registration, Time started) {
  Settings build = registration.build_info;
  build["rmId"] = registration.rm_id;
  json.object([&] {
    json.field("partition", partition.config->name);
    json.field("clusterName", "kubernetes");
    json.field("startTime", started);
    json.key("rmBuildInformation").array([&] { json.value(build); });
  });
}

void write_partition(JsonWriter& json, const PartitionView& partition, const Registration& registration) {
  const PartitionConfig& config = *partition.config;
  json.object([&] {
    json.field("clusterId", registration.rm_id);
    json.field("name", config.name);
    json.field("state", "Active");
    json.field("lastStateTransitionTime", partition.started);
    json.field("preemptionEnabled", config.queue_preemption);
    json.field("quotaPreemptionEnabled", config.quota_preemption);
    json.put("totalNodes", partition.node_count);
    json.put("totalContainers", partition.allocation_count);
    json.key("capacity").object([&] {
      json.put("capacity", partition.capacity);
      json.put("usedCapacity", partition.allocated);
      json.put("utilization", percentages(partition.allocated, partition.capacity));
    });
    json.key("nodeSortingPolicy").object([&] {
      json.field("type", name_of(config.node_order.policy));
      std::map<std::string_view, double> weights;
      for (const auto& [type, weight] : config.node_order.weights) weights[name_of(type)] = weight;
      json.put("resourceWeights", weights);
    });
    json.key("applications").object([&] {
      std::size_t total = 0;
      for (const auto& [state, count] : partition.state_counts) {
        json.field(name_of(state), count);
        total += count;
      }
      json.field("total", total);
    });
  });
}

void write_utilization(JsonWriter& json, const PartitionView& partition, const Registration& registration) {
  std::map<std::string_view, Buckets> by_type;
  for (const NodeViewPtr& node : partition.nodes) {
    const Resources shares = percentages(node->allocated, node->room.capacity);
    for (const auto& entry : node->room.capacity) {
      const auto tenth = static_cast<std::size_t>((std::clamp<Amount>(shares[entry.type()], 1, 100) - 1) / 10);
      by_type[name_of(entry.type())].at(tenth).push_back(node->node->name);
    }
  }
  json.object([&] {
    json.field("clusterId", registration.rm_id);
    json.field("partition", partition.config->name);
    json.key("utilizations").array([&] {
      for (auto& each : by_type) {
        json.object([&] {
          json.field("type", each.first);
          json.key("utilization").array([&] { write_buckets(json, each.second); });
        });
      }
    });
  });
}

}  // namespace troupe
