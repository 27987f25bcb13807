#include "runtime/kubernetes/objects/core_values.hpp"

#include <algorithm>

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/submissions/application_tags.hpp"

namespace troupe::kube {
namespace {

// The ask's other tags follow from its pod's name and labels.
Tags own_tags_of(const Pod& pod) {
  Tags tags;
  if (!pod.ours()) tags.emplace_back("foreign", pod.is_static ? "static" : "default");
  if (!pod.extras->required_node.empty())
    tags.emplace_back("yunikorn.apache.org/requiredNode", pod.extras->required_node);
  return tags;
}

// A ReadWriteOncePod claim becomes cluster-wide anti-affinity to a label that only the claim's pods carry.
void add_storage(const VolumeConstraints& volumes, Traits& traits, Interners& interners) {
  Constraints rules = *traits.constraints;
  Tags labels = traits.labels.tags();
  rules.node.choices.insert(rules.node.choices.end(), volumes.choices.begin(), volumes.choices.end());
  for (const std::string& claim : volumes.exclusive_claims) {
    const std::string key = "claim " + claim;
    labels.emplace_back(key, "");
    rules.anti_affinity.push_back({.labels = {{key, Requirement::Test::Exists}},
                                   .scopes = {traits.scope},
                                   .topology = std::string(keys::whole_cluster)});
  }
  std::ranges::sort(labels);
  traits.labels = interners.share_labels(std::move(labels));
  traits.constraints = interners.constraints.share(std::move(rules));
}

}  // namespace

AddNode addition_of(const Node& node, bool drained) {
  return {.node = node.name,
          .attributes = {{"si.io/hostname", node.name}, {"si.io/rackname", "/rack-default"}},
          .capacity = node.capacity,
          .drained = drained,
          .traits = node.traits};
}

Tags application_tags_of(const Pod& pod, const Namespace* ns, bool forced) {
  const ApplicationInfo& app_info = *pod.app_info;
  Tags tags = ns != nullptr ? ns->application_tags : Tags();
  const auto add = [&](std::string_view key, std::string value) {
    if (!value.empty()) tags.emplace_back(key, std::move(value));
  };
  add("namespace", pod.ns);
  add("imagePullSecrets", absl::StrJoin(app_info.image_pull_secrets, ","));
  add("yunikorn.apache.org/creationTime", unix_seconds_text(pod.created));
  add("application.create.force", forced ? "true" : "false");
  add(keys::policy_parameters, app_info.policy_parameters);
  add(max_runtime_tag, app_info.max_runtime);
  add(topology_tag, app_info.topology);
  add(preferred_topology_tag, app_info.preferred_topology);
  if (app_info.gang) add(keys::task_groups, app_info.gang->text);
  std::sort(tags.begin(), tags.end());
  return tags;
}

ApplicationSpec application_of(const Pod& originator, const Namespace* ns, bool forced) {
  const ApplicationInfo& app_info = *originator.app_info;
  const GangPolicy policy = read_gang_policy(app_info.policy_parameters);
  ApplicationSpec spec{.name = app_info.application,
                       .queue = app_info.queue,
                       .user = {app_info.user, app_info.groups},
                       .tags = application_tags_of(originator, ns, forced || !originator.node.empty()),
                       .gang = app_info.gang ? app_info.gang->total : Resources(),
                       .hard = policy.hard,
                       .placeholder_timeout = policy.timeout.value_or(Duration()),
                       .first_pod_has_deadline = originator.deadline != no_limit};
  read_application_tags(spec);
  return spec;
}

TraitsPtr traits_of(const Pod& pod, const Namespace* ns, const VolumeConstraints& volumes, Interners& interners,
                    std::vector<std::string> disruption_budgets) {
  Traits traits{.constraints = pod.constraints,
                .scope = pod.ns,
                .scope_labels = ns != nullptr ? ns->labels : SharedLabels(),
                .labels = pod.labels,
                .terminating = pod.terminating,
                .attachments = volumes.attachments,
                .disruption_budgets = std::move(disruption_budgets),
                .deadline = pod.deadline};
  if (!volumes.choices.empty() || !volumes.exclusive_claims.empty()) add_storage(volumes, traits, interners);
  return interners.traits.share(std::move(traits));
}

std::shared_ptr<Ask> ask_of(const Pod& pod, TraitsPtr traits, const PriorityClass* priority_class) {
  auto ask = std::make_shared<Ask>(Ask{.key = pod.uid,
                                       .tags = own_tags_of(pod),
                                       .pod = fmt::format("{}/{}", pod.ns, pod.name),
                                       .pod_labels = pod.labels,
                                       .shape = pod.size,
                                       .traits = std::move(traits),
                                       .priority = pod.priority,
                                       .foreign = !pod.ours(),
                                       .permanent = pod.is_static || pod.of_daemon_set,
                                       .created = pod.created});
  if (!pod.ours()) return ask;
  ask->application = pod.app_info->application;
  ask->task_group = pod.app_info->task_group;
  ask->required_node = pod.extras->required_node;
  ask->placeholder = pod.placeholder;
  ask->may_be_preempted = pod.allow_preemption.value_or(priority_class == nullptr || priority_class->allow_preemption);
  ask->may_preempt = pod.may_preempt;
  ask->bare = pod.bare();
  if (!pod.node.empty()) ask->started = std::max(pod.scheduled, pod.created);
  return ask;
}

}  // namespace troupe::kube
