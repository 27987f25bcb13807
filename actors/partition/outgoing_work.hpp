#pragma once

#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/cluster_model.hpp"
#include "messages/work.hpp"

namespace troupe {

// The events that the partition has yet to send, gathered into one batch of work for each actor.
class OutgoingWork {
 public:
  explicit OutgoingWork(const ClusterModel& model) : model_(model) {}

  void post(NodeSlot node, NodeEvent event) { work_for(node).events.push_back(std::move(event)); }
  void post(ApplicationId application, ApplicationEvent event) {
    work_for(application).events.push_back(std::move(event));
  }
  // The returned references are valid until the next call.
  NodeWork& work_for(NodeSlot node);
  ApplicationWork& work_for(ApplicationId application);
  QueueWork& work_for(QueueId queue) { return queues_[place_of(queue)].work; }

  std::vector<NodeWork> take_node_work();
  // The root's work, with all the rest nested in it.
  std::optional<QueueWork> take_queue_work(Time now);

 private:
  struct QueuePart {
    QueueWork work;
    std::size_t parent = 0;
  };
  struct ApplicationPlace {
    std::size_t queue = 0;
    std::size_t index = 0;
  };

  std::size_t place_of(QueueId queue);

  const ClusterModel& model_;
  Shape capacity_;
  std::vector<NodeWork> nodes_;
  std::vector<std::uint32_t> node_places_;  // by slot: the index in `nodes_` plus 1, or 0
  std::vector<QueuePart> queues_;           // a parent before its children
  absl::flat_hash_map<QueueId, std::size_t> queue_places_;
  absl::flat_hash_map<ApplicationId, ApplicationPlace> application_places_;
};

}  // namespace troupe
