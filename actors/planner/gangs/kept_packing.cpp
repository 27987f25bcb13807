#include "actors/planner/gangs/kept_packing.hpp"

#include <algorithm>
#include <functional>

namespace troupe {
namespace {

// Each ranking may list every node, so only so many runs of one gang have one, the largest first.
constexpr std::size_t max_rankings = 4;

bool any_member_has(const Gang& gang, absl::FunctionRef<bool(const Constraints&)> rule) {
  return std::ranges::any_of(gang.runs, [&](const Gang::Run& run) {
    const TraitsPtr& traits = run.front()->ask->traits;
    return traits && rule(*traits->constraints);
  });
}

}  // namespace

bool has_affinity_or_spread(const Gang& gang) {
  return any_member_has(gang,
                        [](const Constraints& rules) { return !rules.affinity.empty() || !rules.spreads.empty(); });
}

// One call of `amend`.
class KeptPacking::Amendment {
 public:
  Amendment(KeptPacking& kept, Draft& draft, SpaceOf space_of)
      : kept_(kept), draft_(draft), space_of_(space_of), keep_apart_(any_member_has(kept.gang_, keeps_apart)) {}

  // Takes off the node the members that it can no longer take.
  void look_at(NodeSlot node) {
    if (auto used = kept_.used_.extract(node)) {
      kept_.rank(used.mapped(), false);
      kept_.touched_.push_back(node);
      for (const Member& member : used.mapped().members) {
        const std::optional<NodeSpace> space = space_for(member.run, node);
        if (space && may_stay(*member.waiting->ask, node)) {
          kept_.put(member, *space);
        } else {
          homeless_.push_back(member);
        }
      }
    }
    offer(node);
  }

  bool find_nodes_for_the_homeless() {
    return std::ranges::all_of(homeless_, [&](const Member& member) {
      const auto best = kept_.rankings_[member.run] ? best_for(member.run, std::nullopt) : std::nullopt;
      if (best) put(member, *best);
      return best.has_value();
    });
  }

  void improve(std::size_t run) {
    const Ranking& ranking = *kept_.rankings_[run];
    for (std::size_t moves = 0; moves < kept_.gang_.runs[run].size(); ++moves) {
      const auto [cost, worst] = *ranking.used.rbegin();
      const std::optional<NodeSpace> best = best_for(run, cost);
      if (!best || best->node == worst) return;
      put(kept_.take_off(run, worst), *best);
      offer(worst);
    }
  }

 private:
  static bool keeps_apart(const Constraints& rules) {
    return !rules.ports.empty() || !rules.anti_affinity.empty() || rules.devices;
  }

  // What is left on the node, if that takes one more member of the run.
  std::optional<NodeSpace> space_for(std::size_t run, NodeSlot node) const {
    const NodeSpace* left = kept_.left_on(node);
    std::optional<NodeSpace> space = left != nullptr ? *left : space_of_(node);
    const Ask& member = kept_.member_of(run);
    if (!space || !member.size().fits_in(space->room)) return std::nullopt;
    const NodeIndex::Entry& entry = draft_.nodes()[node];
    if (!admits(entry, member) || !is_in_domain(kept_.domain_, *entry.node, entry.room.traits)) return std::nullopt;
    return space;
  }

  // Affinity and spread rules may need the other members, which the filter does not see.
  bool may_stay(const Ask& member, NodeSlot node) {
    const std::optional<NodeRule> rule = draft_.filter_for(member).first_unmet(node);
    return !rule || rule == NodeRule::Affinity || rule == NodeRule::Spread;
  }

  void offer(NodeSlot node) {
    for (std::size_t run = 0; run < kept_.rankings_.size(); ++run) {
      std::optional<Ranking>& ranking = kept_.rankings_[run];
      if (!ranking || !ranking->candidates) continue;
      const std::optional<NodeSpace> space = space_for(run, node);
      if (!space) continue;
      ranking->candidates->emplace_back(kept_.cost_of(space->ready, run), node);
      std::ranges::push_heap(*ranking->candidates, std::greater{});
    }
  }

  std::vector<Choice>& candidates_for(std::size_t run) {
    std::optional<std::vector<Choice>>& candidates = kept_.rankings_[run]->candidates;
    const std::size_t slots = draft_.nodes().slot_count();
    if (candidates && candidates->size() <= 4 * slots) return *candidates;
    candidates.emplace();
    for (NodeSlot node = 0; node < slots; ++node) {
      if (const auto space = space_for(run, node)) candidates->emplace_back(kept_.cost_of(space->ready, run), node);
    }
    std::ranges::make_heap(*candidates, std::greater{});
    return *candidates;
  }

  // The best node for one more member of the run, if it costs less than `to_beat`.
  std::optional<NodeSpace> best_for(std::size_t run, std::optional<double> to_beat) {
    std::vector<Choice>& heap = candidates_for(run);
    std::optional<NodeFilter> filter;
    for (; !heap.empty() && (!to_beat || heap.front().first < *to_beat); heap.pop_back()) {
      const auto [cost, node] = heap.front();
      if (std::optional<NodeSpace> space = space_for(run, node); space && kept_.cost_of(space->ready, run) == cost) {
        if (!filter) filter = draft_.filter_for(kept_.member_of(run));
        if (keep_apart_ && !trial_ && filter->passes(node)) {
          suppose_all_placed();
          filter = draft_.filter_for(kept_.member_of(run));
        }
        if (filter->passes(node)) return space;
      }
      std::ranges::pop_heap(heap, std::greater{});
    }
    return std::nullopt;
  }

  void suppose_all_placed() {
    trial_.emplace(draft_);
    for (const auto& [member, node] : kept_.packing()) draft_.suppose_placed(*member->ask, node);
  }

  void put(const Member& member, const NodeSpace& space) {
    kept_.put(member, space);
    if (trial_) draft_.suppose_placed(*member.waiting->ask, space.node);
    offer(space.node);
  }

  KeptPacking& kept_;
  Draft& draft_;
  SpaceOf space_of_;
  bool keep_apart_;
  std::vector<Member> homeless_;
  std::optional<Trial> trial_;  // in which the members are supposed to be on their nodes
};

KeptPacking::KeptPacking(const Draft& draft, const Gang& gang, const Packing& packing, Packer::Preference preference,
                         SpaceOf space_of)
    : gang_(gang), preference_(preference), rankings_(gang.runs.size()) {
  if (const std::string& key = gang.entry.spec->topology; !key.empty()) {
    const NodeIndex::Entry& entry = draft.nodes()[packing.front().second];
    domain_.emplace_back(key, *topology_value(*entry.node, entry.room.traits, key));
  }
  absl::flat_hash_map<const WaitingAsk*, std::size_t> runs;
  std::size_t ranked = has_affinity_or_spread(gang) ? max_rankings : 0;
  for (std::size_t run = 0; run < gang.runs.size(); ++run) {
    for (const WaitingAsk* member : gang.runs[run]) runs[member] = run;
    if (member_of(run).required_node.empty() && ranked++ < max_rankings) rankings_[run].emplace();
  }
  for (const auto& [member, node] : packing) {
    const NodeSpace* left = left_on(node);
    put({runs.at(member), member}, left != nullptr ? NodeSpace(*left) : space_of(node).value());
  }
}

bool KeptPacking::amend(Draft& draft, std::span<const NodeSlot> changed, SpaceOf space_of) {
  if (changed.empty()) return true;
  // Nobody takes this list while no room is held.
  if (touched_.size() > 2 * draft.nodes().slot_count()) {
    std::ranges::sort(touched_);
    touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());
  }
  Amendment amendment(*this, draft, space_of);
  for (const NodeSlot node : changed) amendment.look_at(node);
  if (!amendment.find_nodes_for_the_homeless()) return false;
  for (std::size_t run = 0; run < rankings_.size(); ++run) {
    if (rankings_[run]) amendment.improve(run);
  }
  return true;
}

Packing KeptPacking::packing() const {
  Packing packing;
  for (const NodeSlot node : nodes()) {
    for (const Member& member : used_.at(node).members) packing.emplace_back(member.waiting, node);
  }
  return packing;
}

std::vector<NodeSlot> KeptPacking::nodes() const {
  std::vector<NodeSlot> nodes;
  nodes.reserve(used_.size());
  for (const auto& [node, used] : used_) nodes.push_back(node);
  std::ranges::sort(nodes);
  return nodes;
}

const NodeSpace* KeptPacking::left_on(NodeSlot node) const {
  const auto used = used_.find(node);
  return used == used_.end() ? nullptr : &used->second.left;
}

double KeptPacking::cost_of(const Resources& ready, std::size_t run) const {
  const double lack = lack_in(ready, member_of(run).size());
  return preference_ == Packer::Preference::LaterRoom ? -lack : lack;
}

// Adds the node to the rankings of the runs that have a member there, or takes it out of them.
void KeptPacking::rank(const Used& used, bool is_listed) {
  for (std::size_t run = 0; run < rankings_.size(); ++run) {
    if (!rankings_[run] || std::ranges::find(used.members, run, &Member::run) == used.members.end()) continue;
    const Choice choice{cost_of(used.left.ready + member_of(run).size(), run), used.left.node};
    if (is_listed) {
      rankings_[run]->used.insert(choice);
    } else {
      rankings_[run]->used.erase(choice);
    }
  }
}

// `space` is what is left on the node before the member.
void KeptPacking::put(const Member& member, const NodeSpace& space) {
  Used& used = used_[space.node];
  rank(used, false);
  const Resources& size = member.waiting->ask->size();
  used.left = {space.node, space.room - size, space.ready - size};
  used.members.push_back(member);
  rank(used, true);
  touched_.push_back(space.node);
}

KeptPacking::Member KeptPacking::take_off(std::size_t run, NodeSlot node) {
  Used& used = used_.at(node);
  rank(used, false);
  const auto* const found = std::ranges::find(used.members, run, &Member::run);
  const Member member = *found;
  used.members.erase(found);
  used.left.room += member.waiting->ask->size();
  used.left.ready += member.waiting->ask->size();
  rank(used, true);
  if (used.members.empty()) used_.erase(node);
  touched_.push_back(node);
  return member;
}

}  // namespace troupe
