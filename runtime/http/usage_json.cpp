#include <map>

#include "messages/names.hpp"
#include "runtime/http/json_views.hpp"

namespace troupe {
namespace {

// One user's or group's usage of one queue, with the queues below in which it has any usage or a limit.
struct UsageTree {
  Resources usage;
  std::vector<std::string> applications;
  std::map<std::string, UsageTree> children;  // by path

  // Calls `visit` for each level from the root down to `path`.
  template <class Visit>
  void descend(const std::string& path, const Visit& visit) {
    UsageTree* level = this;
    for (std::size_t dot = path.find('.'); visit(*level), dot != std::string::npos;) {
      dot = path.find('.', dot + 1);
      level = &level->children[path.substr(0, dot)];
    }
  }
};

// The users, or the groups, of a partition.
class Accounts {
 public:
  Accounts(const PartitionView& partition, bool groups) : groups_(groups) {
    for (const QueueOfferPtr& queue : partition.queues) {
      queues_[queue->settings->path] = queue->settings.get();
      for (const Limit& limit : queue->settings->limits()) {
        for (const std::string& name : groups ? limit.groups : limit.users) {
          if (groups || name != "*") trees_[name].descend(queue->settings->path, [](UsageTree&) {});
        }
      }
    }
    for (const UsageView& usage : partition.usage) {
      if (groups && usage.group.empty()) continue;
      trees_[groups ? usage.group : usage.spec->user.name].descend(usage.queue->path, [&](UsageTree& level) {
        level.usage += usage.offer->books.allocated;
        level.applications.push_back(usage.spec->name);
      });
    }
  }

  const std::map<std::string, UsageTree>& trees() const { return trees_; }

  Json json(const std::string& name, const UsageTree& tree, const std::string& path = std::string(root_queue)) const {
    Json object{{"queuePath", path}};
    put(object, "resourceUsage", to_json(tree.usage));
    put(object, "runningApplications", tree.applications);
    const QueueSettings& queue = *queues_.at(path);
    if (const Limit* limit = groups_ ? queue.group_limit(name) : queue.user_limit(name)) {
      put(object, "maxResources", to_json(limit->max_resources));
      put(object, "maxApplications", limit->max_applications);
    }
    for (const auto& [child_path, child] : tree.children) object["children"].push_back(json(name, child, child_path));
    return object;
  }

 private:
  bool groups_;
  std::map<std::string, const QueueSettings*> queues_;
  std::map<std::string, UsageTree> trees_;
};

}  // namespace

Json users_json(const PartitionView& partition) {
  std::map<std::string, Json> charged_groups;
  for (const UsageView& usage : partition.usage) {
    if (!usage.group.empty()) charged_groups[usage.spec->user.name][usage.spec->name] = usage.group;
  }
  const Accounts users(partition, false);
  Json list = Json::array();
  for (const auto& [name, tree] : users.trees()) {
    list.push_back({{"userName", name}, {"queues", users.json(name, tree)}});
    put(list.back(), "groups", charged_groups[name]);
  }
  return list;
}

Json groups_json(const PartitionView& partition) {
  const Accounts groups(partition, true);
  Json list = Json::array();
  for (const auto& [name, tree] : groups.trees()) {
    list.push_back({{"groupName", name}, {"queues", groups.json(name, tree)}});
    put(list.back(), "applications", tree.applications);
  }
  return list;
}

}  // namespace troupe
