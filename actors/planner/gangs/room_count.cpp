#include "actors/planner/gangs/room_count.hpp"

namespace troupe {

std::int64_t RoomCount::now(Draft& draft, const HeldRoom* held) {
  // Counting anew visits only the nodes with room, so in a full cluster it beats following many changes.
  constexpr std::size_t changes_always_followed = 16;
  if (held != nullptr && held->empty()) held = nullptr;
  Tally& tally = held == nullptr ? free_ : spare_;
  const NodeIndex& nodes = draft.nodes();
  MemberCounter members = counter(draft);
  const auto count = [&](NodeSlot node) {
    const Resources& free = nodes[node].room.free;
    const Resources* room = nodes.is_open(node) && kind_.size.fits_in(free) ? &free : nullptr;
    std::optional<Resources> left;
    if (const Resources* spare = held != nullptr && room != nullptr ? held->spare_on(node) : nullptr) {
      left.emplace(free).lower_to(*spare);
      room = &*left;
    }
    tally.count(node, room, members);
  };
  const std::size_t most = tally.cost + changes_always_followed;
  if (tally.is_outdated(members) || !nodes.changes().read(tally.position, most, count) ||
      (held != nullptr && !held->changes().read(tally.held_position, most, count))) {
    tally = {};
    tally.position = nodes.changes().end();
    if (held != nullptr) tally.held_position = held->changes().end();
    nodes.visit_with_room(kind_.domain, kind_.size, [&](NodeSlot node) {
      ++tally.cost;
      count(node);
    });
  }
  tally.note_peers(members);
  return tally.most();
}

std::int64_t RoomCount::eventually(Draft& draft, const FutureRoom& future_room) {
  MemberCounter members = counter(draft);
  if (lasting_.is_outdated(members)) lasting_ = {};
  visit_changed(future_room.lasting_changes(), lasting_.position, future_room.slots(),
                [&](NodeSlot node) { lasting_.count(node, &future_room[node].lasting.room, members); });
  lasting_.note_peers(members);
  return lasting_.most();
}

// `room` is null if the node has none.
void RoomCount::Tally::count(NodeSlot node, const Resources* room, MemberCounter& counter) {
  if (const auto known = nodes_.find(node); known != nodes_.end()) {
    add(*known->second.first, -known->second.second);
    nodes_.erase(known);
  }
  const std::int64_t members = room == nullptr ? 0 : counter.count(node, *room);
  const std::string* domain = members == 0 ? nullptr : counter.domain_of(node);
  if (domain == nullptr) return;
  std::int64_t& total = domains_[*domain];
  nodes_[node] = {&total, members};
  add(total, members);
}

void RoomCount::Tally::add(std::int64_t& total, std::int64_t count) {
  if (total > 0 && --totals_[total] == 0) totals_.erase(total);
  total += count;
  if (total > 0) ++totals_[total];
}

void RoomCount::Tally::note_peers(MemberCounter& counter) {
  if (!counter.met_a_peer()) return;
  peers_ = counter.filter().peer_changes();
  counter.filter().await();
}

}  // namespace troupe
