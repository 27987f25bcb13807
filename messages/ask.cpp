#include "messages/ask.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr std::string_view pod_name_tag = "kubernetes.io/meta/podName";
constexpr std::string_view pod_namespace_tag = "kubernetes.io/meta/namespace";

}  // namespace

Tags all_tags_of(const Ask& ask) {
  if (ask.pod.empty()) return ask.tags;
  Tags tags;
  tags.reserve(ask.pod_labels.items().size() + ask.tags.size() + 3);
  tags.emplace_back("creationTime", unix_seconds_text(ask.created));
  for (const auto& label : ask.pod_labels.items())
    tags.emplace_back("kubernetes.io/label/" + label->first, label->second);
  const std::size_t slash = ask.pod.find('/');
  tags.emplace_back(pod_namespace_tag, ask.pod.substr(0, slash));
  tags.emplace_back(pod_name_tag, ask.pod.substr(slash + 1));
  for (const auto& tag : ask.tags) tags.insert(std::ranges::upper_bound(tags, tag), tag);
  return tags;
}

std::string pod_name_of(const Ask& ask) {
  if (!ask.pod.empty()) return ask.pod;
  const std::string* name = find_label(ask.tags, pod_name_tag);
  if (name == nullptr) return {};
  const std::string* space = find_label(ask.tags, pod_namespace_tag);
  return space == nullptr ? *name : *space + '/' + *name;
}

std::string display_name_of(const Ask& ask) {
  std::string name = pod_name_of(ask);
  return name.empty() ? ask.key : name;
}

}  // namespace troupe
