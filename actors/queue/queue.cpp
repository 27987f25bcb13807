#include "actors/queue/queue.hpp"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "messages/support/append.hpp"

namespace troupe {
namespace {

template <class Offer>
const Offer& or_nothing(const std::shared_ptr<const Offer>& offer) {
  static const Offer nothing;
  return offer ? *offer : nothing;
}

}  // namespace

void Queue::begin(QueueWork& work) {
  id_ = work.id;
  now_ = work.now;
  if (work.settings) {
    if (!settings_ || !work.settings->dynamic()) quota_ = work.settings->quota;
    if (settings_ && settings_->policy.runtime_rules() != work.settings->policy.runtime_rules())
      add_every_application(work);
    settings_ = std::move(work.settings);
  }
  if (work.quota_enforced) quota_timer_.stop();
  for (ApplicationWork& application : work.applications) {
    application.now = now_;
    application.runtime_rules = settings_->policy.runtime_rules();
    if (!application.joins) continue;
    applications_.add(application.id, application.joins);
    take_quota_tags(application.joins->queue_quota);
    application.events.front() =
        to_application::Admit{gang_refusal(*application.joins, work.ceiling), settings_->policy.whole_gangs};
  }
  applications_.set_order(settings_->policy, quota_.guaranteed);
  begin_past_use(work);
  work.ceiling.limit_to(quota_.max);
  for (QueueWork& child : work.children) {
    child.now = now_;
    child.ceiling = work.ceiling;
    child.capacity = work.capacity;
    child.parent_half_life = settings_->policy.half_life;
  }
  awaited_ = work.applications.size() + work.children.size();
  report_.applications.reserve(work.applications.size());
  report_.retired = work.retire;
}

// Work with no events still brings an application its queue's rules.
void Queue::add_every_application(QueueWork& work) const {
  absl::flat_hash_set<ApplicationId> have_work;
  for (const ApplicationWork& application : work.applications) have_work.insert(application.id);
  for (const ApplicationId id : applications_.ids()) {
    if (!have_work.contains(id)) work.applications.push_back({.id = id});
  }
}

void Queue::take_quota_tags(const Quota& tags) {
  if (!settings_->dynamic() || path() == recovery_queue) return;
  if (!tags.max.empty() || !tags.guaranteed.empty()) {
    quota_.max = tags.max;
    quota_.guaranteed = tags.guaranteed;
  }
  if (tags.max_applications > 0) quota_.max_applications = tags.max_applications;
}

std::string Queue::gang_refusal(const ApplicationSpec& spec, Resources ceiling) const {
  if (spec.gang.empty() || spec.forced) return {};
  if (settings_->policy.fair) return fmt::format("a gang needs a fifo queue, and {} sorts applications fairly", path());
  ceiling.limit_to(quota_.max);
  if (spec.gang.within(ceiling)) return {};
  return fmt::format("the gang needs {}, but the maximums of {} and its parents allow {}", to_string(spec.gang), path(),
                     to_string(ceiling));
}

void Queue::take(ApplicationReport report) {
  const ApplicationOffer& after = *report.offer;
  double past = 0;
  if (users_) {
    const ApplicationLine::Entry& entry = applications_.entries().at(after.id);
    users_->exchange(entry.spec->user.name, or_nothing(entry.offer), after, report.usage_reported.has_value());
    past = users_->key_of(entry.spec->user.name);
  }
  const ApplicationOfferPtr earlier = applications_.update(report.offer, past);
  const ApplicationOffer& before = or_nothing(earlier);
  resources_.exchange(before.resources, after.resources);
  running_ = running_ + (after.holds_queue_slot ? 1 : 0) - (before.holds_queue_slot ? 1 : 0);
  if (report.ended) applications_.forget(after.id);
  report_.usage_reported = std::max(report_.usage_reported, report.usage_reported);
  report_.applications.push_back(std::move(report));
  --awaited_;
}

void Queue::take(QueueReport report) {
  const QueueOfferPtr after = report.offers.back();
  const QueueOfferPtr earlier = std::exchange(children_[after->id], after);
  const QueueOffer& before = or_nothing(earlier);
  resources_.exchange(before.resources, after->resources);
  running_ = running_ + after->running - before.running;
  waiting_children_.exchange(earlier, after);
  if (before.quota.guaranteed != after->quota.guaranteed)
    children_guaranteed_ += after->quota.guaranteed - before.quota.guaranteed;
  if (report.retired) {
    children_guaranteed_ -= after->quota.guaranteed;
    children_.erase(after->id);
  }
  report_.usage_reported = std::max(report_.usage_reported, report.usage_reported);
  append(report_.offers, std::move(report.offers));
  append(report_.applications, std::move(report.applications));
  --awaited_;
}

QueueReport Queue::finish() {
  const bool may_evict = settings_->quota_preemption && !settings_->dynamic();
  quota_timer_.update(resources_.allocated, quota_.max,
                      may_evict ? settings_->policy.quota_preemption_delay : std::nullopt, report_.usage_reported,
                      now_);
  auto offer = std::make_shared<QueueOffer>(QueueOffer{.id = id_,
                                                       .settings = settings_,
                                                       .quota = quota_,
                                                       .resources = resources_,
                                                       .headroom = quota_.max,
                                                       .running = running_,
                                                       .quota_deadline = quota_timer_.deadline(),
                                                       .past = finish_past_use()});
  offer->headroom.use_up(resources_.allocated);
  // A reload can leave applications in a parent, or child queues below a leaf. They are left out, and so not scheduled.
  if (settings_->leaf) {
    applications_.fill(*offer);
    if (is_stopped_by_own_limits(*offer)) offer->has_asks[Step::Ordinary] = false;
  } else {
    waiting_children_.fill(*offer);
  }
  report_.offers.push_back(std::move(offer));
  return std::exchange(report_, {});
}

void Queue::begin_past_use(const QueueWork& work) {
  if (work.parent_half_life > Duration()) {
    if (!past_use_) past_use_.emplace();
    past_use_->set_half_life(work.parent_half_life, now_);
    if (work.past && work.past->own.half_life > Duration()) past_use_->resume(work.past->own, now_);
  } else {
    past_use_.reset();
  }

  const Duration half_life = settings_->leaf ? settings_->policy.half_life : Duration();
  const bool switches = users_.has_value() != (half_life > Duration());
  if (switches) users_ = users_ ? std::nullopt : std::optional(UserRanking(half_life, chunk_size_, now_));
  if (users_) users_->begin(half_life, work.capacity, now_);
  if (users_ && work.past) users_->resume(*work.past);
  if (!switches) return;
  for (const auto& [id, entry] : applications_.entries()) {
    if (users_ && entry.offer) users_->exchange(entry.spec->user.name, {}, *entry.offer, false);
  }
  applications_.set_pasts([this](const std::string& user) { return users_ ? users_->key_of(user) : 0; });
}

std::shared_ptr<const QueuePast> Queue::finish_past_use() {
  if (!past_use_ && settings_->policy.half_life == Duration()) return nullptr;
  auto past =
      std::make_shared<QueuePast>(QueuePast{.children = children_.size(), .children_guaranteed = children_guaranteed_});
  if (past_use_) {
    // An idle queue's figure keeps its date, by which it fades.
    if (!resources_.allocated.empty() || !past_use_->use().current.empty())
      past_use_->update(resources_.allocated, report_.usage_reported.has_value(), now_);
    past->own = past_use_->use();
  }
  if (users_) {
    if (users_->rank()) applications_.set_pasts([this](const std::string& user) { return users_->key_of(user); });
    users_->fill(*past);
  }
  return past;
}

}  // namespace troupe
