#include "actors/planner/gangs/reserved_gang.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "actors/planner/gangs/gang.hpp"
#include "actors/planner/gangs/node_space.hpp"
#include "actors/planner/preemption/firm_reservation.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

using MemberList = std::vector<const WaitingAsk*>;

// The members that move must stay in the required domain of those that do not.
GangDomain domain_of_reservation(const Gang& gang, const NodeIndex::Entry& reserved) {
  const std::string& key = gang.entry.spec->topology;
  const std::string* value = key.empty() ? nullptr : topology_value(*reserved.node, reserved.room.traits, key);
  return value == nullptr ? GangDomain() : GangDomain{{key, *value}};
}

std::optional<NodeSlot> node_for_member(const WaitingAsk& member, const GangDomain& domain, bool may_move,
                                        const FlavorQuota& flavors, Draft& draft) {
  const Ask& ask = *member.ask;
  NodeFilter filter = draft.filter_within(domain, ask);
  flavors.restrict(filter, ask, draft);
  const NodeSlot own = member.reservation.node->slot;
  if (draft.nodes()[own].room.has_room_for(ask) && filter.passes(own) && !must_leave_free_room(ask, own, draft))
    return own;
  std::optional<NodeSlot> node;
  const auto any = [](NodeSlot) { return true; };
  const NodeSearch search{ask.size(), filter, domain, any};
  if (may_move && ask.required_node.empty()) node = first_node(draft, search);
  if (node) node = best_node(draft, ask, search, *node);
  if (!node) filter.await();
  return node;
}

// The node of a member that has room now, if it has room for this one too and is reserved for nobody else.
std::optional<NodeSlot> node_beside(const Packing& ready, const Ask& ask, const GangDomain& domain,
                                    const FlavorQuota& flavors, Draft& draft) {
  if (!ask.required_node.empty()) return std::nullopt;
  NodeFilter filter = draft.filter_within(domain, ask);
  flavors.restrict(filter, ask, draft);
  for (const auto& [member, node] : ready) {
    const NodeRoom& room = draft.nodes()[node].room;
    const auto is_ready = [&](const Reservation& each) {
      return std::ranges::any_of(ready, [&](const auto& other) { return other.first->ask->id == each.ask->id; });
    };
    if (!room.drained && ask.size().fits_in(room.free) && std::ranges::all_of(room.reservations, is_ready) &&
        filter.passes(node))
      return node;
  }
  return std::nullopt;
}

// Whether the node has free room for `size` beside all that have reserved it.
bool has_room_to_spare(const NodeRoom& room, const Resources& size) {
  if (!size.fits_in(room.free)) return false;
  Resources spare = room.free;
  for (const Reservation& each : room.reservations) spare -= each.ask->size();
  return size.fits_in(spare);
}

// Whether each member will have the peers that it needs on its node, counting the other members on theirs.
bool will_have_peers(const MemberList& members, Draft& draft) {
  const auto has_peers = [&](const WaitingAsk* member) {
    const Ask& ask = *member->ask;
    return !ask.traits || ask.traits->constraints->affinity.empty() ||
           draft.filter_for(ask).finds_peers(member->reservation.node->slot, {});
  };
  if (std::ranges::all_of(members, has_peers)) return true;
  const Trial trial(draft);
  for (const WaitingAsk* member : members)
    draft.suppose_placed(*member->ask, member->reservation.node->slot, {.leaving = true});
  return std::ranges::all_of(members, has_peers);
}

struct ReservedPacking {
  Packing ready;  // the members that have room now
  // Beside those, another member lacks only devices that a victim's claim holds for a moment after it has left.
  bool awaits_devices = false;
};

ReservedPacking pack_on_reservations(const Gang& gang, MemberList rest, bool any_to_spare, FlavorQuota flavors,
                                     Draft& draft) {
  const GangDomain domain = domain_of_reservation(gang, draft.nodes()[rest.front()->reservation.node->slot]);
  const Trial trial(draft);
  Packing packing;
  // Repeats while members get placed: each may be the peer that another lacked, or may even out a spread.
  for (const bool may_move : {false, true}) {
    const auto place = [&](const WaitingAsk* member) {
      std::optional<NodeSlot> node = node_for_member(*member, domain, may_move, flavors, draft);
      if (!node && may_move && any_to_spare) node = node_beside(packing, *member->ask, domain, flavors, draft);
      if (!node) return false;
      packing.emplace_back(member, *node);
      flavors.take(*member->ask, *node, draft);
      draft.suppose_granted(*member->ask, *node);
      return true;
    };
    while (std::erase_if(rest, place) > 0) {
    }
  }
  const auto awaits_devices = [&](const WaitingAsk* member) {
    return draft.filter_for(*member->ask).awaits_devices(member->reservation.node->slot);
  };
  return {std::move(packing), std::ranges::any_of(rest, awaits_devices)};
}

// A member that has found free room no longer needs its victims, so their notices can be called off.
void move_reservations(const Packing& packing, ApplicationDraft& application, Draft& draft) {
  for (const auto& [member, node] : packing) {
    if (node != member->reservation.node->slot) draft.reserve(application, *member, node, true);
  }
}

}  // namespace

ReservedGang place_reserved_gang(ApplicationDraft& application, Draft& draft) {
  const GangProgress& progress = application.offer().gang;
  if (!progress.waits_whole(application.leaf().policy()) || !progress.is_ready()) return ReservedGang::Failed;
  const Gang gang = gang_of(application);
  MemberList members;
  for (const Gang::Run& run : gang.runs) members.insert(members.end(), run.begin(), run.end());
  bool may_have_room = true;
  bool any_to_spare = false;
  bool any_leaving = false;
  Resources held;
  for (const WaitingAsk* member : members) {
    if (!member->reservation.awaits_victims || !will_get_its_room(*member, application, draft))
      return ReservedGang::Failed;
    held += member->ask->charge();
    const NodeRoom& room = draft.nodes()[member->reservation.node->slot].room;
    may_have_room &= member->ask->size().fits_in(room.free) || draft.nodes().may_have_room(member->ask->size());
    any_to_spare |= has_room_to_spare(room, gang.runs.back().front()->ask->size());
    any_leaving |= !room.leaving.empty();
  }
  if (!will_have_peers(members, draft)) return ReservedGang::Failed;
  const bool may_start = (may_have_room || any_to_spare) && application.fits_quotas(held, held);
  const bool may_spare_victims = !draft.model().applications.under_notice().empty();
  if (!may_start && !may_spare_victims) return ReservedGang::Waits;
  const auto [packing, awaits_devices] =
      pack_on_reservations(gang, members, any_to_spare, FlavorQuota(application, held), draft);
  if (!may_start || packing.size() < members.size()) {
    if (may_start && !any_leaving && !awaits_devices) return ReservedGang::Failed;
    if (may_spare_victims) move_reservations(packing, application, draft);
    return ReservedGang::Waits;
  }
  for (const auto& [member, node] : packing) draft.grant(application, *member, node);
  return ReservedGang::Placed;
}

}  // namespace troupe
