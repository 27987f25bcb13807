#include "actors/planner/explain/preemption_diagnosis.hpp"

#include <algorithm>
#include <optional>

#include "actors/planner/explain/leaving_pods.hpp"
#include "actors/planner/explain/limit_diagnosis.hpp"
#include "actors/planner/explain/shield_count.hpp"
#include "actors/planner/gangs/gang_victim_search.hpp"
#include "actors/planner/preemption/borrowing.hpp"
#include "actors/planner/preemption/queue_preemption.hpp"
#include "actors/planner/preemption/victim_search.hpp"

namespace troupe {
namespace {

using Verdict = PreemptionReport::Verdict;

constexpr std::size_t most_diagnosed = 4;

bool eviction_could_matter(const SharedReason& shared) {
  using enum Reason::Code;
  const Reason& reason = *shared.reason;
  return shared.ask && shared.ask->required_node.empty() &&
         (reason.is_limit() || reason.code == NoRoom || reason.code == Constraints);
}

// Names the type in which the ask is furthest beyond the guarantee.
void add_guarantee(PreemptionReport& report, const QueueDraft& leaf, const Resources& size) {
  const QueueDraft* guarantor = guarantor_of(leaf);
  if (guarantor == nullptr) return;
  report.guarantor = guarantor->offer().settings->path;
  const auto weight = [](const Reason::Gap& gap) { return to_double(gap.missing()) / to_double(gap.asked); };
  for (const auto& promised : guarantor->guaranteed()) {
    const ResourceType type = promised.type();
    const Reason::Gap gap{type, promised.amount(), guarantor->projected_usage(type), size[type]};
    if (gap.asked > 0 && gap.missing() > 0 && (!report.gap || weight(gap) > weight(*report.gap))) report.gap = gap;
  }
}

// Runs the planner's own search, with a memory of its own. `gang` is null for a single ask.
std::optional<std::size_t> pods_to_evict(const Claim& claim, const Gang* gang, Draft& draft) {
  PreemptionMemory memory;
  const std::function<Time()> no_stopwatch;
  const NodeFilter present = gang == nullptr ? draft.filter_for(claim.ask()) : NodeFilter();
  const auto search = [&](SearchContext& context) -> std::optional<QueuePreemption::Result> {
    if (gang != nullptr) return GangVictimSearch(context, *gang).find();
    const NodeFilter with_reserved = draft.filter_for(claim.ask());
    std::optional<Preemption> found = VictimSearch(context, with_reserved, present).find(std::nullopt);
    return found ? std::optional(QueuePreemption::Result{{}, std::move(found->victims)}) : std::nullopt;
  };
  const auto result =
      QueuePreemption(draft, memory, no_stopwatch).find(claim, {claim.ask().queue}, nullptr, true, search);
  if (!result) return std::nullopt;
  return std::ranges::count_if(result->victims.allocations(),
                               [](const Evictable* each) { return !each->ask->vacancy; });
}

std::optional<Reason> limit_beyond_eviction(const ApplicationDraft& application, const Resources& size,
                                            const ClusterModel& model) {
  std::optional<Reason> count = diagnose_counts(application, model);
  return count ? count : diagnose_limits(application, size, model);
}

// Empty if the ask needs no victim, and waits only for room that is leaving or is kept for other work.
std::optional<PreemptionReport> diagnose_preemption(const Ask& single, const ApplicationEntry& entry,
                                                    ClusterModel& model, Time now) {
  Draft draft(model, now);
  const ApplicationDraft application = draft.application(entry);
  const QueueDraft& leaf = application.leaf();
  std::optional<Gang> gang;
  if (application.is_in_whole_gang(single)) gang.emplace(gang_of(application));
  if (gang && gang->runs.empty()) return std::nullopt;
  const Ask ask = gang ? gang->as_one_ask() : single;
  // A degraded gang counts the quota that its vacancies hold as unused.
  if (const GangOffer* life = entry.offer->gang.with_members(); gang && life != nullptr)
    application.leaf().count_awaiting(life->credit, -1);
  const Claim claim(draft, leaf, ask);
  PreemptionReport report{.bar = claim.bar(), .only_within_queue = !claim.is_within_guarantee()};
  if (report.only_within_queue) add_guarantee(report, leaf, ask.size());
  if (report.bar != PreemptionBar::None && report.bar != PreemptionBar::Delay) return report;
  if (auto limit = limit_beyond_eviction(application, gang ? gang_quota(*entry.offer) : ask.size(), model))
    return PreemptionReport{.verdict = Verdict::OverLimit, .limit = std::move(limit)};
  if (report.bar == PreemptionBar::Delay) {
    std::optional<PreemptionReport> then = diagnose_preemption(single, entry, model, claim.end_of_delay());
    if (then) report = std::move(*then);
    report.bar = PreemptionBar::Delay;
    report.end_of_delay = claim.end_of_delay();
    return report;
  }
  if (const std::optional<std::size_t> pods = pods_to_evict(claim, gang ? &*gang : nullptr, draft)) {
    return *pods == 0 ? std::nullopt : std::optional(PreemptionReport{.verdict = Verdict::WillEvict, .victims = *pods});
  }
  count_shields(report, claim, gang ? &*gang : nullptr, draft);
  report.verdict = report.victims == 0 ? Verdict::NoVictim : Verdict::NotEnough;
  return report;
}

}  // namespace

void add_preemption(Explanation& explanation, const ApplicationEntry& entry, ClusterModel& model, Time now) {
  std::size_t diagnosed = 0;
  for (SharedReason& each : explanation.reasons) {
    std::optional<PreemptionReport> report;
    if (each.reason->code == Reason::Code::AwaitingRelease && !each.reason->node.empty()) {
      report = pods_awaited_by(entry, model, now);
    } else if (eviction_could_matter(each) && diagnosed++ < most_diagnosed) {
      report = diagnose_preemption(*each.ask, entry, model, now);
    }
    if (report) each.preemption = std::make_shared<const PreemptionReport>(std::move(*report));
  }
}

}  // namespace troupe
