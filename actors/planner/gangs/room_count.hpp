#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "actors/planner/gangs/future_room.hpp"
#include "actors/planner/gangs/held_room.hpp"
#include "actors/planner/gangs/member_kind.hpp"

namespace troupe {

// How many members of one kind the cluster has room for, or its best domain if they have a topology. A gang that needs
// more need not be tried. The counts are brought up to date when they are read, from the nodes that have changed.
class RoomCount {
 public:
  RoomCount(MemberKind kind, AskPtr member) : kind_(std::move(kind)), member_(std::move(member)) {}

  const MemberKind& kind() const { return kind_; }
  MemberCounter counter(Draft& draft) const { return {draft, kind_, *member_}; }

  // On the open nodes now. With `held`, only in the room that the first gang leaves.
  std::int64_t now(Draft& draft, const HeldRoom* held);
  // Once every allocation that can end has ended. The future room must be fresh.
  std::int64_t eventually(Draft& draft, const FutureRoom& future_room);

  // A first count may visit every node, so it is made only once a gang of this kind has been refused.
  bool refused_now = false;
  bool refused_eventually = false;

 private:
  class Tally {
   public:
    void count(NodeSlot node, const Resources* room, MemberCounter& counter);
    std::int64_t most() const { return totals_.empty() ? 0 : totals_.rbegin()->first; }
    // Whether a peer that ruled a node out may have gone.
    bool is_outdated(MemberCounter& counter) const { return peers_ && *peers_ != counter.filter().peer_changes(); }
    void note_peers(MemberCounter& counter);

    std::uint64_t position = 0;  // in the log of the nodes
    std::uint64_t held_position = 0;
    std::size_t cost = 0;  // how many nodes the first count visited

   private:
    void add(std::int64_t& total, std::int64_t count);

    absl::flat_hash_map<NodeSlot, std::pair<std::int64_t*, std::int64_t>> nodes_;  // the domain's total, and the count
    absl::node_hash_map<std::string, std::int64_t> domains_;
    absl::btree_map<std::int64_t, std::size_t> totals_;  // how many domains have each
    std::optional<std::uint64_t> peers_;
  };

  MemberKind kind_;
  AskPtr member_;
  Tally free_;
  Tally spare_;
  Tally lasting_;
};

}  // namespace troupe
