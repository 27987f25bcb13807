#include "runtime/what_if/sandbox.hpp"

#include <algorithm>
#include <utility>

#include "runtime/records/event_log.hpp"

namespace troupe::what_if {
namespace {

std::shared_ptr<const GangClocks> gang_clocks_of(const ApplicationSummary& application) {
  const GangProgress& gang = application.offer->gang;
  if (!gang.life && !gang.declared) return nullptr;
  GangClocks clocks{.first_since = application.first_gang_since};
  if (gang.life) {
    for (const Vacancy& each : gang.life->vacancies) clocks.holds_until = std::max(clocks.holds_until, each.until);
    if (gang.life->waiting_since != never) clocks.degraded_since = gang.life->waiting_since;
    clocks.last_recovered_start = gang.life->last_recovered_start;
  }
  return std::make_shared<const GangClocks>(clocks);
}

// Whether nothing of it runs, and none of its waiting asks is the originator. The shim keeps back the members of a gang
// that gathers placeholders, so nothing is known of those.
bool has_lost_originator(const ApplicationOffer& offer) {
  const auto has_originator = [](const auto& chunk) {
    return std::ranges::any_of(chunk->items, [](const WaitingAsk& each) { return each.ask->originator; });
  };
  return offer.allocations == 0 && offer.gang.waiting == 0 && !offer.asks[Step::Ordinary].empty() &&
         std::ranges::none_of(offer.asks[Step::Ordinary], has_originator);
}

}  // namespace

Origin origin_of(const Gateway& gateway, const SchedulerOptions& options, const std::string& partition) {
  const std::shared_ptr<const Registration> registration = gateway.registration();
  if (!registration) throw BadQuestion("no shim has registered, so there is no state to plan on");
  Origin origin{options, *registration, gateway.past_use(), gateway.core().now(), gateway.group_sources_for_a_copy()};
  origin.applications =
      gateway.core().query({.partition = partition, .application_summaries = true}).application_summaries;
  origin.options.decides = true;
  origin.registration.users = make_resolver(*registration->configuration, origin.group_sources);
  return origin;
}

Sandbox::Sandbox(const Origin& origin, KeepGoing keep_going)
    : keep_going_(std::move(keep_going)), start_(origin.time), core_(origin.options, *this, 1, nullptr, origin.time) {
  core_.events().configure({.enabled = false});
  core_.start_over(origin.registration.configuration);
  for (Request& request : requests_to_restore(origin.past_use)) core_.submit(std::move(request));
  // Applications of one age go in the order of their IDs, which will be new here. Nanoseconds keep that order.
  std::vector<const ApplicationSummary*> newest_first;
  newest_first.reserve(origin.applications.size());
  for (const ApplicationSummary& each : origin.applications) newest_first.push_back(&each);
  std::ranges::sort(newest_first, std::greater{}, [](const ApplicationSummary* each) { return each->offer->id; });
  for (const ApplicationSummary* application : newest_first) {
    const std::chrono::nanoseconds lead(pasts_.size() + 1);
    pasts_[application->spec->name] = {application->offer->since - lead, gang_clocks_of(*application),
                                       has_lost_originator(*application->offer)};
    if (const AskChunks& asks = application->offer->asks[Step::Ordinary]; !asks.empty())
      by_ask_[asks.front()->items.front().ask->key] = pasts_[application->spec->name];
    for (const auto& chunk : application->offer->asks[Step::Reserved]) {
      for (const WaitingAsk& each : chunk->items)
        reservations_[{each.ask->application, each.ask->key}] = each.reservation;
    }
  }
}

// A new shim may give another name to an application with no bound pod.
void Sandbox::follow_renaming(const Ask& ask) {
  if (const auto known = by_ask_.extract(ask.key)) pasts_[ask.application] = known.mapped();
}

void Sandbox::submit(Request request) {
  for (const Input& input : request.inputs) {
    if (const auto* put = std::get_if<PutAllocation>(&input); put != nullptr && now() == start_)
      follow_renaming(*put->ask);
  }
  for (Input& input : request.inputs) {
    if (auto* put = std::get_if<PutAllocation>(&input)) restore(*put);
    if (auto* add = std::get_if<AddApplication>(&input)) restore(*add);
  }
  core_.submit(std::move(request));
}

// An application with no bound pod has no record of its originator, so a new shim takes its oldest pod for that.
void Sandbox::restore_originator(Ask& ask, bool waits) {
  const auto past = waits && now() == start_ ? pasts_.find(ask.application) : pasts_.end();
  if (past != pasts_.end() && past->second.has_lost_originator) false_originators_.insert(ask.key);
  ask.originator = !false_originators_.contains(ask.key);
}

void Sandbox::restore(PutAllocation& put) {
  if (put.ask->originator) restore_originator(*put.ask, put.node.empty());
  if (!put.node.empty()) return;
  const auto known = reservations_.extract(std::pair(put.ask->application, put.ask->key));
  if (!known) return;
  put.nominated_node = known.mapped().node->name;
  if (!known.mapped().awaits_victims) put.reserved_since = known.mapped().since;
}

// Only while loading: a later application of the same name is another.
void Sandbox::restore(AddApplication& add) {
  const auto known = now() == start_ ? pasts_.find(add.spec->name) : pasts_.end();
  if (known == pasts_.end()) return;
  auto spec = std::make_shared<ApplicationSpec>(*add.spec);
  spec->since = known->second.since;
  spec->gang_clocks = known->second.gang_clocks;
  add.spec = std::move(spec);
}

void Sandbox::take(Notices notices) {
  if (!notices.items.empty()) notices_.push_back(std::move(notices));
}

std::vector<Notices> Sandbox::run() {
  constexpr std::size_t messages_between_checks = 10'000;
  do {
    if (!keep_going_()) throw Abandoned();
  } while (core_.run_some(messages_between_checks));
  if (!failure_.empty()) throw std::runtime_error("an actor of the sandbox has failed: " + failure_);
  return std::exchange(notices_, {});
}

Duration Sandbox::horizon_for(const Question& question) {
  if (question.within) return *question.within;
  QueuePolicy longest{.preemption_delay = {}, .repair_timeout = {}};
  Duration quota_delay{};
  for (const QueueOfferPtr& queue : core_.query({.partition = question.partition, .queues = true}).queues) {
    const QueuePolicy& policy = queue->settings->policy;
    longest.preemption_delay = std::max({longest.preemption_delay, policy.preemption_delay, policy.min_runtime});
    longest.notice = std::max(longest.notice, policy.notice);
    longest.repair_timeout = std::max(longest.repair_timeout, policy.repair_timeout);
    if (queue->settings->quota_preemption)
      quota_delay = std::max(quota_delay, policy.quota_preemption_delay.value_or(Duration()));
  }
  // One delay can follow another, and the victims still have to leave.
  Duration horizon = std::chrono::minutes(2);
  for (const Duration delay : {longest.preemption_delay, quota_delay, longest.notice, longest.repair_timeout}) {
    horizon += std::min(delay, max_horizon);
  }
  return std::min(horizon, max_horizon);
}

}  // namespace troupe::what_if
