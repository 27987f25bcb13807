#include "actors/partition/planning/required_node.hpp"

#include "actors/partition/planning/eviction.hpp"

namespace troupe {
namespace {

bool goes_first(const Candidate* left, const Candidate* right) {
  const auto key = [](const Ask& ask) {
    return std::tuple(ask.originator, !ask.may_be_preempted, ask.priority, -unix_nanos(ask.created), ask.size().sum());
  };
  return std::pair(key(*left->ask), right->ask->id) < std::pair(key(*right->ask), left->ask->id);
}

// What the ask will still lack once the releases under way are confirmed and the earlier reservations have had theirs.
Resources lacking(const Ask& ask, const NodeRoom& room, const Resources& leaving) {
  Resources coming = room.free + leaving;
  for (const Hold& hold : room.reservations) {
    if (hold.ask->id == ask.id) break;
    if (hold.ask->size().fits_in(coming)) coming -= hold.ask->size();
  }
  Resources lack = ask.size().positive();
  lack.use_up(coming);
  return lack;
}

// Empty if none is needed, or if all of them would not do.
std::vector<Candidate*> choose_victims(Draft& draft, const Ask& ask, const NodeRoom& room,
                                       Occupancy::OfNode& occupants) {
  std::vector<Candidate*> candidates;
  for (Candidate& candidate : occupants.candidates) {
    if (!candidate.evicted && candidate.ask->priority <= ask.priority) candidates.push_back(&candidate);
  }
  if (candidates.empty()) return {};
  std::sort(candidates.begin(), candidates.end(), goes_first);
  Eviction eviction;
  const bool enough =
      eviction.make_up(lacking(ask, room, occupants.leaving), candidates, draft, [](const Candidate&) { return true; });
  return enough ? eviction.victims : std::vector<Candidate*>();
}

}  // namespace

bool place_on_required_node(Draft& draft, ApplicationDraft& application, const WaitingAsk& waiting,
                            const NodeFilter& filter) {
  const Ask& ask = *waiting.ask;
  const NodeIndex::Entry* entry = draft.nodes().find(ask.required_node);
  if (entry == nullptr) return false;
  const NodeSlot node = entry->node->slot;
  const NodeRoom& room = entry->room;
  const bool passes = filter.passes(node);
  // Holding the node would help nobody.
  if (!ask.size().fits_in(room.capacity) || (!passes && filter.first_unmet(node, {.leaving = true}))) return false;
  draft.open_to(ask, node);
  if (passes && room.has_room_for(ask)) {
    draft.grant(application, waiting, node);
    return true;
  }
  std::vector<Candidate*> victims;
  if (draft.occupancy().fresh(node)) {
    victims = choose_victims(draft, ask, room, draft.occupancy()[node]);
    if (filter.first_unmet(node, {true, ids_of(victims)})) victims.clear();  // it needs one of them for a peer
  } else {
    draft.stop_for_occupants();
  }
  if (!victims.empty() || !waiting.reservation.node) {
    draft.reserve(application, waiting, node, victims, "an ask requires this node");
  }
  return false;
}

}  // namespace troupe
