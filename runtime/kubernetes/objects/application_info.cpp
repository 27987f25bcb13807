#include "runtime/kubernetes/objects/application_info.hpp"

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/kubernetes/objects/annotation_slips.hpp"
#include "runtime/kubernetes/objects/grouping.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/submissions/application_tags.hpp"

namespace troupe::kube {
namespace {

struct Source {
  std::string_view kind;
  std::string_view key;
  std::string_view value;
};

Source label_source(const Pod& pod, std::string_view key) {
  const std::string* value = find_label(pod.labels, key);
  return {"label", key, value != nullptr ? std::string_view(*value) : ""};
}

Source annotation_source(const Field& annotations, std::string_view key) {
  return {"annotation", key, annotations[key].text()};
}

std::string_view first_given(std::string_view what, std::initializer_list<Source> sources, Pod& pod) {
  const Source* winner = nullptr;
  for (const Source& source : sources) {
    if (source.value.empty()) continue;
    if (winner == nullptr) winner = &source;
    if (source.value == winner->value) continue;
    pod.extras.edit().warnings.push_back(fmt::format("The {} is {}, from the {} {}; the {} {} says {} and is ignored",
                                                     what, excerpt(winner->value), winner->kind, winner->key,
                                                     source.kind, source.key, excerpt(source.value)));
  }
  return winner != nullptr ? winner->value : "";
}

std::string bounded(std::string_view what, std::string_view text, std::size_t limit = limits::identifier_bytes) {
  if (text.size() > limit) throw Malformed(fmt::format("the {} is longer than {} bytes", what, limit));
  return std::string(text);
}

std::string generated_id(const Pod& pod, bool unique) {
  if (unique) return pod.ns.substr(0, 26) + "-" + pod.uid;
  return ("yunikorn-" + pod.ns + "-autogen").substr(0, 63);
}

// Whether the ID is one that the webhook generates, for any namespace: a manifest may have been copied from another.
bool is_generated(std::string_view id, const Pod& pod) {
  return id.starts_with("yunikorn-") && (id.ends_with("-autogen") || id == generated_id(pod, false));
}

// Returns whether the pod has an ID that somebody chose for it.
bool read_names(const Field& annotations, Pod& pod, ApplicationInfo& app_info) {
  constexpr std::string_view to_be_unique = "-uniqueautogen";
  const std::string_view id =
      first_given("application ID",
                  {label_source(pod, keys::application), annotation_source(annotations, keys::application),
                   label_source(pod, "applicationId"), label_source(pod, "spark-app-selector")},
                  pod);
  app_info.application = bounded("application ID", id);
  if (id.ends_with(to_be_unique)) app_info.application.replace(id.size() - to_be_unique.size() + 1, id.size(), pod.uid);
  const std::string_view queue = first_given(
      "queue",
      {label_source(pod, keys::queue), annotation_source(annotations, keys::queue), label_source(pod, "queue")}, pod);
  app_info.queue = bounded("queue name", queue, limits::queue_path_bytes);
  return !id.empty() && !id.ends_with(to_be_unique) && !is_generated(id, pod);
}

// A placeholder is recognised even with gangs disabled, so that it can be deleted.
void read_gang_part(const Field& metadata, bool disabled, Interners& interners, Pod& pod, ApplicationInfo& app_info) {
  const Field annotations = metadata["annotations"];
  const std::string_view group = annotations[keys::task_group].text();
  const bool marked = !group.empty() && (is_true(annotations[keys::placeholder].text()) ||
                                         is_true(annotations[keys::older_placeholder].text()));
  if (marked || !disabled) app_info.task_group = bounded("task group name", group);
  pod.placeholder = marked;
  if (marked) {
    for (const Field& owner : metadata["ownerReferences"].items()) {
      if (owner["kind"].text() == "Pod") app_info.owner = {owner["name"].string(), owner["uid"].string()};
    }
  }
  if (disabled) return;
  app_info.policy_parameters = annotations[keys::policy_parameters].string();
  // A pod that means to be a gang's member must not start alone for a slip of the pen.
  if (const std::string text = annotations[min_members_tag].string(); !text.empty()) {
    const std::optional<std::int64_t> members = read_min_members(text);
    if (!members) throw Malformed(min_members_complaint(text));
    app_info.min_members = *members;
  }
  if (Gang gang{annotations[keys::task_groups].string()}; !gang.text.empty()) {
    app_info.gang = interners.gangs.share(std::move(gang), [&](Gang& added) { parse_gang(added, interners.types); });
  }
}

// Task groups take the place of a PodGroup, which operators may add to any pod.
void read_membership(const Field& object, Pod& pod, ApplicationInfo& app_info) {
  if (app_info.gang || pod.placeholder) pod.pod_group = nullptr;
  if (pod.pod_group && pod.pod_group->kind == Kind::VolcanoPodGroup && app_info.task_group.empty()) {
    app_info.task_group = bounded("role", read_volcano_role(object, pod));
  }
}

std::optional<bool> read_allow_preemption(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (text != "true" && text != "false") throw Malformed(excerpt(text) + " is neither true nor false");
  return text == "true";
}

}  // namespace

void read_user(std::string_view text, ApplicationInfo& app_info) {
  if (text.empty()) return;
  simdjson::dom::parser parser;
  const Field info = parse_annotation(text, parser);
  std::string user = bounded("user name", info.any_case("user").text());
  std::vector<std::string> groups = info.any_case("groups").strings();
  if (user.empty()) throw Malformed("it names no user");
  if (groups.size() > limits::groups) throw Malformed(fmt::format("it names more than {} groups", limits::groups));
  app_info.user = std::move(user);
  app_info.groups = std::move(groups);
}

void read_application_info(const Field& object, const PodOptions& options, Interners& interners, Pod& pod) {
  ApplicationInfo app_info{.user = std::string(unknown_user)};
  const auto annotation = [&](std::string_view key) { return object["metadata"]["annotations"][key].text(); };
  read_or_block("the pod's metadata", pod, [&] {
    const bool has_chosen_id = read_names(object["metadata"]["annotations"], pod, app_info);
    read_gang_part(object["metadata"], options.gangs_disabled, interners, pod, app_info);
    read_membership(object, pod, app_info);
    if (!has_chosen_id || pod.placeholder) read_workload(object["metadata"], pod, app_info);
  });
  if (app_info.application.empty()) app_info.application = generated_id(pod, options.unique_application_ids);
  app_info.has_id = app_info.workload.empty() && !is_generated(app_info.application, pod);
  read_or_warn(keys::user, pod, [&] {
    const std::string_view info = annotation(keys::user);
    const std::string_view label = label_source(pod, keys::user_label).value;
    if (info.empty() && !label.empty()) app_info.user = bounded("user name", label);
    read_user(info, app_info);
  });
  read_or_warn(keys::allow_preemption, pod,
               [&] { pod.allow_preemption = read_allow_preemption(annotation(keys::allow_preemption)); });
  read_or_warn(max_runtime_tag, pod, [&] {
    const std::string text(annotation(max_runtime_tag));
    if (!text.empty() && !read_max_runtime(text)) throw Malformed(max_runtime_complaint(text));
    app_info.max_runtime = text;
  });
  read_or_warn(topology_tag, pod, [&] { app_info.topology = bounded("topology key", annotation(topology_tag)); });
  read_or_warn(preferred_topology_tag, pod, [&] {
    const std::string text(annotation(preferred_topology_tag));
    if (!read_preferred_topology(text)) throw Malformed(preferred_topology_complaint(text));
    app_info.preferred_topology = text;
  });
  read_or_warn(disruption_tag, pod, [&] {
    const std::string text(annotation(disruption_tag));
    app_info.disruption = read_disruption(text);
    if (!text.empty() && !app_info.disruption) throw Malformed(disruption_complaint(text));
  });
  read_or_warn("the pod's spec", pod, [&] {
    app_info.scheduler_name = object["spec"]["schedulerName"].string();
    app_info.priority_class = object["spec"]["priorityClassName"].string();
    for (const Field& secret : object["spec"]["imagePullSecrets"].items()) {
      if (!secret["name"].text().empty()) app_info.image_pull_secrets.push_back(secret["name"].string());
    }
  });
  // Annotations that cannot be read have been reported above.
  if (!pod.placeholder)
    problem_in("", [&] { warn_of_annotation_slips(object["metadata"]["annotations"], app_info, pod); });
  pod.app_info = interners.app_infos.share(std::move(app_info));
}

}  // namespace troupe::kube
