#include "actors/planner/steps/scale_up.hpp"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/gangs/gang.hpp"
#include "actors/planner/steps/flavor_demand.hpp"
#include "actors/planner/steps/tied_asks.hpp"
#include "actors/planner/walk/walk.hpp"

namespace troupe {
namespace {

// Walks the asks as if the cluster were unlimited. It has a draft of its own, as it uses up that draft's quotas.
class EndlessClusterStep : public StepHandler {
 public:
  EndlessClusterStep(ClusterModel& model, Time now) : draft_(model, now) {
    draft_.forget_awaiting();
    draft_.root().lift_limits();
  }

  void walk() {
    count_replacements();
    SkipCache nothing;
    Walk(draft_, Step::Ordinary, *this, nothing).run();
  }

  Verdict consider_gang(ApplicationDraft& application) final {
    const GangOffer* life = application.offer().gang.with_members();
    if ((life == nullptr || !life->started()) &&
        application.fits_quotas(gang_total(application.offer()) + flavors_.charge_of_gang(application))) {
      gangs_within_quota_.insert(application.entry().id);
    }
    return Verdict::Passed;
  }

  Verdict consider(ApplicationDraft& application, const WaitingAsk& waiting) final {
    const Ask& ask = *waiting.ask;
    // While only a gang's placeholders wait, it is they that ask for nodes.
    const bool asks_with_gang = gangs_within_quota_.contains(ask.owner) &&
                                (ask.placeholder || application.offer().gang.with_members() != nullptr);
    if (application.is_in_whole_gang(ask) && !asks_with_gang) return Verdict::Passed;
    if (!application.fits_quotas(ask.size())) return Verdict::Passed;
    const FlavorQuota quota(application);
    const Resources charge = flavors_.charge_of(ask, quota);
    if (!charge.within(quota.left())) return Verdict::Passed;
    if (!is_tied_to_known_nodes(ask, draft_) && takes_part(ask)) {
      application.use_headroom(charge);
      application.count_as_running();
      would_run(application, waiting);
    }
    return counts_towards_back_off(ask) ? Verdict::Unplaced : Verdict::Passed;
  }

  Draft& draft() { return draft_; }

 protected:
  bool has_limits(const QueueDraft& leaf) { return is_limited(draft_.model().queues, leaf.offer().id); }

 private:
  // Replacements go before all other asks, and use the quota of their vacancies.
  void count_replacements() {
    for (const ApplicationId id : draft_.model().applications.urgent_gangs()) {
      ApplicationDraft application = draft_.application(draft_.model().applications.at(id));
      const GangOffer& gang = *application.offer().gang.life;
      const Resources needed = gang_quota(application.offer()) + flavors_.charge_of_gang(application);
      if (application.offer().hold || !gang.started() || gang.members.empty() || !application.fits_quotas(needed))
        continue;
      application.use_headroom(needed);
      for (const WaitingAsk& member : gang.members) {
        if (!is_tied_to_known_nodes(*member.ask, draft_)) would_run(application, member);
      }
    }
  }

  virtual void would_run(ApplicationDraft& application, const WaitingAsk& waiting) = 0;
  virtual bool takes_part(const Ask& /*ask*/) { return true; }
  virtual bool counts_towards_back_off(const Ask& /*ask*/) const { return false; }

  Draft draft_;
  FlavorDemand flavors_{draft_};
  absl::flat_hash_set<ApplicationId> gangs_within_quota_;
};

// Collects the asks that fit their limits.
class WithinLimitsStep final : public EndlessClusterStep {
 public:
  // Whether new nodes are like those that the cluster has, or whatever any ask needs.
  enum class NewNodes : std::uint8_t { LikeTheKnown, OfAnyKind };

  WithinLimitsStep(ClusterModel& model, Time now, NewNodes new_nodes, absl::flat_hash_set<AskId>& asks)
      : EndlessClusterStep(model, now), new_nodes_(new_nodes), asks_(asks) {}

  bool rules_out(QueueDraft& leaf, const DemandSummary& asks) override {
    return !leaf.has_headroom(*asks.smallest) || !has_limits(leaf);
  }

  bool has_left_any_out() const { return has_left_any_out_; }

 private:
  // Judging a class of asks may visit every node. Any further ones are taken to suit a known node.
  static constexpr std::size_t max_judged_classes = 64;

  bool takes_part(const Ask& ask) override {
    if (new_nodes_ == NewNodes::OfAnyKind || suits_a_known_node(ask)) return true;
    has_left_any_out_ = true;
    return false;
  }

  // Whatever runs there.
  bool suits_a_known_node(const Ask& ask) {
    const NodeIndex& nodes = draft().nodes();
    if (!ask.size().fits_in(nodes.largest_capacity())) return false;
    const std::pair key(ask.shape.get(), ask.traits ? ask.traits->constraints.get() : nullptr);
    if (const auto known = judged_.find(key); known != judged_.end()) return known->second;
    const NodeFilter filter = draft().filter_for(ask);
    const auto suits = [&](const NodeIndex::Entry& entry) {
      return entry.node && ask.size().fits_in(entry.room.capacity) &&
             filter.first_unmet(entry.node->slot).value_or(NodeRule::HostPort) >= NodeRule::HostPort;
    };
    if (const SelectedNodes* selected = filter.selected())
      return judged_[key] = std::ranges::any_of(selected->slots, [&](NodeSlot slot) { return suits(nodes[slot]); });
    return judged_[key] = ++scans_ > max_judged_classes || std::ranges::any_of(nodes.slots(), suits);
  }

  void would_run(ApplicationDraft& /*application*/, const WaitingAsk& waiting) override {
    asks_.insert(waiting.ask->id);
  }

  NewNodes new_nodes_;
  absl::flat_hash_set<AskId>& asks_;
  absl::flat_hash_map<std::pair<const Resources*, const Constraints*>, bool> judged_;
  std::size_t scans_ = 0;
  bool has_left_any_out_ = false;
};

class ScaleUpStep final : public EndlessClusterStep {
 public:
  ScaleUpStep(ClusterModel& model, Time now)
      : EndlessClusterStep(model, now), cluster_headroom_(model.nodes.capacity()) {
    cluster_headroom_.use_up(model.queues.root().offer->resources.allocated - model.nodes.overcommit());
  }

  bool rules_out(QueueDraft& leaf, const DemandSummary& asks) override {
    if (!leaf.has_headroom(*asks.smallest)) return true;
    // Asks that were reported already matter only for what they take of a limit.
    return !asks.any_without_scale_up && leaf.policy().backoff_asks == 0 && !has_limits(leaf);
  }

 private:
  void would_run(ApplicationDraft& application, const WaitingAsk& waiting) override {
    if (!waiting.caused_scale_up) draft().tell(application.id(), to_application::WantScaleUp{waiting.ask});
  }
  bool counts_towards_back_off(const Ask& ask) const override { return ask.size().within(cluster_headroom_); }

  Resources cluster_headroom_;
};

}  // namespace

bool is_limited(const QueueIndex& queues, QueueId leaf) {
  for (const QueueEntry* queue = &queues.at(leaf); queue != nullptr; queue = queues.parent_of(*queue)) {
    const Quota& quota = queue->offer->quota;
    if (!quota.max.empty() || quota.max_applications > 0 || !queue->settings->limits().empty()) return true;
  }
  return false;
}

// An ask that suits no known node may never get one, so it must not use up the limits of the asks behind it.
absl::flat_hash_set<AskId> asks_within_limits(ClusterModel& model, Time now) {
  using enum WithinLimitsStep::NewNodes;
  absl::flat_hash_set<AskId> asks;
  WithinLimitsStep with_known_kinds(model, now, LikeTheKnown, asks);
  with_known_kinds.walk();
  if (with_known_kinds.has_left_any_out()) WithinLimitsStep(model, now, OfAnyKind, asks).walk();
  return asks;
}

Plan report_scale_up(ClusterModel& model, Time now) {
  ScaleUpStep handler(model, now);
  handler.walk();
  return handler.draft().finish(never);
}

}  // namespace troupe
