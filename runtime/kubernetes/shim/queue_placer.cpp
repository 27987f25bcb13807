#include "runtime/kubernetes/shim/queue_placer.hpp"

#include <vector>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/core_values.hpp"

namespace troupe::kube {
namespace {

bool sets_min_runtime(const Properties& properties) { return read_policy(properties).min_runtime > Duration(); }

}  // namespace

bool QueuePlacer::use(std::shared_ptr<const Registration> registration) {
  groups_.clear();
  if (registration == registration_) return false;
  registration_ = std::move(registration);
  partition_ = nullptr;
  has_min_runtime_ = false;
  queues_.clear();
  std::vector<std::pair<std::string, const QueueConfig*>> unvisited;
  for (const PartitionConfig& each : registration_->configuration->partitions) {
    if (each.name != default_partition) continue;
    partition_ = &each;
    unvisited.emplace_back(root_queue, &each.root);
  }
  while (!unvisited.empty()) {
    auto [path, queue] = std::move(unvisited.back());
    unvisited.pop_back();
    for (const QueueConfig& child : queue->children) unvisited.emplace_back(path + '.' + child.name, &child);
    has_min_runtime_ = has_min_runtime_ || sets_min_runtime(queue->properties) ||
                       (queue->child_template && sets_min_runtime(queue->child_template->properties));
    queues_.emplace(std::move(path), queue);
  }
  return true;
}

bool QueuePlacer::needs_groups(const ApplicationInfo& app_info) const {
  return registration_->users->looks_up(app_info.user, app_info.groups);
}

const UserGroups& QueuePlacer::groups_of(const std::string& user, Time now) const {
  const auto [entry, is_new] = groups_.try_emplace(user);
  if (is_new) entry->second = registration_->users->groups_of(user, now);
  return entry->second;
}

bool QueuePlacer::knows_groups(const ApplicationInfo& app_info, Time now) const {
  return !needs_groups(app_info) || groups_of(app_info.user, now).known();
}

void QueuePlacer::resolve(ApplicationSpec& spec, Time now) const {
  if (registration_->users->looks_up(spec.user.name, spec.user.groups)) {
    UserResolver::resolve(spec, groups_of(spec.user.name, now));
  } else {
    registration_->users->resolve(spec, now);
  }
}

Placement QueuePlacer::place(const Pod& pod, const ApplicationInfo& app_info, Time now) const {
  ApplicationSpec spec{.user = {app_info.user, app_info.groups}};
  resolve(spec, now);
  if (!spec.refusal.empty()) return {.refusal = spec.refusal};
  if (partition_ == nullptr) return {.refusal = "there is no partition named default"};
  const auto lookup = [this](std::string_view path) -> std::optional<QueueFacts> {
    const auto found = queues_.find(std::string(path));
    if (found == queues_.end()) return std::nullopt;
    return QueueFacts{.leaf = found->second->leaf, .config = found->second};
  };
  const Tags tags = application_tags_of(pod, store_.find_namespace(pod.ns), false);
  return place_application(partition_->rules, {app_info.queue, spec.user, tags}, lookup);
}

bool QueuePlacer::places_gangs_whole(const Pod& pod, const Admission* admission, Time now) const {
  const std::string path = admission != nullptr ? admission->queue : place(pod, *pod.app_info, now).queue;
  if (path.empty()) return false;
  if (admission != nullptr && !queues_.contains(path))
    return read_policy(admission->levels.back().properties).whole_gangs;
  Properties properties;
  Properties from_template;
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('.', end + 1);
    const auto configured = queues_.find(path.substr(0, end));
    if (configured == queues_.end()) return read_policy(dynamic_properties(properties, from_template)).whole_gangs;
    const QueueConfig& queue = *configured->second;
    properties = inherit_properties(properties, queue.properties);
    if (queue.child_template) from_template = queue.child_template->properties;
  }
  return read_policy(properties).whole_gangs;
}

}  // namespace troupe::kube
