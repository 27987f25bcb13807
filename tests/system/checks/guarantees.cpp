#include <algorithm>
#include <set>

#include "tests/system/checks/check.hpp"
#include "tests/system/facts/explanation.hpp"
#include "tests/system/facts/preemptor.hpp"

namespace troupe::system_simulation {
namespace {

// No ask waits while lawful victims would let it run, and a nominated pod has a plan that will work.
class Guarantees final : public Check {
 public:
  using Check::Check;

  // With no outside cause, a pod loses its nomination only if it is placed, and evicted before its bind.
  void observe(const Pod& pod, PodEvent event) override {
    const Time since = world.now() - patience;
    if (event == PodEvent::Nominated && pod.waits() && pod.nominated_node.empty() &&
        world.undisturbed_since() < since && !gangs.has_cluster_changed_since(since) &&
        any_pod([&](const Pod& other) { return other.bound != never && other.bound >= since; }))
      evicted_unbound_.insert(pod.job);
  }

 private:
  void compare(const Scene& /*before*/, const Scene& scene) override {
    if (!scene.is_clear) return;
    for (const Controller& each : world.controllers()) {
      for (const Pods& ask : asks_of(each.job(), scene)) check_ask(scene, ask);
    }
    for (const PodState& state : scene.pods) {
      if (state.stage == Stage::Nominated) check_plan(scene, state);
    }
  }

  // Leaves out what Troupe need not be able to pack, and gangs whose placeholders may ask in their place.
  std::vector<Pods> asks_of(const Job& job, const Scene& scene) const {
    const Pods waiting =
        scene.pods_that([&](const PodState& state) { return state.pod->job == &job && state.waits(); });
    if (waiting.empty() || any_pod([&](const Pod& pod) { return GangRuns::is_placeholder_of(pod, job); })) return {};
    const Shortfall shortfall = job.gang == GangKind::None ? Shortfall() : gangs.shortfall_of(job);
    std::vector<Pods> asks;
    if (shortfall.empty() && !job.one_zone) {
      const auto is_victim = [&](const PodState& state) {
        return state.pod->job == &job && state.stage == Stage::Noticed;
      };
      if (job.indivisible() && std::ranges::any_of(scene.pods, is_victim)) return {};
      for (const Pod* pod : waiting) asks.push_back({pod});
    } else if (gangs.running(job) == 0 && shortfall.missing.empty() && !shortfall.empty() &&
               job.leader.value_or(job.size) == job.size && job.indivisible() && !gangs.has_gated_member(job) &&
               !world.api().has_refused_placeholder_of(job)) {
      Pods members = scene.pods_that(
          [&](const PodState& state) { return state.pod->job == &job && state.stage == Stage::Nominated; });
      asks.push_back(members.empty() ? shortfall.waiting : members);
    }
    return asks;
  }

  void check_ask(const Scene& scene, const Pods& ask) {
    const Pod& pod = *ask.front();
    const PodState own = scene.state_of(pod);
    const Scene unplanned = scene.with(ask, Stage::Waiting);
    const Preemptor preemptor(unplanned, ask, Certainty::Surely);
    if (!preemptor.may_evict() || own.queue.empty() || may_be_held_back(scene, own, preemptor)) return;
    const auto with_staying = [&](const std::function<bool(const PodState&)>& test) {
      return unplanned.with(unplanned.pods_that(test), Stage::Overdue);
    };
    const Scene present = with_staying([](const PodState& each) { return each.stage >= Stage::Noticed; });
    // A required node gives no claim to quota.
    if (preemptor.requires_node() && !present.fits_maximums(ask, Certainty::Surely)) return;
    const bool has_room = present.surely_fits_somewhere(ask);
    const bool goes_first = preemptor.is_entitled() && !has_rival(scene, own, preemptor);
    if (goes_first)
      require_soon(!has_room, "reservation-gives-way", pod,
                   "is within its guarantee, but does not get room that is free");
    if (own.stage == Stage::Nominated) return;
    if (!has_room && unplanned.surely_fits_somewhere(ask)) {
      const auto is_deleted_by_others = [](const PodState& each) {
        return each.stage == Stage::Leaving && each.pod->ending != Ending::DeletedByTroupe;
      };
      const bool has_claim = goes_first || preemptor.requires_node();
      require_soon(!has_claim || !with_staying(is_deleted_by_others).surely_fits_somewhere(ask),
                   "preemptor-is-nominated", pod, "waits for victims, but has no nominated node");
      return;
    }
    if (may_be_in_a_ring(own)) return;
    const Scene open = with_comebacks_staying(unplanned, own);
    const Pods victims = Preemptor(open, ask, Certainty::Surely).find_victims();
    // Whole rounds of a ring can pass between placements and their binds.
    const auto is_guaranteed = [&](const Pod* victim) {
      return scene.queues->effective(scene.state_of(*victim).queue).guaranteed != Amount();
    };
    if (evicted_unbound_.contains(pod.job) && std::ranges::any_of(victims, is_guaranteed)) return;
    require_soon(victims.empty(), rule_for(preemptor), pod, "waits, though it could evict " + names_of(victims));
    for (const PodState& state : scene.pods) {
      const char* shield = state.stage == Stage::Running ? preemptor.shield_of(state) : nullptr;
      if (shield != nullptr) ++outcome.coverage[std::string("a pod was protected by ") + shield];
    }
  }

  // Its job has had a part in three evictions for jobs that have been evicted too.
  bool may_be_in_a_ring(const PodState& own) const {
    std::set<Time> turns;
    for (const Pod& victim : world.pods()) {
      const auto went_for_its_job = [&](const Pod& pod) {
        const bool has_part = pod.job != victim.job && (pod.job == own.pod->job || victim.job == own.pod->job);
        const std::optional<Charge> charge = has_part && pod.chosen != never ? charges.of(pod) : std::nullopt;
        return charge && names(victim.last_word(), *pod.job, charge->queue);
      };
      if (victim.chosen != never && any_pod(went_for_its_job)) turns.insert(victim.chosen);
    }
    return turns.size() >= 3;
  }

  // An ask that has evicted three times, each a minute after the last, spares what has come since the first.
  Scene with_comebacks_staying(const Scene& scene, const PodState& own) const {
    std::set<Time> times;
    for (const Pod& pod : world.pods()) {
      if (pod.chosen != never && pod.chosen >= own.pod->created && names(pod.last_word(), *own.pod->job, own.queue))
        times.insert(pod.chosen);
    }
    int plans = 0;
    for (auto time = times.begin(); time != times.end(); time = times.lower_bound(*time + std::chrono::seconds(59)))
      ++plans;
    if (plans < 3) return scene;
    const Time first = *times.begin();
    const auto is_comeback = [&](const PodState& each) {
      return each.stage == Stage::Running && each.pod->created >= in_whole_seconds(first);
    };
    return scene.with(scene.pods_that(is_comeback), Stage::Overdue);
  }

  static const char* rule_for(const Preemptor& preemptor) {
    if (preemptor.requires_node()) return "evicts-for-required-node";
    return preemptor.is_entitled() ? "evicts-for-guarantee" : "evicts-within-queue";
  }

  // By what the API server does not show: an application count, or quota and room that are held for a gang.
  static bool may_be_held_back(const Scene& scene, const PodState& own, const Preemptor& preemptor) {
    const Job& job = *own.pod->job;
    if (scene.queues->effective(own.queue).max_applications > 0) return true;
    const bool is_exempt = preemptor.is_entitled() || preemptor.requires_node();
    return std::ranges::any_of(scene.pods, [&](const PodState& state) {
      const Job& other = *state.pod->job;
      if (&other == &job || other.gang == GangKind::None) return false;
      const bool shares_quota = is_within(state.queue, own.queue.substr(0, own.queue.find('.', sizeof "root")));
      return (scene.is_degraded(other) && (shares_quota || !is_exempt)) ||
             (state.stage == Stage::Waiting && !is_exempt);
    });
  }

  // Whether other work may have reserved the free room, and need not give it up.
  static bool has_rival(const Scene& scene, const PodState& own, const Preemptor& preemptor) {
    return std::ranges::any_of(scene.pods, [&](const PodState& state) {
      const Job& other = *state.pod->job;
      if (&other == own.pod->job) return false;
      if (state.stage == Stage::Nominated) return own.stage == Stage::Nominated;
      if (state.stage != Stage::Waiting) return scene.is_degraded(other);
      return own.stage == Stage::Nominated || !preemptor.outranks(state);
    });
  }

  void check_plan(const Scene& scene, const PodState& state) {
    const Pods pod{state.pod};
    const Scene without = scene.with(pod, Stage::Waiting);
    const std::vector<Placement> usable = scene.placements_of(pod);
    require_soon(
        std::ranges::count(usable, Placement{state.node}) > 0 && without.fits(pod, {state.node}, Certainty::Possibly),
        "plan-will-work", *state.pod, "is nominated for a node where it will not fit");
  }

  std::set<const Job*> evicted_unbound_;
};

}  // namespace

CheckPtr check_guarantees(const Evidence& evidence) { return std::make_unique<Guarantees>(evidence); }

}  // namespace troupe::system_simulation
