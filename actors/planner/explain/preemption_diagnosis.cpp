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
void add_guarantee(PreemptionReport& report, const Claim& claim) {
  const Resources& size = claim.charge();
  const QueueDraft* guarantor = guarantor_of(claim.leaf());
  if (guarantor == nullptr) return;
  report.guarantor = guarantor->offer().settings->path;
  const auto weight = [](const Reason::Gap& gap) { return to_double(gap.missing()) / to_double(gap.asked); };
  for (const auto& promised : guarantor->guaranteed()) {
    const ResourceType type = promised.type();
    const Reason::Gap gap{type, promised.amount(), guarantor->projected_usage(type), size[type]};
    if (gap.asked > 0 && gap.missing() > 0 && (!report.gap || weight(gap) > weight(*report.gap))) report.gap = gap;
  }
  // Its type is guaranteed only on other flavors.
  if (!report.gap) report.guaranteed_flavors = guarantor->flavors().flavored_part(guarantor->guaranteed()).positive();
}

// Runs the planner's own search, with a memory of its own. `gang` is null for a single ask.
std::optional<std::size_t> pods_to_evict(const Claim& claim, const Gang* gang, Draft& draft) {
  PreemptionMemory memory;
  const std::function<Time()> no_stopwatch;
  const NodeFilter present = gang == nullptr ? claim.flavors().filter_for(claim.ask(), draft) : NodeFilter();
  const auto search = [&](SearchContext& context) -> std::optional<QueuePreemption::Result> {
    if (gang != nullptr) return GangVictimSearch(context, *gang).find();
    const NodeFilter with_reserved = claim.flavors().filter_for(claim.ask(), draft);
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
std::optional<PreemptionReport> diagnose_claim(const Claim& claim, const Gang* gang,
                                               const ApplicationDraft& application, Draft& draft) {
  const ClusterModel& model = draft.model();
  PreemptionReport report{.bar = claim.bar(), .only_within_queue = !claim.is_within_guarantee()};
  if (report.only_within_queue) add_guarantee(report, claim);
  if (report.bar != PreemptionBar::None && report.bar != PreemptionBar::Delay) return report;
  const Resources size =
      gang != nullptr ? gang_quota(application.offer()) + model.flavors.flavored_part(claim.charge()) : claim.charge();
  if (auto limit = limit_beyond_eviction(application, size, model))
    return PreemptionReport{.verdict = Verdict::OverLimit, .limit = std::move(limit)};
  if (report.bar == PreemptionBar::Delay) {
    report.end_of_delay = claim.end_of_delay();
    return report;
  }
  if (const std::optional<std::size_t> pods = pods_to_evict(claim, gang, draft)) {
    return *pods == 0 ? std::nullopt : std::optional(PreemptionReport{.verdict = Verdict::WillEvict, .victims = *pods});
  }
  count_shields(report, claim, gang, draft);
  report.verdict = report.victims == 0 ? Verdict::NoVictim : Verdict::NotEnough;
  return report;
}

// Of the reports for several choices of flavors, the one that comes closest to an eviction tells the most.
int closeness_of(const PreemptionReport& report) {
  if (report.verdict == Verdict::WillEvict) return 5;
  if (report.verdict == Verdict::NotEnough) return 4;
  if (report.verdict == Verdict::NoVictim || report.bar == PreemptionBar::Delay) return 3;
  if (report.verdict == Verdict::OverLimit) return 2;
  return report.gap && report.gap->limit > 0 ? 1 : 0;
}

// Whether the choice leaves the ask some node that it could use if that were empty.
bool leaves_a_node(const FlavorChoice& choice, const Ask& ask, Draft& draft) {
  const NodeFilter filter = choice.quota.filter_for(ask, draft);
  return std::ranges::any_of(draft.nodes().slots(), [&](const NodeIndex::Entry& entry) {
    return entry.node && ask.size().fits_in(entry.room.capacity) &&
           filter.first_unmet(entry.node->slot).value_or(NodeRule::HostPort) >= NodeRule::HostPort;
  });
}

std::optional<PreemptionReport> diagnose_preemption(const Ask& single, const ApplicationEntry& entry,
                                                    ClusterModel& model, Time now) {
  Draft draft(model, now);
  const ApplicationDraft application = draft.application(entry);
  std::optional<Gang> gang;
  if (application.is_in_whole_gang(single)) gang.emplace(gang_of(application));
  if (gang && gang->runs.empty()) return std::nullopt;
  const Ask ask = gang ? gang->as_one_ask() : single;
  // A degraded gang counts the quota that its vacancies hold as unused.
  if (const GangOffer* life = entry.offer->gang.with_members(); gang && life != nullptr)
    application.leaf().count_awaiting(life->credit, -1);
  const FlavorChoices choices = gang ? flavor_choices_of_gang(application, ask) : flavor_choices(application, ask);
  std::optional<PreemptionReport> closest;
  for (const FlavorChoice& choice : choices) {
    if (choices.size() > 1 && !leaves_a_node(choice, gang ? *gang->runs.front().front()->ask : ask, draft)) continue;
    auto report =
        diagnose_claim(Claim(draft, application.leaf(), ask, choice), gang ? &*gang : nullptr, application, draft);
    if (!report) return std::nullopt;
    if (!closest || closeness_of(*report) > closeness_of(*closest)) closest = std::move(report);
  }
  if (!closest || closest->bar != PreemptionBar::Delay) return closest;
  const Time end_of_delay = closest->end_of_delay;
  if (auto then = diagnose_preemption(single, entry, model, end_of_delay)) closest = std::move(then);
  closest->bar = PreemptionBar::Delay;
  closest->end_of_delay = end_of_delay;
  return closest;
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
