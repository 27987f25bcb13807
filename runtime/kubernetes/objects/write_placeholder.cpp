#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/application_info.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/kubernetes/objects/sanitize.hpp"
#include "runtime/kubernetes/objects/write.hpp"
#include "runtime/submissions/application_tags.hpp"

namespace troupe::kube {
namespace {

// Each field that tolerations, affinity and topology spread have, by its name in lower case.
const std::map<std::string, std::string>& placement_fields() {
  static const auto fields = [] {
    std::map<std::string, std::string> names;
    for (const char* name : {"effect",
                             "key",
                             "labelSelector",
                             "matchExpressions",
                             "matchFields",
                             "matchLabelKeys",
                             "matchLabels",
                             "maxSkew",
                             "minDomains",
                             "mismatchLabelKeys",
                             "namespaceSelector",
                             "namespaces",
                             "nodeAffinity",
                             "nodeAffinityPolicy",
                             "nodeSelectorTerms",
                             "nodeTaintsPolicy",
                             "operator",
                             "podAffinity",
                             "podAffinityTerm",
                             "podAntiAffinity",
                             "preference",
                             "preferredDuringSchedulingIgnoredDuringExecution",
                             "requiredDuringSchedulingIgnoredDuringExecution",
                             "tolerationSeconds",
                             "topologyKey",
                             "value",
                             "values",
                             "weight",
                             "whenUnsatisfiable"}) {
      names.emplace(lower_case(name), name);
    }
    return names;
  }();
  return fields;
}

// Task groups may spell a field in any letter case, but the API server would drop it. max_annotation_depth bounds this.
Json respelled(const Json& value) {  // NOLINT(misc-no-recursion)
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& item : value.items()) {
    if (value.is_array()) {
      result.push_back(respelled(item.value()));
      continue;
    }
    const auto known = placement_fields().find(lower_case(item.key()));
    const std::string& key = known == placement_fields().end() ? item.key() : known->second;
    result[key] = key == "matchLabels" ? item.value() : respelled(item.value());
  }
  return result;
}

Json object_of(const Tags& tags) {
  Json object = Json::object();
  for (const auto& [key, value] : tags) object[key] = value;
  return object;
}

// Troupe's own keys override the task group's labels and annotations, so that a restart finds the same application.
Json placeholder_metadata(const Pod& source, const TaskGroup& group, std::string_view name) {
  const ApplicationInfo& app_info = *source.app_info;
  Json labels = object_of(group.labels);
  Json annotations = object_of(group.annotations);
  const auto annotate = [&](std::string_view key, const std::string& value) {
    annotations.erase(std::string(key));
    if (!value.empty()) annotations[std::string(key)] = value;
  };
  const auto label_or_annotate = [&](std::string_view key, const std::string& value) {
    labels.erase(std::string(key));
    if (is_label_value(value)) labels[std::string(key)] = value;
    annotate(key, is_label_value(value) ? "" : value);
  };
  label_or_annotate(keys::application, app_info.application);
  label_or_annotate(keys::queue, app_info.queue);
  if (app_info.queue.empty()) labels.erase("queue");
  labels.erase(std::string(keys::user_label));
  annotate(keys::placeholder, "true");
  annotate(keys::workload, app_info.workload);
  annotate(keys::task_group, group.name);
  annotate(keys::task_groups, app_info.gang->text);
  annotate(keys::policy_parameters, app_info.policy_parameters);
  annotate(max_runtime_tag, app_info.max_runtime);
  annotate(topology_tag, app_info.topology);
  const bool anonymous = app_info.user == unknown_user && app_info.groups.empty();
  annotate(keys::user, anonymous ? "" : json_text({{"user", app_info.user}, {"groups", app_info.groups}}));

  Json metadata{{"name", name}, {"labels", std::move(labels)}, {"annotations", std::move(annotations)}};
  const ObjectName owner = source.placeholder ? app_info.owner : ObjectName{source.name, source.uid};
  if (!owner.uid.empty()) {
    metadata["ownerReferences"].push_back({{"apiVersion", "v1"},
                                           {"kind", "Pod"},
                                           {"name", owner.name},
                                           {"uid", owner.uid},
                                           {"controller", false},
                                           {"blockOwnerDeletion", true}});
  }
  return metadata;
}

Json pause_container(const TaskGroup& group, const std::string& image) {
  const Json quantities = object_of(group.requests);
  Json container{{"name", "pause"},
                 {"image", image},
                 {"imagePullPolicy", "IfNotPresent"},
                 {"resources", {{"requests", quantities}, {"limits", quantities}}},
                 {"securityContext",
                  {{"privileged", false}, {"allowPrivilegeEscalation", false}, {"readOnlyRootFilesystem", true}}}};
  container["securityContext"]["capabilities"]["drop"].push_back("ALL");
  return container;
}

Json pod_security(const PlaceholderSettings& settings) {
  Json security{{"runAsNonRoot", true}, {"seccompProfile", {{"type", "RuntimeDefault"}}}};
  if (settings.run_as_user != 0) security["runAsUser"] = settings.run_as_user;
  if (settings.run_as_group != 0) security["runAsGroup"] = settings.run_as_group;
  if (settings.fs_group != 0) security["fsGroup"] = settings.fs_group;
  return security;
}

}  // namespace

std::string placeholder_name(std::string_view application, std::string_view group, std::string_view suffix) {
  return fmt::format("tg-{}-{}-{}", name_part(application, 28), name_part(group, 20), suffix);
}

Call create_placeholder(const Pod& source, const TaskGroup& group, std::string_view name,
                        const PlaceholderSettings& settings) {
  Json spec{{"schedulerName", source.app_info->scheduler_name},
            {"restartPolicy", "Never"},
            {"terminationGracePeriodSeconds", 0},
            {"priorityClassName", source.app_info->priority_class},
            {"nodeSelector", object_of(group.node_selector)},
            {"securityContext", pod_security(settings)}};
  spec["containers"].push_back(pause_container(group, settings.image));
  for (const std::string& secret : source.app_info->image_pull_secrets) {
    spec["imagePullSecrets"].push_back(Json::object({{"name", secret}}));
  }
  const auto copy = [&](const char* key, const std::string& text) {
    if (!text.empty()) spec[key] = respelled(Json::parse(text));
  };
  copy("tolerations", group.tolerations);
  copy("affinity", group.affinity);
  copy("topologySpreadConstraints", group.spreads);
  const Json body{{"apiVersion", "v1"},
                  {"kind", "Pod"},
                  {"metadata", placeholder_metadata(source, group, name)},
                  {"spec", std::move(spec)}};
  return {.method = Method::Post,
          .path = fmt::format("/api/v1/namespaces/{}/pods", url_escaped(source.ns)),
          .body = json_text(body)};
}

}  // namespace troupe::kube
