#pragma once

#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/cluster_model.hpp"
#include "messages/fleet_work.hpp"

namespace troupe {

// The events that the partition has yet to send, gathered into one batch for the fleet and one for the queue tree.
class OutgoingWork {
 public:
  explicit OutgoingWork(const ClusterModel& model) : model_(model) {}

  // A node that joins must get an event too.
  void add_node(NodeRef node) { fleet_.joining.push_back(std::move(node)); }
  void reserve_for_nodes(std::size_t events) { fleet_.changes.reserve(fleet_.changes.size() + events); }
  void post(NodeSlot node, NodeEvent event) { fleet_.changes.push_back({node, std::move(event)}); }
  void post(ApplicationId application, ApplicationEvent event) {
    work_for(application).events.push_back(std::move(event));
  }
  // The returned references are valid until the next call.
  ApplicationWork& work_for(ApplicationId application);
  QueueWork& work_for(QueueId queue) { return queues_[place_of(queue)].work; }

  FleetWork take_fleet_work() { return std::exchange(fleet_, {}); }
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
  FleetWork fleet_;
  std::vector<QueuePart> queues_;  // a parent before its children
  absl::flat_hash_map<QueueId, std::size_t> queue_places_;
  absl::flat_hash_map<ApplicationId, ApplicationPlace> application_places_;
};

}  // namespace troupe
