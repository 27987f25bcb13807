#include "actors/planner/explain/limit_diagnosis.hpp"

#include <algorithm>

namespace troupe {
namespace {

constexpr std::size_t max_holders = 5;

Reason reason_of(const LimitUsage& limit, const ClusterModel& model) {
  const auto& [queue, of_group, name] = limit.key;
  Reason reason{of_group ? Reason::Code::GroupLimit : Reason::Code::UserLimit, model.queues.at(queue).settings->path};
  (of_group ? reason.group : reason.user) = name;
  return reason;
}

Reason with_count(Reason reason, std::uint64_t limit, std::uint64_t used) {
  reason.code = Reason::Code::MaxApplications;
  reason.gap = {std::nullopt, limit, used, 1};
  return reason;
}

// Keeps the limit that the ask is furthest from fitting, relative to its size.
class Tightest {
 public:
  // Returns whether this limit is the tightest so far.
  bool consider(const Resources& size, const Resources& limit, const Resources& usage, const Resources& with_held) {
    bool tighter = false;
    for (const auto& most : limit) {
      const ResourceType type = most.type();
      const Reason::Gap gap{type, most.amount(), with_held[type], size[type], with_held[type] - usage[type]};
      if (gap.asked <= 0 || gap.missing() <= 0 || (gap_ && weight(gap) <= weight(*gap_))) continue;
      gap_ = gap;
      tighter = true;
    }
    return tighter;
  }
  const std::optional<Reason::Gap>& gap() const { return gap_; }

 private:
  static double weight(const Reason::Gap& gap) { return to_double(gap.missing()) / to_double(gap.asked); }

  std::optional<Reason::Gap> gap_;
};

void add_exceeded(Reason reason, const Resources& size, const Resources& limit, const Resources& usage,
                  std::vector<Reason>& limits) {
  for (const auto& most : limit) {
    reason.gap = {most.type(), most.amount(), usage[most.type()], size[most.type()]};
    if (reason.gap->asked > 0 && reason.gap->missing() > 0) limits.push_back(reason);
  }
}

bool is_subject_to(const ApplicationEntry& application, const Reason& reason) {
  if (!reason.user.empty() && application.spec->user.name != reason.user) return false;
  return reason.group.empty() || application.charges.group == reason.group;
}

}  // namespace

std::optional<Reason> diagnose_counts(const ApplicationDraft& application, const ClusterModel& model) {
  if (application.may_run()) return std::nullopt;
  for (const QueueDraft* queue = &application.leaf(); queue != nullptr; queue = queue->parent()) {
    const QueueOffer& offer = queue->offer();
    const std::uint64_t most = offer.quota.max_applications;
    if (!application.offer().holds_queue_slot && most > 0 && offer.running >= most) {
      return with_count({.queue = offer.settings->path}, most, offer.running);
    }
  }
  for (const LimitId id : application.entry().charges.limits) {
    const LimitUsage& each = model.applications.limits().at(id);
    if (each.max_applications > 0 && each.applications >= each.max_applications) {
      return with_count(reason_of(each, model), each.max_applications, each.applications);
    }
  }
  return std::nullopt;
}

std::optional<Reason> diagnose_limits(const ApplicationDraft& application, const Resources& size,
                                      const ClusterModel& model) {
  if (application.within_limits(size)) return std::nullopt;
  Tightest tightest;
  Reason reason;
  for (const LimitId id : application.entry().charges.limits) {
    const LimitUsage& each = model.applications.limits().at(id);
    if (tightest.consider(size, each.max_resources, each.usage, each.usage + each.awaiting))
      reason = reason_of(each, model);
  }
  reason.gap = tightest.gap();
  return reason;
}

std::optional<Reason> diagnose_queues(const QueueDraft& leaf, const Resources& size) {
  if (leaf.has_headroom(size)) return std::nullopt;
  Tightest tightest;
  Reason reason{Reason::Code::QueueMax};
  for (const QueueDraft* queue = &leaf; queue != nullptr; queue = queue->parent()) {
    if (queue->parent() == nullptr && tightest.gap()) break;
    if (tightest.consider(size, queue->max(), queue->offer().resources.allocated, queue->committed()))
      reason.queue = queue->offer().settings->path;
  }
  reason.gap = tightest.gap();
  return reason;
}

std::vector<Reason> binding_limits(const ApplicationDraft& application, const Resources& size,
                                   const ClusterModel& model) {
  std::vector<Reason> limits;
  const auto add_count = [&](const Reason& reason, bool holds_slot, std::uint64_t most, std::uint64_t running) {
    if (!holds_slot && most > 0 && running >= most) limits.push_back(with_count(reason, most, running));
  };
  for (const LimitId id : application.entry().charges.limits) {
    const LimitUsage& each = model.applications.limits().at(id);
    const Reason reason = reason_of(each, model);
    add_exceeded(reason, size, each.max_resources, each.usage + each.awaiting, limits);
    add_count(reason, application.offer().holds_user_slot, each.max_applications, each.applications);
  }
  for (const QueueDraft* queue = &application.leaf(); queue != nullptr; queue = queue->parent()) {
    const QueueOffer& offer = queue->offer();
    const Reason reason{Reason::Code::QueueMax, offer.settings->path};
    if (queue->parent() != nullptr) add_exceeded(reason, size, queue->max(), queue->committed(), limits);
    add_count(reason, application.offer().holds_queue_slot, offer.quota.max_applications, offer.running);
  }
  return limits;
}

std::vector<Holder> largest_holders(const Reason& reason, const ClusterModel& model) {
  if (!reason.gap || !reason.gap->resource || reason.code == Reason::Code::NeverFits) return {};
  const QueueEntry* limiting = reason.queue.empty() ? &model.queues.root() : model.queues.find(reason.queue);
  std::vector<std::pair<Amount, const ApplicationEntry*>> holding;
  for (const auto& [id, application] : model.applications.by_id()) {
    const ResourceTotals& resources = application.offer->resources;
    const ResourceType type = *reason.gap->resource;
    const Amount amount = resources.allocated[type] + (reason.is_quota() ? resources.awaiting[type] : 0);
    if (amount > 0 && is_subject_to(application, reason) &&
        model.queues.is_at_or_below(application.queue, limiting->id)) {
      holding.emplace_back(amount, &application);
    }
  }
  const auto end = holding.begin() + static_cast<std::ptrdiff_t>(std::min(max_holders, holding.size()));
  std::partial_sort(holding.begin(), end, holding.end(), [](const auto& left, const auto& right) {
    return std::pair(right.first, left.second->id) < std::pair(left.first, right.second->id);
  });
  std::vector<Holder> holders;
  for (auto each = holding.begin(); each != end; ++each) holders.push_back({each->second->spec->name, each->first});
  return holders;
}

}  // namespace troupe
