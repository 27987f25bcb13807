#include "tests/system/facts/explanation.hpp"

#include <algorithm>
#include <cctype>

#include "tests/system/facts/preemptor.hpp"

namespace troupe::system_simulation {
namespace {

constexpr int max_trials = 20'000;
constexpr std::size_t max_victims = 12;

bool has_word(const std::string& text, const std::string& word) {
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '-');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
  }
  return false;
}

// NOLINTBEGIN(misc-no-recursion)
class OrderSearch {
 public:
  OrderSearch(const Scene& after, const Pods& victims, bool must_be_lawful)
      : after_(after), victims_(victims), must_be_lawful_(must_be_lawful) {}

  bool has_given_up() const { return trials_ > max_trials; }
  std::vector<Explanation::Eviction> evictions() const { return evictions_; }

  bool explains_rest(const Scene& scene) {
    if (std::ranges::all_of(victims_, [&](const Pod* pod) { return scene.state_of(*pod).stage == Stage::Leaving; }))
      return true;
    if (has_given_up() || !seen_.insert(key_of(scene)).second) return false;
    return std::ranges::any_of(asks_in(scene), [&](const Pods& ask) { return try_ask(scene, ask); }) ||
           try_maximums(scene) || std::ranges::any_of(scene.pods, [&](const PodState& state) {
             return try_failed_plan(scene, state) || try_change(scene, state);
           });
  }

 private:
  static std::string key_of(const Scene& scene) {
    std::string key;
    for (const PodState& state : scene.pods) key += static_cast<char>(state.stage) + state.node;
    return key;
  }

  bool is_victim(const Pod* pod) const { return std::ranges::count(victims_, pod) > 0; }

  // A pod that evicts is nominated or bound afterwards.
  std::vector<Pods> asks_in(const Scene& scene) const {
    const auto gets_room = [this](const PodState& state) {
      return state.stage == Stage::Waiting &&
             (!state.pod->node.empty() || after_.state_of(*state.pod).stage == Stage::Nominated);
    };
    std::vector<Pods> asks;
    for (const Pod* pod : scene.pods_that(gets_room)) {
      const Job& job = *pod->job;
      const std::size_t lacking = scene.lacking_members(job);
      if (lacking <= 1 || !job.indivisible()) asks.push_back({pod});
      Pods members = scene.pods_that([&](const PodState& state) { return state.pod->job == &job && gets_room(state); });
      if (lacking <= 1 || members.size() < lacking || members.front() != pod) continue;
      members.resize(lacking);
      asks.push_back(std::move(members));
    }
    return asks;
  }

  // A victim that has not been told whom it goes for may go for any ask.
  bool may_go_for(const Scene& scene, const Pod& victim, const Pod& ask) const {
    const auto is_named = [&](const PodState& state) {
      return !state.queue.empty() && state.pod->job != victim.job &&
             names(victim.last_word(), *state.pod->job, state.queue);
    };
    return is_victim(&victim) && victim.job != ask.job &&
           (is_named(scene.state_of(ask)) || std::ranges::none_of(scene.pods, is_named));
  }

  static bool needs_all(const Scene& scene, const Pods& ask, const Pods& pods) {
    const std::optional<std::vector<Pods>> victims = as_victims(scene, pods);
    return victims && std::ranges::none_of(*victims, [&](const Pods& victim) {
             return scene.with(pods, Stage::Leaving).with(victim, Stage::Running).surely_fits_somewhere(ask);
           });
  }

  bool try_ask(const Scene& scene, const Pods& ask) {
    const Pods candidates = scene.pods_that([&](const PodState& state) {
      return state.stage == Stage::Running && may_go_for(scene, *state.pod, *ask.front());
    });
    const std::vector<Placement> placements = scene.placements_of(ask);
    const Preemptor preemptor(scene, ask, Certainty::Possibly);
    for (unsigned bits = 1; bits < 1U << candidates.size() && ++trials_ <= max_trials; ++bits) {
      const Pods pods = subset_of(candidates, bits);
      const Scene without = scene.with(pods, Stage::Leaving);
      for (const Placement& placement : placements) {
        if (!without.fits(ask, placement, Certainty::Possibly)) continue;
        if (!needs_all(scene, ask, pods)) break;
        if (must_be_lawful_ && !preemptor.may_take(pods, placement)) continue;
        if (!explains_rest(without.with_placed(ask, placement))) continue;
        evictions_.push_back({ask, pods, features_of(scene, ask, placement, pods)});
        return true;
      }
    }
    // It may also reserve what other victims leave over, or what was leaving before, and then be bound elsewhere.
    const auto is_left_over = [&](const Pod* victim) { return scene.state_of(*victim).stage == Stage::Leaving; };
    const bool any_left_over = std::ranges::any_of(victims_, is_left_over);
    return std::ranges::any_of(placements, [&](const Placement& placement) {
      const auto leaves_it = [&](const PodState& each) {
        return each.stage == Stage::Leaving && std::ranges::count(placement, each.node) > 0;
      };
      return (any_left_over || std::ranges::any_of(scene.pods, leaves_it)) &&
             scene.fits(ask, placement, Certainty::Possibly) && explains_rest(scene.with_placed(ask, placement));
    });
  }

  static std::set<std::string> features_of(const Scene& scene, const Pods& ask, const Placement& placement,
                                           const Pods& pods) {
    const PodState own = scene.state_of(*ask.front());
    const PodState victim = scene.state_of(*pods.front());
    const auto is_on_node = [&](Stage stage) {
      return std::ranges::any_of(
          scene.pods, [&](const PodState& each) { return each.stage == stage && each.node == placement.front(); });
    };
    const bool is_repelled = repel(Demand::of(*own.pod), Demand::of(*victim.pod));
    std::set<std::string> features;
    const auto add = [&](bool holds, const char* feature) {
      if (holds) features.emplace(feature);
    };
    add(ask.size() > 1, "by a gang");
    add(!own.pod->needs.node.empty(), "for a required node");
    add(own.pod->needs.node.empty() && own.queue == victim.queue, "within a queue");
    add(is_repelled, ask.size() > 1 ? "for a gang's port or peer" : "for a port or peer");
    add(!own.pod->needs.near.empty(), "beside a needed peer");
    add(!scene.fits_maximums(ask, Certainty::Possibly), "for a parent's maximum");
    add(own.pod->size.gpu > 0 && victim.pod->size.gpu > 0, "for GPUs");
    add(pods.size() > 1, victim.pod->job->indivisible() ? "of a gang" : "of several pods");
    add(is_on_node(Stage::Nominated), "beside another preemptor");
    add(is_on_node(Stage::Overdue), "beside a stuck pod");
    return features;
  }

  bool try_maximums(const Scene& scene) {
    for (const Pod* pod : victims_) {
      const PodState state = scene.state_of(*pod);
      if (state.stage != Stage::Running || !is_above_lowered_maximum(scene, state)) continue;
      const Pods victim = as_victims(scene, {pod}) ? Pods{pod} : scene.pods_that([&](const PodState& each) {
        return each.pod->job == pod->job && is_victim(each.pod);
      });
      if (!explains_rest(scene.with(victim, Stage::Leaving))) continue;
      evictions_.push_back({{}, victim, {"for a lowered maximum"}});
      return true;
    }
    return false;
  }

  // A pod may plan anew, even for the same node, once its room is not coming any more. A gang does so as one.
  bool try_failed_plan(const Scene& scene, const PodState& state) {
    if (state.stage != Stage::Nominated) return false;
    if (scene.with({state.pod}, Stage::Waiting).fits({state.pod}, {state.node}, Certainty::Surely) &&
        after_.state_of(*state.pod).node == state.node)
      return false;
    const Job& job = *state.pod->job;
    const Pods members =
        scene.pods_that([&](const PodState& each) { return each.pod->job == &job && each.stage == Stage::Nominated; });
    return explains_rest(scene.with({state.pod}, Stage::Waiting)) ||
           (job.gang != GangKind::None && explains_rest(scene.with(members, Stage::Waiting)));
  }

  // Any other change: a pod ends, is stuck, is spared, or gets room that is free.
  bool try_change(const Scene& scene, const PodState& state) {
    PodState next = after_.state_of(*state.pod);
    if (is_victim(state.pod)) {
      if (!state.waits()) return false;
      next = {state.pod, Stage::Running, state.pod->node, state.queue, state.user};
    }
    const bool is_same = state.stays() == next.stays() && (!state.stays() || state.node == next.node);
    if (is_same && !is_victim(state.pod)) return false;
    if (state.stage == Stage::Nominated && !is_same) next = {state.pod, Stage::Waiting, "", state.queue, state.user};
    if (state.stage == Stage::Waiting && next.stays() && !state.pod->size.fits_in(scene.room_on(next.node)))
      return false;
    ++trials_;
    Scene changed = scene;
    changed.set(next);
    return explains_rest(changed);
  }

  const Scene& after_;
  const Pods& victims_;
  bool must_be_lawful_;
  int trials_ = 0;
  std::set<std::string> seen_;
  std::vector<Explanation::Eviction> evictions_;
};
// NOLINTEND(misc-no-recursion)

// The first scene, with the pods that have come since, at the time of the second.
Scene start_of(Scene before, const Scene& after) {
  before.time = after.time;
  for (PodState state : after.pods) {
    if (before.state_of(*state.pod).stage != Stage::Absent) continue;
    state.stage = state.pod->ours() ? Stage::Waiting : Stage::Absent;
    before.set(state);
  }
  return before;
}

}  // namespace

bool names(const std::string& text, const Job& job, const std::string& queue) {
  return has_word(text, queue) && (job.id.empty() || has_word(text, job.id));
}

Pods victims_between(const Scene& before, const Scene& after, const World& world) {
  Pods victims;
  for (const Pod& pod : world.pods()) {
    const Stage stage = before.state_of(pod).stage;
    const bool was_open = stage == Stage::Absent ? pod.left >= before.time : stage <= Stage::Running;
    if (was_open && (pod.marked_as_victim || after.state_of(pod).stage == Stage::Noticed)) victims.push_back(&pod);
  }
  return victims;
}

Explanation explain(const Scene& before, const Scene& after, const Pods& victims) {
  using enum Explanation::Verdict;
  if (victims.size() > max_victims) return {TooLarge};
  // Troupe may have decided before or after a change to the nodes or the queues.
  std::vector<Scene> starts(2, start_of(before, after));
  starts.front().nodes = after.nodes;
  starts.front().queues = after.queues;
  for (const bool must_be_lawful : {true, false}) {
    for (const Scene& start : starts) {
      OrderSearch search(after, victims, must_be_lawful);
      if (search.explains_rest(start)) return {must_be_lawful ? Sound : Unlawful, search.evictions()};
      if (search.has_given_up()) return {TooLarge};
    }
  }
  return {Needless};
}

}  // namespace troupe::system_simulation
