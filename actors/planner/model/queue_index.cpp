#include "actors/planner/model/queue_index.hpp"

#include "messages/names.hpp"

namespace troupe {
namespace {

// Takes the first level off `path`.
std::string_view next_level(std::string_view& path) {
  const std::size_t dot = path.find('.');
  const std::string_view level = path.substr(0, dot);
  path = dot == std::string_view::npos ? std::string_view() : path.substr(dot + 1);
  return level;
}

std::string path_of(const QueueEntry* parent, std::string_view name) {
  return parent == nullptr ? std::string(name) : parent->settings->path + '.' + std::string(name);
}

void restore_level(const Admission::Level& level, std::string_view name, QueueSettings& settings) {
  settings.quota = level.quota;
  settings.properties = level.properties;
  if (level.dynamic) return;
  settings.draining = true;
  settings.config = std::make_shared<const QueueConfig>(
      QueueConfig{.name = std::string(name), .leaf = settings.leaf, .quota = level.quota});
}

// Brings a dynamic queue up to date in the properties that follow the configuration.
void follow_parent(const QueueSettings& parent, QueueSettings& settings) {
  if (!settings.dynamic() || parent.draining) return;
  const bool has_template = settings.leaf && settings.child_template && settings.path != recovery_queue;
  settings.properties = follow_properties(
      std::move(settings.properties),
      dynamic_properties(parent.properties, has_template ? settings.child_template->properties : Properties()));
  settings.policy = read_policy(settings.properties);
}

}  // namespace

std::vector<QueueEntry*> QueueIndex::configure(const std::shared_ptr<const PartitionConfig>& config, Time now) {
  if (entries_.empty()) root_ = add_child(nullptr, root_queue).id;
  Reload reload{config, now};
  configure(at(root_), config->root, reload);
  return std::move(reload.changed);
}

void QueueIndex::configure(QueueEntry& queue, const QueueConfig& config, Reload& reload) {
  static const QueueSettings above_root;
  const QueueSettings& parent = queue.is_root() ? above_root : *at(queue.parent).settings;
  QueueSettings settings{.path = path_of(parent_of(queue), config.name),
                         .leaf = config.leaf,
                         .quota = config.quota,
                         .properties = inherit_properties(parent.properties, config.properties),
                         .quota_preemption = reload.config->quota_preemption,
                         .child_template = parent.child_template,
                         .config = {reload.config, &config}};
  settings.policy = read_policy(settings.properties);
  if (!queue.is_root()) settings.position = static_cast<std::size_t>(&config - parent.config->children.data());
  if (config.child_template) settings.child_template = {reload.config, &*config.child_template};
  queue.settings = std::make_shared<const QueueSettings>(std::move(settings));
  schedule_removal(queue, never);
  reload.changed.push_back(&queue);

  auto left_out = queue.children;
  for (const QueueConfig& child : config.children) {
    const auto known = left_out.extract(child.name);
    configure(known ? at(known.mapped()) : add_child(&queue, child.name), child, reload);
  }
  for (const auto& [name, child] : left_out) leave_out(at(child), reload);
}

void QueueIndex::leave_out(QueueEntry& queue, Reload& reload) {
  QueueSettings settings = *queue.settings;
  settings.draining = !settings.dynamic() || is_below_a_leaf(queue);
  settings.position = QueueSettings().position;
  settings.quota_preemption = reload.config->quota_preemption;
  if (settings.dynamic()) settings.child_template = at(queue.parent).settings->child_template;
  follow_parent(*at(queue.parent).settings, settings);
  queue.settings = std::make_shared<const QueueSettings>(std::move(settings));
  if (queue.removal == never) schedule_removal(queue, later(reload.now, linger));
  reload.changed.push_back(&queue);
  for (const auto& [name, child] : queue.children) leave_out(at(child), reload);
}

std::vector<QueueEntry*> QueueIndex::create(std::string_view path, const Admission* admission) {
  std::vector<QueueEntry*> created;
  next_level(path);
  std::size_t depth = 0;
  for (QueueEntry* queue = &at(root_); !path.empty(); ++depth) {
    const std::string_view name = next_level(path);
    if (const auto known = queue->children.find(name); known != queue->children.end()) {
      queue = &at(known->second);
      continue;
    }
    QueueSettings settings{
        .path = path_of(queue, name), .leaf = path.empty(), .child_template = queue->settings->child_template};
    if (settings.leaf && settings.child_template && settings.path != recovery_queue) {
      settings.quota = settings.child_template->quota;
      settings.properties = settings.child_template->properties;
    }
    settings.properties = dynamic_properties(queue->settings->properties, std::move(settings.properties));
    if (admission != nullptr) restore_level(admission->levels.at(depth), name, settings);
    settings.policy = read_policy(settings.properties);
    if (admission != nullptr) follow_parent(*queue->settings, settings);
    queue = &add_child(queue, name);
    settings.draining |= is_below_a_leaf(*queue);
    queue->settings = std::make_shared<const QueueSettings>(std::move(settings));
    created.push_back(queue);
  }
  return created;
}

QueueEntry& QueueIndex::add_child(QueueEntry* parent, std::string_view name) {
  const QueueId id = ids_.next();
  QueueEntry& queue = entries_[id] = {.id = id, .parent = parent == nullptr ? QueueId{} : parent->id};
  if (parent != nullptr) parent->children.emplace(name, id);
  return queue;
}

const QueueEntry* QueueIndex::find(std::string_view path) const {
  const QueueEntry* queue = next_level(path) == root_queue ? &root() : nullptr;
  while (queue != nullptr && !path.empty()) {
    const auto child = queue->children.find(next_level(path));
    queue = child == queue->children.end() ? nullptr : &at(child->second);
  }
  return queue;
}

const QueueEntry* QueueIndex::find(QueueId id) const {
  ++visits_;
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

bool QueueIndex::is_at_or_below(QueueId queue, QueueId ancestor) const {
  while (queue != ancestor && queue != root_) queue = at(queue).parent;
  return queue == ancestor;
}

bool QueueIndex::is_below_a_leaf(const QueueEntry& queue) const {
  const QueueEntry* parent = parent_of(queue);
  return parent != nullptr && (parent->settings->leaf || is_below_a_leaf(*parent));
}

std::vector<const QueueEntry*> QueueIndex::all() const {
  std::vector<const QueueEntry*> queues;
  queues.reserve(entries_.size());
  collect(root_, queues);
  return queues;
}

void QueueIndex::collect(QueueId queue, std::vector<const QueueEntry*>& all) const {
  const QueueEntry& entry = at(queue);
  all.push_back(&entry);
  for (const auto& [name, child] : entry.children) collect(child, all);
}

void QueueIndex::add_application(QueueId leaf) {
  QueueEntry& entry = at(leaf);
  ++entry.applications;
  schedule_removal(entry, never);
}

void QueueIndex::remove_application(QueueId leaf, Time now) {
  QueueEntry& entry = at(leaf);
  --entry.applications;
  schedule_removal(entry, later(now, linger));
}

QueueOfferPtr QueueIndex::take(QueueOfferPtr offer) {
  const auto queue = entries_.find(offer->id);
  if (queue == entries_.end()) return nullptr;  // the final offer of a removed queue
  if (offer->quota_deadline == never) {
    over_quota_.erase(offer->id);
  } else {
    over_quota_.insert(offer->id);
  }
  list_in_parent(queue->second, offer->has_asks);
  changes_.add(offer->id);
  return std::exchange(queue->second.offer, std::move(offer));
}

// Call it while the queue still has its earlier offer.
void QueueIndex::list_in_parent(const QueueEntry& queue, const PerStep<bool>& has_asks) {
  for (const Step step : all_steps) {
    if (queue.is_root() || has_asks[step] == (queue.offer && queue.offer->has_asks[step])) continue;
    absl::btree_set<QueueId>& listed = at(queue.parent).children_with_asks[step];
    if (listed.erase(queue.id) == 0) listed.insert(queue.id);
  }
}

// Sets the removal time of an unused dynamic or draining queue. Any other queue is never removed.
void QueueIndex::schedule_removal(QueueEntry& queue, Time at) {
  const bool unused = queue.applications == 0 && queue.children.empty();
  if (queue.removal != never) removals_.erase({queue.removal, queue.id});
  queue.removal = unused && (queue.settings->dynamic() || queue.settings->draining) ? at : never;
  if (queue.removal != never) removals_.emplace(queue.removal, queue.id);
}

QueueEntry* QueueIndex::due_for_removal(Time now) {
  while (next_removal() <= now) {
    QueueEntry& queue = at(removals_.begin()->second);
    if (queue.children.empty()) return &queue;
    schedule_removal(queue, never);  // a rule has put a queue below it meanwhile
  }
  return nullptr;
}

void QueueIndex::erase(QueueEntry& queue) {
  QueueEntry& parent = at(queue.parent);
  const Time due = queue.removal;
  schedule_removal(queue, never);
  over_quota_.erase(queue.id);
  list_in_parent(queue, {});
  changes_.add(queue.id);
  parent.children.erase(queue.settings->path.substr(parent.settings->path.size() + 1));
  entries_.erase(QueueId{queue.id});
  schedule_removal(parent, due);
}

}  // namespace troupe
