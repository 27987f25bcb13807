#include "actors/partition/round_recorder.hpp"

#include <map>

#include "messages/names.hpp"

namespace troupe {
namespace {

// Keyed by whether the name is a group's, and the name.
using LimitsByName = std::map<std::pair<bool, std::string_view>, const Limit*>;

LimitsByName limits_by_name(const QueueSettings* settings) {
  LimitsByName named;
  for (const Limit& limit : settings == nullptr ? std::span<const Limit>() : settings->limits()) {
    for (const std::string& user : limit.users) named.try_emplace({false, user}, &limit);
    for (const std::string& group : limit.groups) named.try_emplace({true, group}, &limit);
  }
  return named;
}

bool is_of_a_queue(const Reason& count_limit) { return count_limit.user.empty() && count_limit.group.empty(); }

}  // namespace

void RoundRecorder::add(Time now, const EventRecord& record, Shape resource, const EventSubjectPtr& subject,
                        const ReasonPtr& reason) {
  std::vector<EventBatch>& batches = round_records_.event_batches;
  if (batches.empty() || batches.back().time != now || batches.back().subject != subject ||
      batches.back().reason != reason) {
    EventBatch& batch = batches.emplace_back();
    batch.time = now;
    batch.subject = subject;
    batch.reason = reason;
  }
  batches.back().add(record, std::move(resource));
}

void RoundRecorder::add(EventBatch batch, const ApplicationEntry& application, const ApplicationOffer& after) {
  const bool slot_changed = application.offer->holds_user_slot != after.holds_user_slot;
  const bool relinked = slot_changed && !application.charges.group.empty();
  if (relinked) batch.add({after.holds_user_slot ? Kind::Linked : Kind::Unlinked});
  if (batch.empty()) return;
  batch.subject = application.subject;
  round_records_.event_batches.push_back(std::move(batch));
}

void RoundRecorder::note_queue(Time now, const QueueOffer* before, const QueueOffer& after) {
  const QueueSettings& settings = *after.settings;
  if (before == nullptr || before->settings != after.settings) {
    note_limits(now, before == nullptr ? nullptr : before->settings.get(), settings);
  }
  if (before == nullptr) return;
  if (before->settings->leaf != settings.leaf) {
    add(now, {.kind = Kind::TypeChanged, .place = settings.path, .note = settings.leaf ? "leaf" : "parent"});
  }
  const auto compare = [&](Kind kind, const Resources& earlier, const Resources& value) {
    if (earlier != value) add(now, {.kind = kind, .place = settings.path}, std::make_shared<const Resources>(value));
  };
  compare(Kind::MaxChanged, before->quota.max, after.quota.max);
  compare(Kind::GuaranteeChanged, before->quota.guaranteed, after.quota.guaranteed);
}

void RoundRecorder::note_limits(Time now, const QueueSettings* before, const QueueSettings& after) {
  LimitsByName earlier = limits_by_name(before);
  for (const auto& [key, limit] : limits_by_name(&after)) {
    const auto known = earlier.extract(key);
    if (known && known.mapped()->max_resources == limit->max_resources &&
        known.mapped()->max_applications == limit->max_applications) {
      continue;
    }
    add(now, {key.first ? Kind::GroupLimitSet : Kind::UserLimitSet, key.second, after.path});
  }
  for (const auto& [key, limit] : earlier) {
    add(now, {key.first ? Kind::GroupLimitCleared : Kind::UserLimitCleared, key.second, after.path});
  }
}

void RoundRecorder::note_capacity(Time now, const Resources& capacity) {
  if (capacity == capacity_) return;
  capacity_ = capacity;
  add(now, {.kind = Kind::MaxChanged, .place = root_queue}, std::make_shared<const Resources>(capacity));
}

void RoundRecorder::note_regrouped(Time now, const EventSubjectPtr& before, const ApplicationEntry& application,
                                   Resources size) {
  if (!application.offer->holds_user_slot) return;
  const Shape held = std::make_shared<const Resources>(std::move(size));
  if (!held->empty()) add(now, {Kind::GroupDischarged}, held, before);
  add(now, {Kind::Unlinked}, nullptr, before);
  add(now, {Kind::Linked}, nullptr, application.subject);
  if (!held->empty()) add(now, {Kind::GroupCharged}, held, application.subject);
}

void RoundRecorder::note_reason(Time now, const EventSubjectPtr& subject, const Ask* ask, const ReasonPtr& before,
                                const ReasonPtr& after) {
  if (ask == nullptr) {
    if (before) add(now, {is_of_a_queue(*before) ? Kind::QueueCountFreed : Kind::UserCountFreed}, {}, subject, before);
    if (after) add(now, {is_of_a_queue(*after) ? Kind::QueueCountReached : Kind::UserCountReached}, {}, subject, after);
    return;
  }
  // A reason that is checked ahead of the quotas says nothing of whether the ask fits them now.
  const bool unknown = after && (after->is_limit() || after->code == Reason::Code::NeverFits ||
                                 after->code == Reason::Code::QueueStopped || after->is_hold());
  const auto record = [&](Kind kind, const ReasonPtr& reason) {
    add(now, {.kind = kind, .name = ask->key, .pod = pod_name_of(*ask)}, ask->shape, subject, reason);
  };
  if (before && before->is_quota() && !unknown) record(Kind::FitsAgain, before);
  if (!after) return;
  const bool lacks_its_node = after->code == Reason::Code::NoRoom && !ask->required_node.empty();
  if (after->is_quota() || after->code == Reason::Code::Constraints || lacks_its_node) {
    record(Kind::HeldBack, after);
  }
}

void RoundRecorder::note_plan(Time now, Time began, const Plan& plan, const QueueIndex& queues) {
  note_timing(Timing::Of::Plan, began);
  for (const Duration took : plan.victim_searches) round_records_.timings.push_back({Timing::Of::VictimSearch, took});
  round_records_.decisions += plan.decisions.size();
  for (const auto& [queue, max, freed] : plan.quotas_enforced) {
    const std::string note = freed.empty() ? "nothing" : to_string(freed);
    add(now, {.kind = Kind::QuotaEnforced, .place = queues.at(queue).settings->path, .note = note},
        std::make_shared<const Resources>(max));
  }
}

void RoundRecorder::end_round(Time began, std::size_t inputs, PartitionTotals totals) {
  note_timing(Timing::Of::Round, began);
  round_records_.inputs += inputs;
  round_records_.totals = std::move(totals);
}

}  // namespace troupe
