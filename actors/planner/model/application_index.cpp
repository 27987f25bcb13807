#include "actors/planner/model/application_index.hpp"

namespace troupe {
namespace {

const ApplicationOfferPtr& empty_offer() {
  static const auto offer = std::make_shared<const ApplicationOffer>();
  return offer;
}

EventSubjectPtr subject_of(const ApplicationEntry& application, const QueueIndex& queues) {
  return subject_of(*application.spec, queues.at(application.queue).settings->path, application.charges.group);
}

// A restart keeps an application's group, as a reload does, unless that group has no limit left.
std::string group_for(const ApplicationSpec& spec, const QueueIndex& queues, QueueId leaf) {
  for (const QueueEntry* queue = &queues.at(leaf); spec.admission && queue != nullptr;
       queue = queues.parent_of(*queue)) {
    const std::string& group = spec.admission->group;
    if (group.empty() || queue->settings->group_limit(group) != nullptr) return group;
  }
  return LimitUsages::choose_group(queues, leaf, spec.user);
}

}  // namespace

ApplicationEntry& ApplicationIndex::add(ApplicationSpecPtr spec, const QueueIndex& queues, QueueId leaf) {
  const ApplicationId id = ids_.next();
  Charges charges = limits_.join(queues, leaf, spec->user.name, group_for(*spec, queues, leaf));
  ApplicationEntry& application = entries_[id] = {id, std::move(spec), leaf, empty_offer(), std::move(charges)};
  application.subject = subject_of(application, queues);
  by_name_.emplace(application.spec->name, id);
  return application;
}

void ApplicationIndex::unname(const ApplicationEntry& application) {
  const auto named = by_name_.find(application.spec->name);
  if (named != by_name_.end() && named->second == application.id) by_name_.erase(named);
}

void ApplicationIndex::erase(ApplicationEntry& application) {
  unname(application);
  count(*application.offer, -1);
  list_by_end(*application.offer, {.id = application.id});
  limits_.leave(application.charges);
  entries_.erase(ApplicationId{application.id});
}

const ApplicationEntry* ApplicationIndex::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &at(found->second);
}

const ApplicationEntry* ApplicationIndex::find(ApplicationId id) const {
  ++visits_;
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<const ApplicationEntry*> ApplicationIndex::all() const {
  std::vector<const ApplicationEntry*> applications;
  applications.reserve(entries_.size());
  for (const auto& [id, application] : entries_) applications.push_back(&application);
  std::sort(applications.begin(), applications.end(), [](auto* left, auto* right) { return left->id < right->id; });
  return applications;
}

void ApplicationIndex::take(ApplicationEntry& application, ApplicationOfferPtr offer) {
  limits_.exchange(application.charges, *application.offer, *offer);
  for (const LimitId limit : application.charges.limits) limit_changes_.add(limit);
  list_by_end(*application.offer, *offer);
  if (application.offer->allocations > 0 && offer->allocations > 0 && application.offer->ends != offer->ends)
    ++moved_ends_;
  count(*application.offer, -1);
  count(*offer, +1);
  application.offer = std::move(offer);
}

void ApplicationIndex::list_by_end(const ApplicationOffer& before, const ApplicationOffer& after) {
  const Time was = before.allocations == 0 ? never : before.ends;
  const Time is = after.allocations == 0 ? never : after.ends;
  if (was == never && is == never) return;
  changes_with_an_end_.add(after.id);
  if (was == is && before.backfilled == after.backfilled) return;
  by_end_.erase({was, after.id});
  ends_.erase(after.id);
  if (is == never) return;
  by_end_.emplace(is, after.id);
  ends_[after.id] = {is, after.backfilled};
}

void ApplicationIndex::count(const ApplicationOffer& offer, int sign) {
  if (offer.gang.has_topology) with_topology_ += sign;
  allocations_ += sign * static_cast<std::int64_t>(offer.allocations);
  if (offer.state == ApplicationState::Running) running_ += sign;
  if (!offer.priorities.empty()) waiting_ += sign;
  if (!offer.noticed.empty() && sign > 0) under_notice_.insert(offer.id);
  if (!offer.noticed.empty() && sign < 0) under_notice_.erase(offer.id);
  if (offer.summary.any_requires_node && sign > 0) requiring_nodes_.insert(offer.id);
  if (offer.summary.any_requires_node && sign < 0) requiring_nodes_.erase(offer.id);
  const GangOffer* gang = offer.gang.life.get();
  if (gang == nullptr) return;
  if (sign < 0) {
    urgent_changes_ += urgent_gangs_.erase(offer.id);
    indivisible_gangs_.erase(offer.id);
  } else {
    if (gang->goes_first() && urgent_gangs_.insert(offer.id).second) ++urgent_changes_;
    if (gang->rules->indivisible) indivisible_gangs_.insert(offer.id);
  }
}

void ApplicationIndex::fill(PartitionTotals& totals) const {
  totals.allocations = static_cast<std::size_t>(allocations_);
  totals.running_applications = static_cast<std::size_t>(running_);
  totals.waiting_applications = static_cast<std::size_t>(waiting_);
}

// An application keeps its group while it runs, unless one of that group's limits has gone.
std::vector<std::pair<const ApplicationEntry*, EventSubjectPtr>> ApplicationIndex::charge_anew(
    const QueueIndex& queues) {
  std::vector<std::pair<const ApplicationEntry*, EventSubjectPtr>> regrouped;
  const LimitUsages before = std::exchange(limits_, {});
  for (const ApplicationEntry* each : all()) {
    ApplicationEntry& application = at(each->id);
    const User& user = application.spec->user;
    const bool keeps_group =
        application.offer->holds_user_slot && !before.lost_a_group_limit(queues, application.charges);
    std::string group =
        keeps_group ? application.charges.group : LimitUsages::choose_group(queues, application.queue, user);
    application.charges = limits_.join(queues, application.queue, user.name, std::move(group));
    limits_.exchange(application.charges, *empty_offer(), *application.offer);
    if (application.charges.group != application.subject->group) {
      regrouped.emplace_back(each, std::exchange(application.subject, subject_of(application, queues)));
    }
  }
  return regrouped;
}

}  // namespace troupe
