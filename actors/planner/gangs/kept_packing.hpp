#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/gangs/packer.hpp"

namespace troupe {

// A packing that follows the changes to the nodes. A member moves if its node can no longer take it, or if the
// preference now puts another node of the same domain before its own. Members with affinity or spread rules never move.
class KeptPacking {
 public:
  // The node's space with no member in it. None if the gang may not use the node.
  using SpaceOf = absl::FunctionRef<std::optional<NodeSpace>(NodeSlot)>;

  // The preference is ReadyRoom or LaterRoom.
  KeptPacking(const Draft& draft, const Gang& gang, const Packing& packing, Packer::Preference preference,
              SpaceOf space_of);

  // Returns false if a member is left with no node. This object is then of no more use.
  bool amend(Draft& draft, std::span<const NodeSlot> changed, SpaceOf space_of);

  Packing packing() const;
  std::vector<NodeSlot> nodes() const;
  // What the members on the node leave of its space. Null if it has none.
  const NodeSpace* left_on(NodeSlot node) const;
  // The nodes for which that answer may have changed since the last call.
  std::vector<NodeSlot> take_touched() { return std::exchange(touched_, {}); }

 private:
  class Amendment;

  struct Member {
    std::size_t run = 0;
    const WaitingAsk* waiting = nullptr;
  };
  struct Used {
    NodeSpace left;
    absl::InlinedVector<Member, 1> members;
  };
  using Choice = std::pair<double, NodeSlot>;  // a lower cost is better
  // The nodes of one run whose members may move.
  struct Ranking {
    absl::btree_set<Choice> used;  // by the cost of the last member there
    // A heap of the nodes that could take one more, made when it is first needed. It may have outdated entries.
    std::optional<std::vector<Choice>> candidates;
  };

  const Ask& member_of(std::size_t run) const { return *gang_.runs[run].front()->ask; }
  double cost_of(const Resources& ready, std::size_t run) const;
  void rank(const Used& used, bool is_listed);
  void put(const Member& member, const NodeSpace& space);
  Member take_off(std::size_t run, NodeSlot node);

  const Gang& gang_;
  Packer::Preference preference_;
  GangDomain domain_;
  absl::flat_hash_map<NodeSlot, Used> used_;
  absl::InlinedVector<std::optional<Ranking>, 4> rankings_;  // by run
  std::vector<NodeSlot> touched_;
};

// Whether a member's node may depend on where the others are, other than by keeping apart from them.
bool has_affinity_or_spread(const Gang& gang);

}  // namespace troupe
