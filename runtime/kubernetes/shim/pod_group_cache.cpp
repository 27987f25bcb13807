#include "runtime/kubernetes/shim/pod_group_cache.hpp"

#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe::kube {
namespace {

void await_group(Pod& pod, std::string why) {
  if (!pod.node.empty() || pod.gated || pod.terminating) return;
  pod.extras.edit().awaits_pod_group = true;
  if (pod.extras->blocked_reason.empty()) pod.extras.edit().blocked_reason = std::move(why);
}

}  // namespace

void PodGroupCache::attach_to(ChangeLog& changes, Interners& interners, std::function<void(Pod)> replace) {
  changes_ = &changes;
  interners_ = &interners;
  replace_ = std::move(replace);
}

// A PodGroup's status changes with its pods, so only a new spec changes the pods.
void PodGroupCache::put(PodGroup group) {
  const ObjectKey key{group.kind, key_in(group.ns, group.name)};
  Entry& entry = entries_[key];
  const bool is_new_spec = !entry.group || entry.group->spec != group.spec;
  entry.group = std::move(group);
  changes_->note(key.first, key.second);
  if (is_new_spec) refresh(entry);
}

void PodGroupCache::remove(const ObjectKey& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return;
  found->second.group.reset();
  changes_->note(key.first, key.second);
  refresh(found->second);
  drop_if_empty(key);
}

void PodGroupCache::put_pod(Pod& pod) {
  const ObjectKey* former = find_in(key_by_pod_, pod.uid);
  if (former != nullptr && (!pod.pod_group || *former != key_of(pod))) remove_pod(pod.uid);
  if (!pod.pod_group) return;
  const ObjectKey key = key_of(pod);
  const bool is_live = pod.ours() && !pod.finished();
  if (Api& api = apis_[key.first]; key_by_pod_.emplace(pod.uid, key).second && api.service == Service::Absent) {
    if (is_live) api.unchecked[pod.uid] = api.checks;
  }
  Entry& entry = entries_[key];
  Member& member = entry.members[pod.uid];
  if (const MemberCounts counts = MemberCounts::of(pod); counts != member.counts) {
    entry.counts.add(std::exchange(member.counts, counts), -1);
    entry.counts.add(counts, 1);
    changes_->note(key.first, key.second);
  }
  member.as_read = is_live ? std::make_shared<const Pod>(pod) : nullptr;
  if (is_live) apply(entry, pod);
}

void PodGroupCache::remove_pod(const std::string& uid) {
  const auto known = key_by_pod_.extract(uid);
  if (!known) return;
  const ObjectKey& key = known.mapped();
  Entry& entry = entries_.at(key);
  entry.counts.add(entry.members.at(uid).counts, -1);
  entry.members.erase(uid);
  apis_[key.first].unchecked.erase(uid);
  changes_->note(key.first, key.second);
  drop_if_empty(key);
}

const Pod* PodGroupCache::as_read(const std::string& uid) const {
  const ObjectKey* key = find_in(key_by_pod_, uid);
  return key == nullptr ? nullptr : entries_.at(*key).members.at(uid).as_read.get();
}

const PodGroup* PodGroupCache::find(const ObjectKey& key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  const std::optional<PodGroup>& group = found->second.group;
  return group ? &*group : nullptr;
}

std::vector<ObjectKey> PodGroupCache::keys() const {
  std::vector<ObjectKey> keys;
  keys.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) keys.push_back(key);
  return keys;
}

MemberCounts PodGroupCache::counts_of(const ObjectKey& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? MemberCounts() : found->second.counts;
}

void PodGroupCache::note_served(Kind kind, std::string_view version) {
  apis_[kind].version = version;
  set_service(kind, Service::Served);
}

void PodGroupCache::note_unreadable(Kind kind) { set_service(kind, Service::Unreadable); }

bool PodGroupCache::wants_check(Kind kind) const {
  const auto api = apis_.find(kind);
  return api != apis_.end() && !api->second.unchecked.empty();
}

void PodGroupCache::note_absent(Kind kind) {
  set_service(kind, Service::Absent);
  Api& api = apis_[kind];
  for (const auto& [uid, checks] : std::exchange(api.unchecked, {})) {
    if (checks == api.checks) {
      api.unchecked[uid] = checks;
    } else {
      const Entry& entry = entries_.at(key_by_pod_.at(uid));
      refresh(entry, entry.members.at(uid));
    }
  }
}

std::string_view PodGroupCache::version_of(Kind kind) const {
  const auto api = apis_.find(kind);
  const bool is_known = api != apis_.end() && !api->second.version.empty();
  return is_known ? api->second.version : pod_group_api(kind)->versions.front();
}

void PodGroupCache::set_service(Kind kind, Service service) {
  Api& api = apis_[kind];
  if (std::exchange(api.service, service) == service) return;
  api.unchecked.clear();
  for (const auto& [key, entry] : entries_) {
    if (key.first != kind || entry.group) continue;
    for (const auto& [uid, member] : entry.members) {
      if (service == Service::Absent && member.as_read) api.unchecked[uid] = api.checks;
      refresh(entry, member);
    }
  }
}

void PodGroupCache::apply(const Entry& entry, Pod& pod) {
  if (!entry.group) {
    apply_lack_of_group(pod);
    return;
  }
  const PodGroupSpec& spec = entry.group->spec;
  const PodGroupRef& ref = *pod.pod_group;
  if (!spec.error.empty()) {
    await_group(pod, spec.error);
  } else if (ref.kind == Kind::Workload && !spec.minimum_of_parts.contains(ref.part)) {
    await_group(pod, fmt::format("Its Workload {} has no pod group {}.", excerpt(ref.name), excerpt(ref.part)));
  }
  ApplicationInfo app_info = *pod.app_info;
  app_info.has_group_queue = app_info.queue.empty() && !spec.queue.empty();
  if (app_info.has_group_queue) app_info.queue = spec.queue;
  if (app_info.topology.empty()) app_info.topology = spec.topology;
  pod.app_info = interners_->app_infos.share(std::move(app_info));
}

void PodGroupCache::apply_lack_of_group(Pod& pod) {
  const Api& api = apis_[pod.pod_group->kind];
  const PodGroupApi& names = *pod_group_api(pod.pod_group->kind);
  const std::string group = fmt::format("its {} {}", names.noun, excerpt(pod.pod_group->name));
  const std::string resource = fmt::format("{}.{}", names.plural, names.group);
  if (api.service == Service::Unreadable) {
    await_group(pod, fmt::format("It waits for {}, as the scheduler cannot list {}. The scheduler's log says why.",
                                 group, resource));
  } else if (api.service == Service::Served || api.unchecked.contains(pod.uid)) {
    await_group(pod, fmt::format("It waits for {}, which does not exist among the {}.", group, resource));
  } else if (pod.node.empty()) {
    pod.extras.edit().warnings.push_back(
        fmt::format("The pod is scheduled without {}, as the cluster has no {}", group, resource));
  }
}

void PodGroupCache::refresh(const Entry& entry, const Member& member) {
  if (!member.as_read) return;
  Pod pod = *member.as_read;
  apply(entry, pod);
  replace_(std::move(pod));
}

void PodGroupCache::refresh(const Entry& entry) {
  for (const auto& [uid, member] : entry.members) refresh(entry, member);
}

void PodGroupCache::drop_if_empty(const ObjectKey& key) {
  if (const Entry& entry = entries_.at(key); !entry.group && entry.members.empty()) entries_.erase(key);
}

}  // namespace troupe::kube
