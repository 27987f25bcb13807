#include "actors/partition/reason_scanner.hpp"

#include <algorithm>
#include <functional>

#include "actors/planner/steps/scale_up.hpp"
#include "messages/names.hpp"

namespace troupe {
namespace {

bool differ(const ReasonPtr& before, const ReasonPtr& after) {
  return before && after ? !have_one_cause(*before, *after) : before != after;
}

// Only a shim that sends traits can show reasons, so only its asks get the costly count of each node's obstacle.
bool has_traits(const ApplicationOffer& offer) {
  const AskChunks& asks = offer.groups.empty() ? offer.asks[Step::Ordinary] : offer.groups.front().held;
  return !asks.empty() && asks.front()->items.front().ask->traits != nullptr;
}

// For asks without traits only limits and required nodes are reported, so most applications need no scan.
bool needs_scan(const ApplicationEntry& application, const ClusterModel& model) {
  const QueueIndex& queues = model.queues;
  const ApplicationOffer& offer = *application.offer;
  if (offer.priorities.empty()) return false;
  bool is_limited = !application.charges.limits.empty();
  for (const QueueEntry* queue = &queues.at(application.queue); queue != nullptr; queue = queues.parent_of(*queue)) {
    is_limited |= queue->offer->quota.max_applications > 0 || !offer.resources.pending.within(queue->offer->headroom) ||
                  model.flavors.named_in(queue->offer->headroom, offer.resources.pending) != 0;
  }
  return is_limited || offer.summary.any_requires_node || has_traits(offer);
}

bool is_for_lack_of_nodes(const Reason& reason) {
  using enum Reason::Code;
  return reason.code == NeverFits || reason.code == NoRoom || reason.code == Constraints ||
         reason.code == AwaitingRelease || (reason.code == QueueMax && reason.queue == root_queue);
}

// Says of each ask of one application, in order, whether a new node would let it run.
class NodeDemand {
 public:
  NodeDemand(const ApplicationEntry& application, const QueueIndex& queues,
             const absl::flat_hash_set<AskId>& within_limits)
      : is_limited_(is_limited(queues, application.queue)), within_limits_(within_limits) {
    for (const GroupOffer& group : application.offer->groups) idle_placeholders_[group.name] = group.idle_placeholders;
  }

  bool wants_node(const Ask& ask, const Reason& reason, Explainer& explainer) {
    if (reason.nodes.contains(NodeRule::DeviceQuota)) return false;  // more such devices would be refused too
    if (!is_for_lack_of_nodes(reason) || explainer.is_tied(ask)) return false;
    const auto idle = ask.placeholder ? idle_placeholders_.end() : idle_placeholders_.find(ask.task_group);
    if (idle == idle_placeholders_.end()) return !is_limited_ || within_limits_.contains(ask.id);
    // A real ask that cannot use its placeholder's node moves to another on that placeholder's quota.
    if (reason.code == Reason::Code::AwaitingRelease || (is_limited_ && idle->second == 0)) return false;
    if (is_limited_) --idle->second;
    return true;
  }

 private:
  bool is_limited_;
  const absl::flat_hash_set<AskId>& within_limits_;
  absl::flat_hash_map<std::string_view, std::size_t> idle_placeholders_;  // by task group
};

// Null unless the ask waits for its victims.
NodeRef nominated_node(const WaitingAsk& waiting) {
  return waiting.reservation.awaits_victims ? waiting.reservation.node : nullptr;
}

}  // namespace

void ReasonScanner::note_change(Time now) {
  if (next_pass_ == never) next_pass_ = std::max(now + first_delay, last_pass_ + pass_interval);
}

void ReasonScanner::note_grant(const ClusterModel& model, const AskPtr& ask) {
  if (!first_reasons_.empty()) first_reasons_.erase(ask->owner);
  if (records_.empty()) return;
  const auto record = records_.find(ask->owner);
  if (record == records_.end()) return;
  const ApplicationEntry& application = model.applications.at(ask->owner);
  if (record->second.count_limit)
    changes_.push_back({application.subject, nullptr, std::exchange(record->second.count_limit, nullptr)});
  if (auto known = record->second.asks.extract(ask->id)) {
    changes_.push_back({application.subject, ask, known.mapped().reason});
  }
}

void ReasonScanner::run(ClusterModel& model, Time now, std::vector<Notice>& notices) {
  if (deadline() > now) return;
  if (to_scan_.empty()) begin_pass(model, now);
  Explainer terse(model, now, 0);
  Explainer counting(model, now, counted_classes_a_slice);
  const std::size_t asks_a_slice = model.batch_sizes.asks_per_survey_slice;
  for (std::size_t seen = 0; !to_scan_.empty() && seen < asks_a_slice && counting.can_count(); to_scan_.pop_back()) {
    const ApplicationEntry* application = model.applications.find(to_scan_.back());
    if (application == nullptr) continue;
    if (needs_scan(*application, model) || records_.contains(application->id)) {
      seen += 1 + scan(*application, model, has_traits(*application->offer) ? counting : terse, notices);
    } else {
      seen += cost_of_a_first_reason;
      terse.visit_asks(
          *application, [&](const WaitingAsk&, const ReasonPtr& reason) { note_first_reason(*application, reason); },
          1);
    }
  }
  next_slice_ = now + slice_interval;
}

void ReasonScanner::begin_pass(ClusterModel& model, Time now) {
  last_pass_ = now;
  next_pass_ = never;
  bool any_has_traits = false;
  for (const auto& [id, application] : model.applications.by_id()) {
    const bool waits = !application.offer->priorities.empty();
    if (!waits && !first_reasons_.empty()) first_reasons_.erase(id);
    const bool lacks_first_reason = waits && !first_reasons_.contains(id);
    if (!needs_scan(application, model) && !records_.contains(id) && !lacks_first_reason) continue;
    to_scan_.push_back(id);
    any_has_traits |= has_traits(*application.offer);
  }
  within_limits_ = any_has_traits ? asks_within_limits(model, now) : absl::flat_hash_set<AskId>();
  std::sort(to_scan_.begin(), to_scan_.end(), std::greater{});
}

void ReasonScanner::note_first_reason(const ApplicationEntry& application, const ReasonPtr& reason) {
  if (reason->code == Reason::Code::Next) return;
  if (differ(std::exchange(first_reasons_[application.id], reason), reason))
    new_first_reasons_.emplace_back(application.subject, reason);
}

// Scans one application, and returns how many waiting asks it has.
std::size_t ReasonScanner::scan(const ApplicationEntry& application, const ClusterModel& model, Explainer& explainer,
                                std::vector<Notice>& notices) {
  Record before;
  if (auto known = records_.extract(application.id)) before = std::move(known.mapped());
  Record after;
  if (!application.hold && !application.offer->asks[Step::Ordinary].empty())
    after.count_limit = explainer.count_limit_of(application);
  if (differ(before.count_limit, after.count_limit))
    changes_.push_back({application.subject, nullptr, before.count_limit, after.count_limit});

  std::size_t asks = 0;
  NodeDemand demand(application, model.queues, within_limits_);
  explainer.visit_asks(application, [&](const WaitingAsk& waiting, const ReasonPtr& reason) {
    if (++asks == 1) note_first_reason(application, reason);
    const AskPtr& ask = waiting.ask;
    const bool is_told = ask->traits && reason->code != Reason::Code::Next;
    const bool lacks_its_node = reason->code == Reason::Code::NoRoom && !ask->required_node.empty();
    Wait wait{is_told || reason->is_quota() || lacks_its_node ? reason : nullptr};
    if (is_told) wait = {reason, nominated_node(waiting), demand.wants_node(*ask, *reason, explainer)};
    const auto known = before.asks.find(ask->id);
    const Wait earlier = known == before.asks.end() ? Wait() : known->second;
    if (differ(earlier.reason, wait.reason))
      changes_.push_back({application.subject, ask, earlier.reason, wait.reason});
    if (is_told && (!earlier.reason || *earlier.reason != *reason || earlier.nominated != wait.nominated ||
                    earlier.wants_node != wait.wants_node)) {
      notices.emplace_back(AskWaits{ask, reason, wait.nominated, wait.wants_node});
    }
    if (wait.reason) after.asks.emplace(ask->id, std::move(wait));
  });
  if (after.count_limit || !after.asks.empty()) records_.emplace(application.id, std::move(after));
  return asks;
}

}  // namespace troupe
