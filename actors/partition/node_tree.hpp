#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "messages/node.hpp"

namespace troupe {

// Nodes in the order in which they are tried: a treap that keeps each subtree's largest free amounts, so that a
// search passes over the subtrees in which no node can have room.
class NodeTree {
 public:
  // Lower scores go first, then lower names. `name` must outlive the entry.
  void insert(NodeSlot slot, double score, std::string_view name, const Resources& free);
  void erase(NodeSlot slot);

  bool empty() const { return root_ == none; }
  bool contains(NodeSlot slot) const { return slot < entries_.size() && entries_[slot].listed; }
  bool goes_before(NodeSlot left, NodeSlot right) const {
    const Entry& first = entries_[left];
    const Entry& second = entries_[right];
    if (first.score != second.score) return first.score < second.score;
    return first.initials != second.initials ? first.initials < second.initials : first.name < second.name;
  }

  // False only if no node has room.
  bool may_have_room(const Resources& size) const {
    const auto wanted = columns_of(size);
    return wanted && !empty() && covers(entries_[root_].most, *wanted);
  }

  // The first node with room in the indexed types that `accepts` too.
  template <class Accepts>
  std::optional<NodeSlot> first(const Resources& size, const Accepts& accepts) const {
    const auto wanted = columns_of(size);
    const NodeSlot found = wanted ? first_below(root_, *wanted, accepts) : none;
    return found == none ? std::nullopt : std::optional(found);
  }

 private:
  static constexpr NodeSlot none = std::numeric_limits<NodeSlot>::max();
  // The first types seen get a column each; any more are left to `accepts`.
  static constexpr std::size_t max_columns = 8;
  using Columns = std::array<std::int64_t, max_columns>;

  // A way through the tree reads only the first cache line of most entries.
  struct alignas(64) Entry {
    unsigned __int128 initials = 0;  // the name's first bytes, which settle most ties
    double score = 0;
    NodeSlot left = none;
    NodeSlot right = none;
    Columns most{};
    Columns free{};
    std::string_view name;
    bool listed = false;
  };

  // Empty if `size` needs a type that no node has ever had.
  std::optional<Columns> columns_of(const Resources& size) const;
  bool covers(const Columns& room, const Columns& wanted) const {
    for (std::size_t column = 0; column < types_.size(); ++column) {
      if (room[column] < wanted[column]) return false;
    }
    return true;
  }

  template <class Accepts>
  NodeSlot first_below(NodeSlot top, const Columns& wanted, const Accepts& accepts) const {
    for (; top != none && covers(entries_[top].most, wanted); top = entries_[top].right) {
      if (const NodeSlot found = first_below(entries_[top].left, wanted, accepts); found != none) return found;
      if (covers(entries_[top].free, wanted) && accepts(top)) return top;
    }
    return none;
  }

  NodeSlot insert_below(NodeSlot top, NodeSlot slot);
  // Returns whether the subtree's largest amounts may have changed.
  bool erase_below(NodeSlot& top, NodeSlot slot);
  void split(NodeSlot top, NodeSlot at, NodeSlot& before, NodeSlot& after);
  NodeSlot join(NodeSlot before, NodeSlot after);
  NodeSlot refresh(NodeSlot top);
  void raise(Columns& most, const Columns& other) const;

  std::vector<Entry> entries_;
  std::vector<ResourceType> types_;
  NodeSlot root_ = none;
};

}  // namespace troupe
