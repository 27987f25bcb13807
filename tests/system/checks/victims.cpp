#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "tests/system/checks/check.hpp"
#include "tests/system/facts/explanation.hpp"
#include "tests/system/facts/forgetting.hpp"
#include "tests/system/facts/preemptor.hpp"

namespace troupe::system_simulation {
namespace {

// Each victim is lawful, is needed and is told why it goes, and evictions stop.
class Victims final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    if (event == PodEvent::Marked || event == PodEvent::Noticed) first_victim_ = std::min(first_victim_, world.now());
    if (event == PodEvent::Marked)
      require(!pod.job->never_ends() && pod.ours(), "victims-are-lawful", pod.name, "may never be a victim");
    if (event == PodEvent::Nominated && pod.nominated_node.empty()) kill_before_loss_[&pod] = world.last_kill();
    const bool is_ended_by_others = event == PodEvent::Left && pod.ending != Ending::DeletedByTroupe;
    if (is_ended_by_others || (!pod.ours() && event <= PodEvent::Bound)) last_news_ = world.now();
    if (is_ended_by_others && pod.node.empty()) last_withdrawal_ = world.now();
    if (event == PodEvent::Left && pod.ending == Ending::DeletedByTroupe && pod.marked_as_victim) count_eviction(pod);
  }

 private:
  Time last_news() const { return std::max(last_news_, world.last_step()); }

  void forget_old_evictions() {
    if (std::exchange(counted_since_, last_news()) == last_news()) return;
    evictions_.clear();
    evicted_by_.clear();
  }

  // A job may lose its pods to several others in turn, and get them back in between.
  void count_eviction(const Pod& pod) {
    forget_old_evictions();
    require(++evictions_[pod.job] <= 4 * (pod.job->pods + 1), "evictions-stop", pod.job->name,
            "is evicted again and again");
  }

  void compare(const Scene& before, const Scene& after) override {
    const Time first_victim = std::exchange(first_victim_, never);
    check_plans(before, after);
    // A pod that gets stuck, or goes after all, changes what queues use, which no earlier eviction could foresee.
    const auto has_changed = [&](const PodState& state) {
      return (before.state_of(*state.pod).stage == Stage::Overdue) !=
             (after.state_of(*state.pod).stage == Stage::Overdue);
    };
    if (std::ranges::any_of(before.pods, has_changed) || std::ranges::any_of(after.pods, has_changed))
      evicted_by_.clear();
    if (first_victim == never) return;
    Pods victims = victims_between(before, after, world);
    if (std::ranges::any_of(victims, [&](const Pod* pod) { return has_just_lost_member(*pod->job, before); })) return;
    std::erase_if(victims, [&](const Pod* pod) { return may_go_without_an_ask(*pod, before); });
    if (victims.empty() || !before.is_clear || !after.is_clear) return;
    for (const Pod* pod : victims) check_message(*pod, before);
    const auto is_unseen = [&](const Pod* pod) {
      const PodState state = before.state_of(*pod);
      return pod->node.empty() || pod->placeholder || (pod->created >= before.time && !pod->exists()) ||
             (state.waits() && state.queue.empty());
    };
    // An ask may have chosen its victims as it was being deleted.
    const bool is_plain = last_news() < first_victim && last_withdrawal_ + write_delay < first_victim &&
                          !world.faults().has_struck_since(before.time) && !has_hidden_room(before) &&
                          !has_hidden_room(after) && std::ranges::none_of(victims, is_unseen);
    if (is_plain) check_choice(before, after, victims);
  }

  // Its gang is then degraded, and holds room, though no scene shows that.
  bool has_just_lost_member(const Job& job, const Scene& before) const {
    return job.indivisible() && any_pod([&](const Pod& pod) {
             if (!is_member_of(pod, job) || before.state_of(pod).stage != Stage::Running) return false;
             return (!pod.active() && pod.ending != Ending::DeletedByTroupe) ||
                    world.api().nodes().at(pod.node).lost >= pod.bound;
           });
  }

  // The gang rules judge these.
  static bool may_go_without_an_ask(const Pod& pod, const Scene& before) {
    return !pod.job->max_runtime.empty() || before.is_degraded(*pod.job);
  }

  // Room that is held for a lost member, or passes from a placeholder to its member.
  static bool has_hidden_room(const Scene& scene) {
    return std::ranges::any_of(scene.pods, [&](const PodState& state) {
      const Job& job = *state.pod->job;
      return state.pod->placeholder || scene.is_degraded(job) ||
             (state.waits() && job.leader.value_or(job.size) != job.size);
    });
  }

  void check_message(const Pod& victim, const Scene& before) {
    const std::string queue = before.state_of(victim).queue;
    const auto preempts_for_quota = [&](const Queues& queues) {
      return queues.effective(queue).quota_delay > Duration();
    };
    // Faults make for long pauses between looks, in which a gang's repair may time out.
    if (victim.job->indivisible() && world.faults().has_struck_since(before.time)) return;
    if (queue.empty() || world.any_queues_since(before.time, preempts_for_quota)) return;
    const auto names_an_ask = [&](const std::string& text) {
      return any_pod([&](const Pod& pod) {
        const bool has_waited =
            pod.job != victim.job && pod.ours() && std::min(pod.bound, pod.left) >= before.time - patience;
        const std::optional<Charge> charge = has_waited ? charges.of(pod) : std::nullopt;
        return has_waited && (!charge || names(text, *pod.job, charge->queue));
      });
    };
    // Events are not kept across a restart, nor repeated after a refusal.
    const bool has_event = world.undisturbed_since() > before.time || names_an_ask(victim.victim_event);
    require(has_event && (!victim.marked_as_victim || names_an_ask(victim.victim_message)), "victim-is-told",
            victim.name, "is not told for which application and queue it goes");
  }

  void check_choice(const Scene& before, const Scene& after, const Pods& victims) {
    using enum Explanation::Verdict;
    const Explanation explanation = explain(before, after, victims);
    if (explanation.verdict == TooLarge) {
      ++outcome.coverage["victims were too many to judge"];
      return;
    }
    const auto has_lost_to_another = [&](const PodState& state) {
      const auto is_named_by = [&](const Pod* victim) {
        return names(victim->last_word(), *state.pod->job, state.queue);
      };
      return state.stage == Stage::Waiting && std::ranges::any_of(victims, is_named_by) &&
             may_have_been_evicted(state, before, after);
    };
    if (explanation.verdict != Sound && std::ranges::any_of(after.pods, has_lost_to_another)) return;
    if (explanation.verdict == Unlawful && may_have_had_unbound_victim(before, after, victims)) return;
    const bool has_restarted = world.last_kill() >= before.time;
    if (explanation.verdict != Sound && has_restarted && restart_may_forget_preemptor(world)) return;
    require(explanation.verdict != Needless, has_restarted ? "victims-are-needed-across-restart" : "victims-are-needed",
            names_of(victims), "went, but not all were needed by an ask that got their room");
    require(explanation.verdict != Unlawful, "victims-are-lawful", names_of(victims),
            "went, but not all were lawful victims");
    for (const Explanation::Eviction& eviction : explanation.evictions) {
      for (const std::string& feature : eviction.features) ++outcome.coverage["an eviction " + feature];
      if (eviction.ask.empty()) continue;
      if (!preemptors_.insert(eviction.ask.front()).second) ++outcome.coverage["an eviction after a failed plan"];
      check_revenge(eviction);
    }
  }

  // A pod that was placed, and evicted before its bind, may be what made the victims' queue a borrower.
  static bool may_have_had_unbound_victim(const Scene& before, const Scene& after, const Pods& victims) {
    const bool has_room_come = std::ranges::any_of(before.pods, [&](const PodState& state) {
      return state.stage == Stage::Leaving && after.state_of(*state.pod).stage == Stage::Absent;
    });
    return std::ranges::any_of(after.pods, [&](const PodState& state) {
      const auto shares_queue = [&](const Pod* victim) {
        return victim->job != state.pod->job && before.state_of(*victim).queue == state.queue;
      };
      const auto had_room = [&](const Node& node) { return state.pod->size.fits_in(before.room_on(node.name)); };
      return state.stage == Stage::Waiting && (before.state_of(*state.pod).stage == Stage::Absent || has_room_come) &&
             std::ranges::any_of(victims, shares_queue) && std::ranges::any_of(before.nodes, had_room) &&
             may_have_been_evicted(state, before, after);
    });
  }

  void check_revenge(const Explanation::Eviction& eviction) {
    forget_old_evictions();
    const Pod& ask = *eviction.ask.front();
    for (const Pod* victim : eviction.victims) {
      const auto earlier = evicted_by_.find({victim, ask.job});
      require(earlier == evicted_by_.end() || ask.created < earlier->second, "victim-does-not-evict-back", ask.name,
              "evicts " + victim->name + ", for which its job was evicted");
      for (const Pod* member : eviction.ask) evicted_by_.try_emplace({member, victim->job}, world.now() - patience);
    }
  }

  // Victims have gone in vain if their preemptor loses its room for no outside reason, such as a restart.
  void check_plans(const Scene& before, const Scene& after) {
    const auto is_intruder = [](const PodState& state) {
      return state.stage == Stage::Overdue || (state.waits() && !state.pod->needs.node.empty());
    };
    const auto is_new_intruder = [&](const Pod& pod) {
      return pod.job->never_ends() && pod.bound >= before.time - patience;
    };
    if (gangs.has_cluster_changed_since(before.time - patience) ||
        world.faults().has_struck_since(before.time - patience) || std::ranges::any_of(after.pods, is_intruder) ||
        any_pod(is_new_intruder))
      return;
    for (const PodState& state : before.pods) {
      const Job& job = *state.pod->job;
      const auto is_lost = [&](const Pod& pod) {
        const bool is_needed = (pod.job == &job && job.gang != GangKind::None) || pod.job->name == job.needs.near;
        return (is_needed || &pod == state.pod) && !pod.active() && pod.freed >= before.time - patience;
      };
      // A lost member's room is held for its gang as soon as it is free.
      const auto is_lost_member = [&](const PodState& each) {
        return each.stage == Stage::Leaving && each.node == state.node && before.is_degraded(*each.pod->job);
      };
      if (state.stage != Stage::Nominated || std::ranges::any_of(before.pods, is_lost_member) || any_pod(is_lost) ||
          gangs.shares_with_gang(job) || may_have_been_evicted(state, before, after))
        continue;
      // A reservation that evicted nobody may give way, though not to a restart.
      const auto went_for_it = [&](const Pod& pod) {
        return pod.chosen != never && names(pod.last_word(), job, state.queue);
      };
      const bool has_restarted = last_kill_while_nominated(*state.pod) >= before.time;
      if (!has_restarted && !any_pod(went_for_it)) continue;
      if (counts_on_a_void_notice(state, before)) continue;
      const auto count_in = [&](const Scene& scene) {
        return scene
            .pods_that([&](const PodState& each) {
              return each.pod->job == &job && before.state_of(*each.pod).waits() && each.stage > Stage::Waiting;
            })
            .size();
      };
      require(after.state_of(*state.pod).stage != Stage::Waiting || count_in(after) >= count_in(before),
              has_restarted ? "plan-is-kept-across-restart" : "plan-is-kept", state.pod->name,
              "has lost the room that was coming to it");
    }
  }

  // The ask for which a victim on its node has notice may have been deleted, or forgotten by a restart.
  bool counts_on_a_void_notice(const PodState& nominated, const Scene& scene) const {
    return std::ranges::any_of(scene.pods, [&](const PodState& each) {
      if (each.stage != Stage::Noticed || each.node != nominated.node) return false;
      return last_withdrawal_ >= scene.time - patience ||
             (each.pod->ever_chosen.front() <= world.last_kill() && restart_may_forget_preemptor(world));
    });
  }

  Time last_kill_while_nominated(const Pod& pod) const {
    const auto loss = kill_before_loss_.find(&pod);
    return pod.waits() && pod.nominated_node.empty() && loss != kill_before_loss_.end() ? loss->second
                                                                                        : world.last_kill();
  }

  // A victim that is placed but not yet bound only waits again.
  static bool may_have_been_evicted(const PodState& loser, const Scene& before, const Scene& after) {
    // A gang keeps its other members' room, and its nominations, for a moment longer.
    const Time since = loser.pod->job->gang == GangKind::None ? never : before.time - patience;
    const auto is_new = [&](const PodState& state) {
      return before.state_of(*state.pod).stage <= Stage::Nominated || (state.pod->runs() && state.pod->bound >= since);
    };
    return std::ranges::any_of(after.pods, [&](const PodState& state) {
      if (state.stage == Stage::Waiting || state.pod->job == loser.pod->job || !is_new(state)) return false;
      // It may have come before the other newcomers, or after them.
      return std::ranges::any_of(std::array{false, true}, [&](bool came_first) {
        const auto came_later = [&](const PodState& each) {
          return (came_first || each.pod->job == state.pod->job) && is_new(each);
        };
        const Scene unplanned = after.with(after.pods_that(came_later), Stage::Waiting);
        const Preemptor preemptor(unplanned, {state.pod}, Certainty::Possibly);
        return preemptor.may_evict() && preemptor.shield_of(loser) == nullptr;
      });
    });
  }

  Time first_victim_ = never;  // since the last look
  Time last_news_{};           // of pods, that Troupe did not cause
  Time last_withdrawal_{};     // of a waiting pod
  Time counted_since_{};
  std::map<const Job*, int> evictions_;
  std::map<std::pair<const Pod*, const Job*>, Time> evicted_by_;  // a pod has evicted one of the job's since then
  std::map<const Pod*, Time> kill_before_loss_;                   // of its nominated node
  std::set<const Pod*> preemptors_;                               // that have evicted
};

}  // namespace

CheckPtr check_victims(const Evidence& evidence) { return std::make_unique<Victims>(evidence); }

}  // namespace troupe::system_simulation
