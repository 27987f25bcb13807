#include "actors/queue/queue.hpp"

#include <algorithm>
#include <iterator>

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "messages/names.hpp"

namespace troupe {
namespace {

template <class Item>
void append(std::vector<Item>& all, std::vector<Item>& more) {
  if (all.empty()) {
    all.swap(more);
  } else {
    all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  }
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
    take_quota_tags(application.joins->queue_quota);
    application.events.front() =
        to_application::Admit{gang_refusal(*application.joins, work.ceiling), settings_->policy.whole_gangs};
  }
  applications_.set_order(settings_->policy, quota_.guaranteed);
  work.ceiling.limit_to(quota_.max);
  for (QueueWork& child : work.children) {
    child.now = now_;
    child.ceiling = work.ceiling;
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
  static const ApplicationOffer nothing;
  const ApplicationOffer& after = *report.offer;
  const ApplicationOfferPtr earlier = applications_.update(report.offer);
  const ApplicationOffer& before = earlier ? *earlier : nothing;
  resources_.exchange(before.resources, after.resources);
  running_ = running_ + (after.holds_queue_slot ? 1 : 0) - (before.holds_queue_slot ? 1 : 0);
  if (report.ended) applications_.forget(after.id);
  report_.usage_reported = std::max(report_.usage_reported, report.usage_reported);
  report_.applications.push_back(std::move(report));
  --awaited_;
}

void Queue::take(QueueReport report) {
  static const QueueOffer nothing;
  const QueueOfferPtr after = report.offers.back();
  const QueueOfferPtr earlier = std::exchange(children_[after->id], after);
  const QueueOffer& before = earlier ? *earlier : nothing;
  resources_.exchange(before.resources, after->resources);
  running_ = running_ + after->running - before.running;
  if (after->priorities.empty()) {
    waiting_children_.erase(after->id);
  } else {
    waiting_children_[after->id] = after;
  }
  if (report.retired) children_.erase(after->id);
  report_.usage_reported = std::max(report_.usage_reported, report.usage_reported);
  append(report_.offers, report.offers);
  append(report_.applications, report.applications);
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
                                                       .quota_deadline = quota_timer_.deadline()});
  offer->headroom.use_up(resources_.allocated);
  // A reload can leave applications in a parent, or child queues below a leaf. They are left out, and so not scheduled.
  if (settings_->leaf) {
    applications_.fill(*offer);
  } else {
    fill_from_children(*offer);
  }
  report_.offers.push_back(std::move(offer));
  return std::exchange(report_, {});
}

void Queue::fill_from_children(QueueOffer& offer) const {
  offer.children.reserve(waiting_children_.size());
  for (const auto& [id, child] : waiting_children_) {
    offer.priorities.add(child->priority(), 1);
    for (const Step step : all_steps) offer.has_asks[step] |= child->has_asks[step];
    offer.children.push_back(child);
  }
}

}  // namespace troupe
