#include <map>

#include "messages/duration_text.hpp"
#include "runtime/http/json_views.hpp"

namespace troupe {
namespace {

std::string parent_of(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string::npos ? std::string() : path.substr(0, dot);
}

Json template_json(const QueueTemplate& child) {
  Json object = Json::object();
  put(object, "maxApplications", child.quota.max_applications);
  put(object, "maxResource", to_json(child.quota.max));
  put(object, "guaranteedResource", to_json(child.quota.guaranteed));
  put(object, "properties", child.properties);
  return object;
}

void put_settings(Json& object, const QueueSettings& settings) {
  const QueuePolicy& policy = settings.policy;
  object.update({{"queuename", settings.path},
                 {"status", settings.draining ? "Draining" : "Active"},
                 {"isLeaf", settings.leaf},
                 {"isManaged", !settings.dynamic()},
                 {"sortingPolicy", policy.fair || !settings.leaf ? "fair" : "fifo"},
                 {"prioritySorting", policy.priority_first},
                 {"preemptionEnabled", !policy.preemption_disabled},
                 {"isPreemptionFence", policy.preemption_fence},
                 {"isPriorityFence", policy.priority_fence},
                 {"preemptionDelay", format_duration(policy.preemption_delay)},
                 {"quotaPreemptionDelay", format_duration(policy.quota_preemption_delay.value_or(Duration()))}});
  put(object, "parent", parent_of(settings.path));
  put(object, "priorityOffset", policy.priority_offset);
  put(object, "properties", settings.properties);
  if (!settings.leaf && settings.child_template) put(object, "template", template_json(*settings.child_template));
}

class QueueTree {
 public:
  explicit QueueTree(const PartitionView& partition) : partition_(partition) {
    for (const QueueOfferPtr& offer : partition.queues) {
      Branch& branch = branches_[offer->settings->path] = {offer.get()};
      const auto parent = branches_.find(parent_of(offer->settings->path));
      branch.max = parent == branches_.end() ? partition.capacity : offer->quota.max;
      branch.headroom = branch.max;
      branch.headroom.use_up(offer->books.allocated);
      if (parent == branches_.end()) continue;
      branch.headroom.limit_to(parent->second.headroom);
      parent->second.children.push_back(offer->settings->path);
    }
    for (const UsageView& usage : partition.usage) {
      if (usage.offer->state != ApplicationState::Accepted || !usage.offer->holds_queue_slot) continue;
      for (std::string path = usage.queue->path; !path.empty(); path = parent_of(path)) {
        branches_.at(path).starting.push_back(usage.spec->name);
      }
    }
  }

  Json json(const std::string& path, bool with_children) const {
    const auto found = branches_.find(path);
    if (found == branches_.end()) return nullptr;
    const auto& [offer, max, headroom, children, starting] = found->second;
    Json object{{"partition", partition_.config->name}, {"currentPriority", offer->priority()}};
    put_settings(object, *offer->settings);
    put(object, "maxResource", to_json(max));
    put(object, "guaranteedResource", to_json(offer->quota.guaranteed));
    put(object, "allocatedResource", to_json(offer->books.allocated));
    put(object, "pendingResource", to_json(offer->books.pending));
    put(object, "preemptingResource", to_json(offer->books.preempting));
    put(object, "headroom", to_json(headroom));
    put(object, "absUsedCapacity", percentages(offer->books.allocated, max));
    put(object, "maxRunningApps", offer->quota.max_applications);
    put(object, "runningApps", offer->running - starting.size());
    put(object, "allocatingAcceptedApps", starting);
    put(object, "childNames", children);
    if (with_children) {
      for (const std::string& child : children) object["children"].push_back(json(child, true));
    }
    return object;
  }

 private:
  struct Branch {
    const QueueOffer* offer = nullptr;
    Resources max;
    Resources headroom;
    std::vector<std::string> children;
    std::vector<std::string> starting;  // Accepted, yet holding a place among the running
  };

  const PartitionView& partition_;
  std::map<std::string, Branch> branches_;
};

}  // namespace

Json queue_json(const PartitionView& partition, const std::string& path, bool with_children) {
  return QueueTree(partition).json(path, with_children);
}

}  // namespace troupe
