#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/gangs/gang.hpp"

namespace troupe {

// All that decides how many members of one run a node can take. Runs of different gangs often have the same kind.
struct MemberKind {
  // The run must require no node.
  static MemberKind of(const Gang& gang, const Gang::Run& run, const Draft& draft);

  // Whether every room holds at least as many of this kind as of the other.
  bool is_no_harder_than(const MemberKind& other) const;
  bool may_share_a_node() const { return !apart_by && (!constraints || constraints->ports.empty()); }

  bool operator==(const MemberKind&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const MemberKind& self) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), self.size, self.constraints, self.topology, self.domain);
  }

  Resources size;
  ConstraintsPtr constraints;
  std::optional<std::string> apart_by;  // the topology in which the members avoid each other
  std::string topology;                 // the key in one value of which all must land, until `domain` settles which
  GangDomain domain;
};

// Counts the members of one kind that a node can take. The count is never too low, and it is exact unless they have
// rules about other pods. It is valid until the next decision.
class MemberCounter {
 public:
  // `member` is any ask of the kind.
  MemberCounter(Draft& draft, const MemberKind& kind, const Ask& member)
      : draft_(draft), kind_(kind), member_(member) {}

  // The node's value for the kind's topology, which is empty if it has none. Null if no member may use the node.
  const std::string* domain_of(NodeSlot node);
  std::int64_t count(NodeSlot node, const Resources& room) const;

  // Whether `domain_of` has ruled a node out for a peer that the members avoid, or for a device error. Those can end
  // with no change to the node.
  bool met_a_peer() const { return met_a_peer_; }
  const NodeFilter& filter();

 private:
  Draft& draft_;
  const MemberKind& kind_;
  const Ask& member_;
  std::optional<NodeFilter> filter_;
  bool met_a_peer_ = false;
};

// How many times `size` fits in the room. For an empty size, it is more than any gang has members.
std::int64_t copies_in(const Resources& room, const Resources& size);

}  // namespace troupe
