#include "runtime/kubernetes/shim/act_keeper.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace troupe::kube {
namespace {

TrackedActs& acts_of(TrackedApplication& app) {
  if (!app.acts) app.acts = std::make_unique<TrackedActs>();
  return *app.acts;
}

bool overrides(const Act& own, const std::optional<Act>& of_operator) {
  if (!of_operator) return true;
  return own.time > of_operator->time && (of_operator->kind == Act::Kind::Release || own.kind == Act::Kind::Cancel);
}

bool waits_on(const TrackedPod& tracked) { return !tracked.bound() && !tracked.pod->terminating; }

}  // namespace

void ActKeeper::handle_map_change() {
  for (const std::string& key : book_.refresh()) {
    const ActBook::Entry* entry = book_.find(key);
    if (TrackedApplication* app = entry != nullptr ? application_of(entry->record) : nullptr) attach(key, *app);
    for (const auto& weak : applications_by_key_[key]) {
      if (const TrackedApplicationPtr app = weak.lock()) update(*app);
    }
    if (entry == nullptr) applications_by_key_.erase(key);
  }
}

// The watch on pods may be ahead, so that the named pods have been replaced or, for a cancellation, deleted.
TrackedApplication* ActKeeper::application_of(const ActRecord& record) const {
  for (const std::string& uid : record.pods) {
    const TrackedPodPtr tracked = pods_.find(uid);
    if (tracked && tracked->app != nullptr && is_about(record, *tracked)) return tracked->app;
  }
  TrackedApplication* app = grouper_.find(record.application);
  if (app == nullptr || !app->submission) return nullptr;
  const Pod& originator = *app->submission->originator;
  const bool has_ended = app->real.empty() && std::ranges::count(record.pods, originator.uid) > 0;
  const auto is_named = [&](const TrackedPodPtr& tracked) { return is_about(record, *tracked); };
  return has_ended || std::ranges::any_of(app->real, is_named) ? app : nullptr;
}

void ActKeeper::attach(const std::string& key, TrackedApplication& app) {
  if (!acts_of(app).keys.insert(key).second) return;
  ActBook::Entry& entry = *book_.find(key);
  entry.app = app.weak_from_this();
  entry.unused_since = never;
  auto& applications = applications_by_key_[key];
  std::erase_if(applications, [](const auto& each) { return each.expired(); });
  applications.push_back(entry.app);
  update(app);
}

void ActKeeper::handle_pod(TrackedApplication& app, const TrackedPodPtr& tracked) {
  for (const std::string& key : book_.keys_about(*tracked)) attach(key, app);
  const Act* own = tracked->placeholder ? nullptr : tracked->pod->extras->own_act.get();
  if (own == nullptr) return;
  TrackedActs& acts = acts_of(app);
  if (acts.own && own->time < acts.own->time) {
    annotate(tracked);  // or the older act would come back after a restart
  } else if (acts.own != *own) {
    acts.own = *own;
    acts.carrier = tracked;
    update(app);
  }
}

void ActKeeper::update(TrackedApplication& app) {
  TrackedActs& acts = *app.acts;
  std::erase_if(acts.keys, [this](const std::string& key) { return book_.find(key) == nullptr; });
  acts.in_force = {};
  for (const std::string& key : acts.keys) {
    const Act& act = book_.find(key)->record.act;
    if (std::optional<Act>& latest = acts.in_force.place_of(act); !latest || latest->time < act.time) latest = act;
  }
  // Whoever may edit the pod can write any name, which must not pass for an operator's.
  if (acts.own && overrides(*acts.own, acts.in_force.of_hold))
    acts.in_force.of_hold = {acts.own->kind, acts.own->by + " (in its namespace)", acts.own->time};
  context_.mark_dirty(app);
}

void ActKeeper::reconcile(TrackedApplication& app) {
  if (!app.acts) return;
  book_.review(app);
  keep_carrier(app);
  if (!app.submission) return;
  send(app, app.acts->in_force.of_hold, app.submission->acts.of_hold);
  send(app, app.acts->in_force.of_order, app.submission->acts.of_order);
}

void ActKeeper::send(const TrackedApplication& app, const std::optional<Act>& act, std::optional<Act>& sent) {
  using enum Act::Kind;
  const std::optional<Act> before = std::exchange(sent, act);
  if (act && act != before) {
    context_.inputs.emplace_back(ActOn{app.name, *act});
  } else if (!act && before && before->kind != Release && before->kind != Demote && !app.real.empty()) {
    context_.inputs.emplace_back(ActOn{app.name,
                                       {before->is_about_order() ? Demote : Release,
                                        fmt::format("an edit of {}", acts_map_name), context_.timers.now()}});
  }
}

// A pod that runs may end at any time, so a hold is best kept on one that waits.
void ActKeeper::keep_carrier(TrackedApplication& app) {
  TrackedActs& acts = *app.acts;
  if (!acts.own || acts.own->kind != Act::Kind::Hold || app.real.empty()) return;
  const TrackedPodPtr carrier = acts.carrier.lock();
  const TrackedPodPtr& newest = *app.real.rbegin();
  const bool stays = carrier && carrier->app == &app && (waits_on(*carrier) || !waits_on(*newest));
  if (stays) return;
  acts.carrier = newest;
  annotate(newest);
}

void ActKeeper::annotate(const TrackedPodPtr& tracked) {
  if (!being_annotated_.insert(tracked).second) return;
  const auto make = [this, tracked]() -> std::optional<Call> {
    const TrackedActs* acts = tracked->app != nullptr ? tracked->app->acts.get() : nullptr;
    const Act* known = tracked->pod->extras->own_act.get();
    if (acts != nullptr && acts->own && (known == nullptr || known->time < acts->own->time))
      return mark_own_act(*tracked->pod, *acts->own);
    being_annotated_.erase(tracked);
    return std::nullopt;
  };
  const auto handle_answer = [this, tracked](const Answer& answer) {
    if (answer.transient() || answer.status == 409) return false;
    being_annotated_.erase(tracked);
    return true;
  };
  context_.writes.add(WritePriority::Change, {make, handle_answer});
}

}  // namespace troupe::kube
