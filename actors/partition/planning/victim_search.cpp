#include "actors/partition/planning/victim_search.hpp"

#include <functional>

namespace troupe {
namespace {

bool is_taken(const Candidate& candidate, const std::vector<Candidate*>& victims) {
  return candidate.evicted || std::find(victims.begin(), victims.end(), &candidate) != victims.end();
}

bool is_needed_as_a_peer(const Preemptor& preemptor, const Eviction& eviction, const Candidate& candidate) {
  if (!preemptor.ask.traits) return false;
  std::vector<AskId> gone = ids_of(eviction.victims);
  gone.push_back(candidate.ask->id);
  return preemptor.filter.first_unmet(eviction.node, {true, gone}).has_value();
}

}  // namespace

VictimSearch::VictimSearch(Draft& draft, const Preemptor& preemptor, const std::vector<NodeSlot>& nodes)
    : draft_(draft) {
  for (const NodeSlot node : nodes) {
    if (const auto eviction = on_node(preemptor, node)) heap_.push_back({eviction->cost(), node, holder_of(node)});
  }
  std::make_heap(heap_.begin(), heap_.end(), std::greater{});
}

std::optional<Eviction> VictimSearch::find(const Preemptor& preemptor, std::optional<NodeSlot> own) {
  std::optional<Eviction> best = best_ranked(preemptor);
  if (auto at_home = own ? on_node(preemptor, *own) : std::nullopt;
      at_home && (!best || at_home->cost() <= best->cost())) {
    best = std::move(at_home);
  }
  return best && free_headroom(preemptor.laws, *best) ? best : std::nullopt;
}

std::optional<Eviction> VictimSearch::best_ranked(const Preemptor& preemptor) {
  while (!heap_.empty()) {
    const Ranked top = heap_.front();
    auto eviction = holder_of(top.node) == top.holder ? on_node(preemptor, top.node) : std::nullopt;
    if (eviction && eviction->cost() <= top.cost) return eviction;
    std::pop_heap(heap_.begin(), heap_.end(), std::greater{});
    heap_.pop_back();
    if (!eviction) continue;
    heap_.push_back({eviction->cost(), top.node, top.holder});
    std::push_heap(heap_.begin(), heap_.end(), std::greater{});
  }
  return std::nullopt;
}

// Room that is being released already counts as free, so that nobody is evicted for it a second time.
std::optional<Eviction> VictimSearch::on_node(const Preemptor& preemptor, NodeSlot node) {
  const Ask& ask = preemptor.ask;
  const NodeRoom& room = draft_.nodes()[node].room;
  if (room.drained || !ask.size().fits_in(room.capacity)) return std::nullopt;
  Occupancy::OfNode& occupants = draft_.occupancy()[node];
  Eviction eviction{node};
  const bool possible = !ask.traits || clear_the_way(preemptor, eviction);
  const std::vector<Candidate*> in_the_way = eviction.victims;
  Resources lack = ask.size().positive();
  lack.use_up(room.free);
  lack.use_up(occupants.leaving);
  for (const Candidate* victim : in_the_way) lack.use_up(victim->ask->size());
  const auto may_take = [&](const Candidate& next) {
    return !is_taken(next, in_the_way) && preemptor.laws.permits(*next.ask) &&
           !is_needed_as_a_peer(preemptor, eviction, next);
  };
  const bool enough = possible && eviction.make_up(std::move(lack), occupants.candidates, draft_, may_take);
  draft_.count_evictions(in_the_way, -1);
  return enough ? std::optional(std::move(eviction)) : std::nullopt;
}

// Adds the victims for whom the node fails a constraint. Returns whether it then passes.
bool VictimSearch::clear_the_way(const Preemptor& preemptor, Eviction& eviction) {
  std::vector<Candidate>& candidates = draft_.occupancy()[eviction.node].candidates;
  while (const auto rule = preemptor.filter.first_unmet(eviction.node, {true, ids_of(eviction.victims)})) {
    if (*rule < NodeRule::HostPort) return false;  // the fault is the node's own
    const std::vector<AskId> gone = ids_of(eviction.victims);
    draft_.offer_victims(candidates.begin(), candidates.end(), [&](Candidate& each) {
      const bool helps = !is_taken(each, eviction.victims) &&
                         preemptor.filter.is_in_the_way(eviction.node, each.ask->id, *rule, {true, gone}) &&
                         preemptor.laws.permits(*each.ask);
      if (helps) eviction.add(draft_, each);
      return !helps;
    });
    if (eviction.victims.size() == gone.size()) return false;
  }
  return true;
}

// Adds victims from any node until no queue's maximum is in the way. Returns whether that can be done.
bool VictimSearch::free_headroom(const VictimLaws& laws, Eviction& eviction) {
  draft_.count_evictions(eviction.victims, 1);
  Resources missing = laws.missing_headroom();
  if (!missing.empty()) {
    if (!anywhere_) {
      draft_.count_evictions(eviction.victims, -1);
      anywhere_ = draft_.occupancy().select([&](const Ask& victim) { return laws.permits(victim); });
      std::sort(anywhere_->begin(), anywhere_->end(),
                [](auto* left, auto* right) { return is_better_victim(*right, *left); });
      draft_.count_evictions(eviction.victims, 1);
    }
    while (!anywhere_->empty() && anywhere_->back()->evicted) anywhere_->pop_back();
    const std::vector<Candidate*> on_the_node = eviction.victims;
    draft_.offer_victims(anywhere_->rbegin(), anywhere_->rend(), [&](Candidate& victim) {
      if (is_taken(victim, on_the_node) || !victim.ask->size().overlaps(missing) || !laws.permits(*victim.ask))
        return true;
      eviction.add(draft_, victim);
      missing = laws.missing_headroom();
      return !missing.empty();
    });
  }
  draft_.count_evictions(eviction.victims, -1);
  return missing.empty();
}

AskId VictimSearch::holder_of(NodeSlot node) const {
  const std::vector<Hold>& holds = draft_.nodes()[node].room.reservations;
  return holds.empty() ? AskId{} : holds.front().ask->id;
}

}  // namespace troupe
