#include "tests/system/facts/scene.hpp"

#include <algorithm>
#include <utility>

namespace troupe::system_simulation {
namespace {

Stage stage_of(const Pod& pod, Time now) {
  if (pod.waits() && pod.nominated_node.empty())
    return pod.ours() && pod.ungated != never ? Stage::Waiting : Stage::Absent;
  if (pod.waits()) return pod.ours() ? Stage::Nominated : Stage::Running;
  if (pod.runs()) return pod.marked_as_victim || pod.evict_at != never ? Stage::Noticed : Stage::Running;
  if (!pod.holds_room()) return Stage::Absent;
  return now < overdue_time(pod) ? Stage::Leaving : Stage::Overdue;
}

Time next_change_of(const PodState& state, const Queues& queues) {
  const Pod& pod = *state.pod;
  if (state.waits()) return pod.ungated + Queues::preemption_delay;
  if (state.stage == Stage::Leaving) return overdue_time(pod);
  if (state.stage == Stage::Noticed) return pod.evict_at;
  return pod.bound == never ? never : pod.bound + queues.effective(state.queue).min_runtime;
}

}  // namespace

Scene::Scene(const World& world, const Charges& charges, const GangRuns& gangs)
    : gangs(&gangs), time(world.now()), queues(std::make_shared<Queues>(world.queues())) {
  for (const auto& [name, node] : world.api().nodes()) {
    if (node.exists) nodes.push_back(node);
  }
  for (const Pod& pod : world.pods()) {
    PodState state{&pod, stage_of(pod, time), pod.waits() ? pod.nominated_node : pod.node};
    if (state.stage == Stage::Absent) continue;
    if (pod.holds_room()) {
      const Node& node = world.api().nodes().at(pod.node);
      if (!node.exists) continue;
      is_clear &= node.lost < pod.bound;
    }
    if (pod.ours()) {
      const Charge charge = charges.of(pod).value_or(Charge());
      state.queue = charge.queue;
      state.user = charge.user;
      is_clear &= !charges.shares_application(*pod.job) && (!charge.queue.empty() || state.stage == Stage::Waiting);
    }
    if (const Time change = next_change_of(state, *queues); change > time) next_change = std::min(next_change, change);
    pods.push_back(std::move(state));
  }
}

PodState Scene::state_of(const Pod& pod) const {
  const auto found = std::ranges::find(pods, &pod, &PodState::pod);
  return found == pods.end() ? PodState{&pod} : *found;
}

void Scene::set(const PodState& state) {
  const auto found = std::ranges::find(pods, state.pod, &PodState::pod);
  (found == pods.end() ? pods.emplace_back() : *found) = state;
}

Scene Scene::with(const Pods& some, Stage stage) const {
  Scene changed = *this;
  for (PodState& state : changed.pods) {
    if (std::ranges::count(some, state.pod) > 0) state.stage = stage;
  }
  return changed;
}

Scene Scene::with_placed(const Pods& ask, const Placement& placement) const {
  Scene changed = with(ask, Stage::Nominated);
  for (std::size_t index = 0; index < ask.size(); ++index)
    std::ranges::find(changed.pods, ask[index], &PodState::pod)->node = placement[index];
  return changed;
}

Pods Scene::pods_that(const std::function<bool(const PodState&)>& test) const {
  Pods found;
  for (const PodState& state : pods) {
    if (test(state)) found.push_back(state.pod);
  }
  return found;
}

Amount Scene::usage_of(const std::string& queue) const {
  return size_of(pods_that([&](const PodState& state) { return state.stays() && is_within(state.queue, queue); }));
}

Amount Scene::room_on(const std::string& node) const {
  const auto found = std::ranges::find(nodes, node, &Node::name);
  return (found == nodes.end() ? Amount() : found->capacity) -
         size_of(pods_that([&](const PodState& state) { return state.stays() && state.node == node; }));
}

std::size_t Scene::lacking_members(const Job& job) const {
  if (job.gang == GangKind::None) return 0;
  const Shortfall shortfall = gangs->shortfall_of(job, [this](const Pod& pod) {
    const Stage stage = state_of(pod).stage;
    return stage == Stage::Running || stage == Stage::Nominated;
  });
  return shortfall.waiting.size() + shortfall.missing.size();
}

bool Scene::is_degraded(const Job& job) const {
  const auto runs = [&](const PodState& state) {
    return is_member_of(*state.pod, job) && state.stage == Stage::Running;
  };
  return job.indivisible() && std::ranges::any_of(pods, runs) && lacking_members(job) > 0;
}

// Equal pods take nodes in order, which leaves out their permutations.
std::vector<Placement> Scene::placements_of(const Pods& ask) const {
  std::vector<Placement> placements(1);
  for (std::size_t index = 0; index < ask.size(); ++index) {
    const Pod& pod = *ask[index];
    const bool is_like_last = index > 0 && Demand::of(pod) == Demand::of(*ask[index - 1]);
    const bool keeps_zone = index > 0 && pod.job->one_zone;
    for (const Placement& start : std::exchange(placements, {})) {
      for (const Node& node : nodes) {
        if (!may_use(pod.needs, node) || (is_like_last && node.name < start.back())) continue;
        if (keeps_zone && std::ranges::find(nodes, start.back(), &Node::name)->zone != node.zone) continue;
        placements.emplace_back(start).push_back(node.name);
      }
    }
  }
  return placements;
}

namespace {

// Whether the pod waits, requires the node, and is not `other`.
bool requires_node(const PodState& state, const std::string& node, const Pod& other) {
  return state.stage == Stage::Waiting && state.pod->needs.node == node && &*state.pod != &other;
}

bool is_peer(const PodState& state, const Demand& demand, bool must_run) {
  return state.pod->job->name == demand.needs.near && (state.stage == Stage::Running || !must_run);
}

}  // namespace

bool Scene::fits_nodes(const Pods& ask, const Placement& placement, Certainty certainty) const {
  for (std::size_t index = 0; index < ask.size(); ++index) {
    const Demand demand = Demand::of(*ask[index]);
    Amount room = room_on(placement[index]);
    bool has_peer = demand.needs.near.empty();
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      if (placement[earlier] != placement[index]) continue;
      if (repel(demand, Demand::of(*ask[earlier]))) return false;
      room -= ask[earlier]->size;
    }
    for (const PodState& state : pods) {
      const bool is_surely = certainty == Certainty::Surely;
      // A pod that requires a node may reserve all of it.
      if (is_surely && requires_node(state, placement[index], *ask[index])) return false;
      if (!state.stays() || state.node != placement[index]) continue;
      if (repel(demand, Demand::of(*state.pod))) return false;
      has_peer |= is_peer(state, demand, is_surely);
    }
    if (!has_peer || !demand.size.fits_in(room)) return false;
  }
  return true;
}

// Nobody is evicted for a user's limit, so the pods that leave may still count there.
bool Scene::fits_maximums(const Pods& ask, Certainty certainty) const {
  const PodState own = state_of(*ask.front());
  const Amount size = size_of(ask);
  return std::ranges::all_of(queues->by_path, [&](const auto& entry) {
    const auto counts_for_user = [&](const PodState& state) {
      const bool has_room = certainty == Certainty::Surely ? state.stage > Stage::Waiting : state.stays();
      return has_room && state.user == own.user && is_within(state.queue, entry.first);
    };
    return !is_within(own.queue, entry.first) ||
           (size.fits_in(entry.second.max - usage_of(entry.first)) &&
            size.fits_in(entry.second.user_max - size_of(pods_that(counts_for_user))));
  });
}

bool Scene::surely_fits_somewhere(const Pods& ask) const {
  return fits_maximums(ask, Certainty::Surely) && std::ranges::any_of(placements_of(ask), [&](const Placement& each) {
           return fits_nodes(ask, each, Certainty::Surely);
         });
}

Time overdue_time(const Pod& pod) {
  return in_whole_seconds(pod.left + pod.job->grace_period) + std::chrono::minutes(1);
}

Amount size_of(const Pods& pods) {
  Amount size;
  for (const Pod* pod : pods) size += pod->size;
  return size;
}

std::string names_of(const Pods& pods) {
  std::string names;
  for (const Pod* pod : pods) names += (names.empty() ? "" : ", ") + pod->name;
  return names;
}

}  // namespace troupe::system_simulation
