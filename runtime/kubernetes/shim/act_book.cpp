#include "runtime/kubernetes/shim/act_book.hpp"

#include <algorithm>

#include "runtime/base/log.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::kube {
namespace {

constexpr Duration act_sweep_interval = std::chrono::seconds(30);
// A controller may have no pod for a while: a Job backs off for up to six minutes.
constexpr Duration controllers_pause = std::chrono::minutes(10);
constexpr std::ptrdiff_t named_at_each_end = 4;

// The oldest and the newest pods that the record may name.
std::vector<const TrackedPod*> pods_to_name(const TrackedApplication& app, const ActRecord& record) {
  std::vector<const TrackedPod*> pods;
  const auto take = [&](auto each, const auto& end) {
    for (std::ptrdiff_t seen = 0; each != end && seen < named_at_each_end; ++each, ++seen) {
      const TrackedPod* tracked = each->get();
      if (tracked->pod->ns == record.ns && tracked->app_info->application == record.application &&
          !tracked->pod->terminating && std::ranges::count(pods, tracked) == 0)
        pods.push_back(tracked);
    }
  };
  take(app.real.begin(), app.real.end());
  take(app.real.rbegin(), app.real.rend());
  return pods;
}

}  // namespace

// A pod's owner can change its ID, which must neither lift a hold nor carry a promotion over to another application.
bool is_about(const ActRecord& record, const TrackedPod& tracked) {
  const Pod& pod = *tracked.pod;
  if (pod.ns != record.ns || tracked.placeholder) return false;
  const std::string& id = tracked.app_info->application;
  if (std::ranges::count(record.pods, pod.uid) > 0)
    return !record.act.is_about_order() || id == record.application || id.ends_with(pod.uid);
  return id == record.application && !pod.bare() && std::ranges::count(record.owners, pod.owner) > 0;
}

std::vector<std::string> ActBook::refresh() {
  static const ActMap none;
  const ActMap& map = context_.store.acts() ? *context_.store.acts() : none;
  if (!context_.store.acts()) create_map();
  if (std::exchange(warnings_, map.warnings) != map.warnings) {
    for (const std::string& text : warnings_) log(Logger::Shim, LogLevel::Warning, text);
  }
  std::vector<std::string> changed;
  for (const auto& [key, entry] : entries_) {
    if (!map.records.contains(key)) changed.push_back(key);
  }
  for (const std::string& key : changed) entries_.erase(key);
  keys_by_name_.clear();
  for (const auto& [key, record] : map.records) {
    if (Entry& entry = entries_[key]; entry.record != record) {
      entry.record = record;
      entry.unused_since = never;
      changed.push_back(key);
    }
    for (const auto* names : {&record.pods, &record.owners}) {
      for (const std::string& name : *names) keys_by_name_[name].push_back(key);
    }
  }
  sweep_soon();
  write_soon();
  return changed;
}

ActBook::Entry* ActBook::find(const std::string& key) {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<std::string> ActBook::keys_about(const TrackedPod& tracked) const {
  std::vector<std::string> keys;
  if (entries_.empty()) return keys;
  for (const std::string* name : {&tracked.pod->uid, &tracked.pod->owner}) {
    const std::vector<std::string>* naming = find_in(keys_by_name_, *name);
    if (naming == nullptr) continue;
    for (const std::string& key : *naming) {
      if (is_about(entries_.at(key).record, tracked)) keys.push_back(key);
    }
  }
  return keys;
}

void ActBook::review(const TrackedApplication& app) {
  const auto is_untidy = [&](const std::string& key) {
    const Entry* entry = find(key);
    return entry != nullptr && tidied(*entry) != entry->record;
  };
  if (std::ranges::any_of(app.acts->keys, is_untidy)) write_soon();
}

std::optional<ActRecord> ActBook::tidied(const Entry& entry) const {
  const ActRecord& record = entry.record;
  const Duration kept = record.owners.empty() ? act_sweep_interval : controllers_pause;
  if (later(entry.unused_since, kept) <= context_.timers.now()) return std::nullopt;
  const TrackedApplicationPtr app = entry.app.lock();
  if (!app) return record;
  const auto supersedes = [&](const std::string& key) {
    const Entry* other = find_in(entries_, key);
    return other != nullptr && other->record.act.is_about_order() == record.act.is_about_order() &&
           other->record.act.time > record.act.time;
  };
  if (std::ranges::any_of(app->acts->keys, supersedes)) return std::nullopt;

  // A restart finds the run by the pods that the record names, so it is renewed well before they have all gone.
  const std::vector<const TrackedPod*> pods = pods_to_name(*app, record);
  const auto named = std::ranges::count_if(pods, [&](const TrackedPod* each) { return is_about(record, *each); });
  if (pods.empty() || 2 * named > std::ssize(pods) || record.act.kind == Act::Kind::Cancel) return record;
  ActRecord renewed{record.act, record.ns, record.application};
  for (const TrackedPod* each : pods) renewed.add(*each->pod);
  return renewed;
}

// The commands never create it, so that they cannot take a team's namespace for the scheduler's.
void ActBook::create_map() {
  if (context_.options.space.empty()) return;
  const auto make = [this]() -> std::optional<Call> {
    if (context_.store.acts()) return std::nullopt;
    const Json map{{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", {{"name", acts_map_name}}}};
    return Call{.method = Method::Post,
                .path = "/api/v1/namespaces/" + url_escaped(context_.options.space) + "/configmaps",
                .body = json_text(map)};
  };
  context_.writes.add(WritePriority::Bind, {make, [](const Answer& answer) { return !answer.transient(); }});
}

void ActBook::write_soon() {
  if (context_.options.space.empty() || entries_.empty() || std::exchange(is_writing_, true)) return;
  const auto make = [this] {
    std::optional<Call> call = make_patch();
    is_writing_ = call.has_value();
    return call;
  };
  const auto handle_answer = [this](const Answer& answer) {
    if (answer.transient()) {
      patched_version_.clear();
      return false;
    }
    is_writing_ = false;
    write_soon();
    return true;
  };
  context_.writes.add(WritePriority::Change, {make, handle_answer});
}

// The resource version keeps it from undoing an act that the watch has not shown yet.
std::optional<Call> ActBook::make_patch() {
  const std::shared_ptr<const ActMap>& map = context_.store.acts();
  if (!map || map->version == patched_version_) return std::nullopt;
  Json data = Json::object();
  for (const auto& [key, entry] : entries_) {
    const std::optional<ActRecord> record = tidied(entry);
    if (record != entry.record) data[key] = record ? Json(write_act_record(*record)) : Json();
  }
  if (data.empty()) return std::nullopt;
  patched_version_ = map->version;
  return Call{Method::Patch, acts_map_path(context_.options.space), std::string(merge_patch_type),
              json_text(Json{{"metadata", {{"resourceVersion", map->version}}}, {"data", std::move(data)}})};
}

void ActBook::sweep_soon() {
  if (!entries_.empty() && !std::exchange(sweep_due_, true))
    context_.timers.after(act_sweep_interval, [this] { sweep(); });
}

// A pod may be in no application for long, as behind a scheduling gate.
void ActBook::sweep() {
  sweep_due_ = false;
  const auto exists = [this](const std::string& uid) { return context_.store.pod(uid) != nullptr; };
  for (auto& [key, entry] : entries_) {
    const TrackedApplicationPtr app = entry.app.lock();
    const bool is_used = (app && !app->real.empty()) || std::ranges::any_of(entry.record.pods, exists);
    entry.unused_since = is_used ? never : std::min(entry.unused_since, context_.timers.now());
  }
  patched_version_.clear();  // a patch that was refused is tried again
  write_soon();
  sweep_soon();
}

}  // namespace troupe::kube
