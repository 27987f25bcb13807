#include <map>

#include "messages/names.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/listing.hpp"
#include "runtime/rest/yunikorn/yunikorn_routes.hpp"

namespace troupe {
namespace {

// One user's or group's usage of one queue, with the queues below in which it has any usage or a limit.
struct UsageTree {
  Resources usage;
  std::vector<std::string_view> applications;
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

// The users, or the groups, of a partition that have usage or, but for a team member, are named in a limit.
class Accounts {
 public:
  Accounts(const RouteCall& call, const PartitionView& partition, bool groups) : groups_(groups) {
    for (const QueueOfferPtr& queue : partition.queues) {
      queues_[queue->settings->path] = queue->settings.get();
      if (!call.request.member) add_those_named_in(*queue->settings);
    }
    for (const UsageView& usage : partition.usage) {
      if (groups && usage.group.empty()) continue;
      if (!groups && !usage.group.empty()) charged_groups_[usage.spec->user.name][usage.spec->name] = usage.group;
      trees_[groups ? usage.group : usage.spec->user.name].descend(usage.queue->path, [&](UsageTree& level) {
        level.usage += usage.offer->resources.allocated;
        level.applications.push_back(usage.spec->name);
      });
    }
  }

  const std::map<std::string, UsageTree>& trees() const { return trees_; }

  void write(JsonWriter& json, const std::string& name) const {
    const UsageTree& tree = trees_.at(name);
    json.object([&] {
      json.field(groups_ ? "groupName" : "userName", name);
      if (groups_) json.put("applications", tree.applications);
      if (charged_groups_.contains(name)) json.field("groups", charged_groups_.at(name));
      json.key("queues").object([&] { put_level(json, name, tree, std::string(root_queue)); });
    });
  }

 private:
  void add_those_named_in(const QueueSettings& queue) {
    for (const Limit& limit : queue.limits()) {
      for (const std::string& name : groups_ ? limit.groups : limit.users) {
        if (groups_ || name != "*") trees_[name].descend(queue.path, [](UsageTree&) {});
      }
    }
  }

  void put_level(JsonWriter& json, const std::string& name, const UsageTree& tree, const std::string& path) const {
    json.field("queuePath", path);
    json.put("resourceUsage", tree.usage);
    json.put("runningApplications", tree.applications);
    const QueueSettings& queue = *queues_.at(path);
    if (const Limit* limit = groups_ ? queue.group_limit(name) : queue.user_limit(name)) {
      json.put("maxResources", limit->max_resources);
      json.put("maxApplications", limit->max_applications);
    }
    json.put_objects("children", tree.children,
                     [&](const auto& child) { put_level(json, name, child.second, child.first); });
  }

  bool groups_;
  std::map<std::string, const QueueSettings*> queues_;
  std::map<std::string, UsageTree> trees_;
  std::map<std::string_view, std::map<std::string_view, std::string_view>> charged_groups_;  // by user and application
};

HttpResponse account_list(const RouteCall& call, bool groups) {
  const PartitionView view = ask_partition(call, {.queues = true, .usage = true});
  const Accounts accounts(call, view, groups);
  const std::string search = call.text("search");
  std::vector<std::string> names;
  for (const auto& [name, tree] : accounts.trees()) {
    if (contains_ignoring_case(name, search)) names.push_back(name);
  }
  const std::size_t total = Page::compatible(call).cut(names, std::less());
  return list_answer([&](JsonWriter& json) {
    for (const std::string& name : names) accounts.write(json, name);
    return total;
  });
}

HttpResponse account(const RouteCall& call) {
  const bool of_group = call.path.contains("group");
  const std::string kind = of_group ? "group" : "user";
  const std::string& name = call.path.at(kind);
  if (!(of_group ? is_group_name(name) : is_user_name(name))) {
    throw HttpError(HttpError::bad_request, "the " + kind + " name " + excerpt(name) + " is malformed");
  }
  const PartitionView view = ask_partition(call, {.queues = true, .usage = true});
  const Accounts accounts(call, view, of_group);
  if (!accounts.trees().contains(name)) throw unknown("usage of the " + kind, name);
  return json_answer([&](JsonWriter& json) { accounts.write(json, name); });
}

}  // namespace

Routes usage_routes() {
  const std::string usage = "/ws/v1/partition/{partition}/usage";
  return {
      for_teams({"GET", usage + "/users", [](const RouteCall& call) { return account_list(call, false); },
                 Route::Served::ByLeader, RouteKind::Listing}),
      for_teams({"GET", usage + "/groups", [](const RouteCall& call) { return account_list(call, true); },
                 Route::Served::ByLeader, RouteKind::Listing}),
      for_teams({"GET", usage + "/user/{user}", account}),
      for_teams({"GET", usage + "/group/{group}", account}),
  };
}

}  // namespace troupe
