#include "tests/system/facts/preemptor.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace troupe::system_simulation {
namespace {

// A search that leaves out further candidates may miss a fault, but invents none.
constexpr std::size_t max_candidates = 10;

std::string common_ancestor(std::string one, const std::string& other) {
  while (!is_within(other, one)) one = parent_of(one);
  return one;
}

Amount guarantee_of(const Scene& scene, const std::string& queue) {
  const auto found = scene.queues->by_path.find(queue);
  return found == scene.queues->by_path.end() ? Amount() : found->second.guaranteed;
}

// The nearest queue, from this one upwards, that has a guarantee. Empty if there is none.
std::string guarantor_of(const Scene& scene, std::string queue) {
  while (!queue.empty() && guarantee_of(scene, queue) == Amount()) queue = parent_of(queue);
  return queue;
}

// Whether the queue has a guarantee, and stays within it with `more`, in those of the types that it names.
bool is_within_guarantee(const Scene& scene, const std::string& leaf, Amount types, Amount more) {
  const std::string guarantor = guarantor_of(scene, leaf);
  const Amount guarantee = guarantee_of(scene, guarantor);
  return !guarantor.empty() && std::ranges::all_of(resource_types, [&](ResourceType type) {
    return guarantee.*type == 0 || types.*type == 0 || (scene.usage_of(guarantor) + more).*type <= guarantee.*type;
  });
}

bool fits_guarantee(const Scene& scene, const std::string& leaf, Amount size) {
  return is_within_guarantee(scene, leaf, size, size);
}

bool shares_type(Amount one, Amount other) {
  return std::ranges::any_of(resource_types, [&](ResourceType type) { return one.*type > 0 && other.*type > 0; });
}

bool is_covered(const Scene& scene, const std::string& leaf, Amount size) {
  return shares_type(guarantee_of(scene, guarantor_of(scene, leaf)), size) &&
         is_within_guarantee(scene, leaf, size, {});
}

// Whether the leaf of a victim of that size borrows the type, as an ask in another leaf sees it.
bool borrows(const Scene& scene, const std::string& leaf, Amount size, const std::string& ask_leaf, ResourceType type) {
  const std::string common = common_ancestor(leaf, ask_leaf);
  const std::string ask_guarantor = guarantor_of(scene, ask_leaf);
  bool has_guarantee = false;
  for (std::string queue = leaf; queue != common; queue = parent_of(queue)) {
    const Amount guarantee = guarantee_of(scene, queue);
    if (guarantee.*type > 0) return scene.usage_of(queue).*type > guarantee.*type;
    has_guarantee |= guarantee != Amount();
  }
  if (!has_guarantee) return !is_within(common, ask_guarantor);
  return guarantee_of(scene, ask_guarantor).*type > 0 || !is_covered(scene, leaf, size);
}

int priority_below(const Scene& scene, const PodState& state, const std::string& ancestor) {
  int priority = state.pod->job->priority;
  for (std::string path = state.queue; path != ancestor; path = parent_of(path)) {
    const Queue queue = scene.queues->effective(path);
    priority = (queue.priority_fence ? 0 : priority) + queue.priority_offset;
  }
  return priority;
}

const char* shield_between_leaves(const Scene& scene, const PodState& ask, const PodState& victim) {
  const std::string common = common_ancestor(ask.queue, victim.queue);
  if (scene.queues->effective(victim.queue).disabled) return "a disabled policy";
  for (std::string queue = ask.queue; queue != common; queue = parent_of(queue)) {
    if (scene.queues->effective(queue).fence) return "a fence";
  }
  return priority_below(scene, victim, common) > priority_below(scene, ask, common) ? "its priority" : nullptr;
}

}  // namespace

std::optional<std::vector<Pods>> as_victims(const Scene& scene, const Pods& pods) {
  const Scene after = scene.with(pods, Stage::Leaving);
  std::vector<Pods> victims;
  std::set<const Job*> whole;
  for (const Pod* pod : pods) {
    const Job& job = *pod->job;
    if (!job.indivisible() || after.lacking_members(job) == 0) {
      victims.push_back({pod});
    } else if (after.is_degraded(job)) {
      return std::nullopt;
    } else if (whole.insert(&job).second) {
      std::ranges::copy_if(pods, std::back_inserter(victims.emplace_back()),
                           [&](const Pod* each) { return each->job == &job; });
    }
  }
  return victims;
}

Pods subset_of(const Pods& pods, unsigned bits) {
  Pods subset;
  for (std::size_t index = 0; index < pods.size(); ++index) {
    if ((bits >> index & 1U) != 0) subset.push_back(pods[index]);
  }
  return subset;
}

bool is_above_lowered_maximum(const Scene& scene, const PodState& state) {
  return std::ranges::any_of(scene.queues->by_path, [&](const auto& entry) {
    const Amount room = entry.second.max - scene.usage_of(entry.first) + state.pod->size;
    return is_within(state.queue, entry.first) && scene.queues->effective(entry.first).quota_delay > Duration() &&
           !state.pod->size.fits_in(room);
  });
}

Preemptor::Preemptor(const Scene& scene, Pods ask, Certainty certainty)
    : scene_(scene), ask_(std::move(ask)), certainty_(certainty), own_(scene.state_of(*ask_.front())) {
  const auto is_ripe = [&](const Pod* pod) {
    const Time since = certainty == Certainty::Surely ? pod->ungated : in_whole_seconds(pod->created);
    return since + Queues::preemption_delay <= scene.time;
  };
  const bool is_due =
      certainty == Certainty::Surely ? std::ranges::all_of(ask_, is_ripe) : std::ranges::any_of(ask_, is_ripe);
  if (!is_due || own_.pod->job->never_preempts || own_.queue.empty()) return;
  is_entitled_ = fits_guarantee(scene, own_.queue, size_of(ask_));
  preempts_within_ = scene.queues->effective(own_.queue).preempts_within;
}

const char* Preemptor::shield_of(const PodState& victim) const {
  const Pod& pod = *victim.pod;
  const int priority = own_.pod->job->priority;
  if (victim.queue.empty() || pod.job->never_ends()) return "its owner";
  if (requires_node()) return pod.job->priority > priority ? "its priority" : nullptr;
  const Queue queue = scene_.queues->effective(victim.queue);
  if (victim.queue == own_.queue) {
    if (!preempts_within_ || queue.disabled || pod.job->priority >= priority) return "its leaf";
  } else if (!is_entitled_) {
    return "the ask's lack of a guarantee";
  } else if (const char* shield = shield_between_leaves(scene_, own_, victim); shield != nullptr) {
    return shield;
  }
  if (queue.min_runtime == Duration()) return nullptr;
  if (pod.bound == never) return "its minimum running time";
  // Troupe's clock for a pod starts just before the bind.
  const Time start =
      certainty_ == Certainty::Surely ? pod.bound : in_whole_seconds(pod.bound - std::chrono::milliseconds(500));
  return scene_.time - start < queue.min_runtime ? "its minimum running time" : nullptr;
}

bool Preemptor::outranks(const PodState& holder) const {
  if (!is_entitled_ || holder.queue.empty() || holder.queue == own_.queue || !holder.pod->needs.node.empty())
    return false;
  const Job& job = *holder.pod->job;
  const bool is_whole =
      job.indivisible() && !job.has_task_groups() && std::cmp_equal(scene_.lacking_members(job), job.minimum);
  const Amount size = is_whole ? job.size_of_minimum() : holder.pod->size;
  return shield_between_leaves(scene_, own_, holder) == nullptr && !fits_guarantee(scene_, holder.queue, size);
}

// What the ask lacks, before any victim, on the victim's node and under the maximums that the two share.
Amount Preemptor::lack_near(const PodState& victim, const Placement& placement) const {
  Amount lack;
  const auto add = [&](Amount wanted, Amount room) {
    for (const ResourceType type : resource_types) lack.*type += wanted.*type > std::max(room.*type, 0) ? 1 : 0;
  };
  Amount on_node;
  for (std::size_t index = 0; index < ask_.size(); ++index) {
    if (placement[index] != victim.node) continue;
    on_node += ask_[index]->size;
    if (!requires_node() && repel(Demand::of(*ask_[index]), Demand::of(*victim.pod))) add(ask_[index]->size, {});
  }
  add(on_node, scene_.room_on(victim.node));
  for (const auto& [path, queue] : scene_.queues->by_path) {
    if (!requires_node() && is_within(own_.queue, path) && is_within(victim.queue, path))
      add(size_of(ask_), queue.max - scene_.usage_of(path));
  }
  return lack;
}

bool Preemptor::frees_borrowed(const Scene& turn, const Pods& victim, const Placement& placement) const {
  return std::ranges::any_of(victim, [&](const Pod* pod) {
    const PodState state = scene_.state_of(*pod);
    const Amount lack = lack_near(state, placement);
    // For a port or a peer, an ask lacks all its types, and no guarantee here names the type `pods`.
    const auto is_repelled = [&](const Pod* each) { return repel(Demand::of(*each), Demand::of(*pod)); };
    if (certainty_ == Certainty::Possibly && std::ranges::any_of(ask_, is_repelled) &&
        !is_within(own_.queue, guarantor_of(turn, state.queue)) && !is_covered(turn, state.queue, size_of(victim)))
      return true;
    return std::ranges::any_of(resource_types, [&](ResourceType type) {
      if (lack.*type == 0 || (pod->size.*type == 0 && certainty_ == Certainty::Surely)) return false;
      return requires_node() || state.queue == own_.queue ||
             borrows(turn, state.queue, size_of(victim), own_.queue, type);
    });
  });
}

bool Preemptor::could_evict_back(const Scene& after, const Pods& victim) const {
  const PodState state = scene_.state_of(*victim.front());
  const Amount size = victim.size() > 1 ? state.pod->job->size_of_minimum() : state.pod->size;
  if (requires_node() || state.queue == own_.queue || !fits_guarantee(after, state.queue, size)) return false;
  return shield_between_leaves(after, state, own_) == nullptr &&
         std::ranges::any_of(resource_types, [&](ResourceType type) {
           return size.*type > 0 && borrows(after, own_.queue, size_of(ask_), state.queue, type);
         });
}

// An ask that shares no type with its guarantee takes no queue below its own.
bool Preemptor::lacks_claim_to_last_resort(const Scene& after, const Pods& victim) const {
  const std::string leaf = scene_.state_of(*victim.front()).queue;
  if (requires_node() || shares_type(guarantee_of(after, guarantor_of(after, own_.queue)), size_of(ask_))) return false;
  for (std::string queue = leaf; !is_within(own_.queue, queue); queue = parent_of(queue)) {
    const auto is_below = [&](ResourceType type) {
      return size_of(victim).*type > 0 && after.usage_of(queue).*type < guarantee_of(after, queue).*type;
    };
    if (std::ranges::any_of(resource_types, is_below)) return true;
  }
  return false;
}

// A victim that is lawful as the last leaves the others no worse off, so the order is found from its end.
bool Preemptor::may_take(const Pods& pods, const Placement& placement) const {
  std::optional<std::vector<Pods>> victims = as_victims(scene_, pods);
  const auto is_shielded = [this](const Pod* pod) { return shield_of(scene_.state_of(*pod)) != nullptr; };
  if (!victims || std::ranges::any_of(pods, is_shielded)) return false;
  Scene turn = scene_.with(pods, Stage::Leaving);
  if (certainty_ == Certainty::Surely) {
    const Scene after = turn.with_placed(ask_, placement);
    const auto is_forbidden = [&](const Pods& victim) {
      return could_evict_back(after, victim) || lacks_claim_to_last_resort(turn, victim);
    };
    if (std::ranges::any_of(*victims, is_forbidden)) return false;
  }
  while (!victims->empty()) {
    const auto last = std::ranges::find_if(*victims, [&](const Pods& victim) {
      return frees_borrowed(turn.with(victim, Stage::Running), victim, placement);
    });
    if (last == victims->end()) return false;
    turn = turn.with(*last, Stage::Running);
    victims->erase(last);
  }
  return true;
}

// Gangs that have placeholders or hold room are left out, as what goes with them is not plain to see.
Pods Preemptor::candidates_for(const Placement& placement) const {
  const auto is_open = [this](const PodState& state) {
    const Job& job = *state.pod->job;
    const auto is_placeholder = [&](const PodState& each) { return each.pod->placeholder && each.pod->job == &job; };
    const auto needs_it = [&](const PodState& each) {
      return each.stage == Stage::Nominated && each.pod->needs.near == job.name;
    };
    return state.stage == Stage::Running && std::ranges::none_of(scene_.pods, needs_it) &&
           shield_of(state) == nullptr && !scene_.is_degraded(job) && std::ranges::none_of(scene_.pods, is_placeholder);
  };
  const Pods open = scene_.pods_that(is_open);
  Pods candidates;
  std::ranges::copy_if(open, std::back_inserter(candidates), [&](const Pod* pod) {
    Pods victim;
    std::ranges::copy_if(open, std::back_inserter(victim), [&](const Pod* each) {
      return each == pod || (each->job == pod->job && pod->job->indivisible());
    });
    return frees_borrowed(scene_, victim, placement);
  });
  candidates.resize(std::min(candidates.size(), max_candidates));
  return candidates;
}

// A needless victim could make the others lawful, by bringing the ask's parent back within its guarantee.
bool Preemptor::fits_only_without(const Pods& pods, const Placement& placement) const {
  const Scene without = scene_.with(pods, Stage::Leaving);
  if (!without.fits(ask_, placement, certainty_)) return false;
  const std::optional<std::vector<Pods>> victims = as_victims(scene_, pods);
  return victims && std::ranges::none_of(*victims, [&](const Pods& victim) {
           return without.with(victim, Stage::Running).fits(ask_, placement, certainty_);
         });
}

Pods Preemptor::find_victims() const {
  for (const Placement& placement : scene_.placements_of(ask_)) {
    if (scene_.fits(ask_, placement, Certainty::Possibly)) continue;
    const Pods candidates = candidates_for(placement);
    if (!scene_.with(candidates, Stage::Leaving).fits_maximums(ask_, certainty_)) continue;
    for (unsigned bits = 1; bits < 1U << candidates.size(); ++bits) {
      Pods pods = subset_of(candidates, bits);
      if (fits_only_without(pods, placement) && may_take(pods, placement)) return pods;
    }
  }
  return {};
}

}  // namespace troupe::system_simulation
