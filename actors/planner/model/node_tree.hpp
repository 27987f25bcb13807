#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "actors/planner/model/constraints/domain_mask.hpp"
#include "messages/node.hpp"

namespace troupe {

inline constexpr double lowest_score = -std::numeric_limits<double>::infinity();

// Nodes in the order in which they are tried. It is a B+ tree that keeps each subtree's largest free amounts and the
// union of its domain masks, so that a search skips the subtrees in which no node will do.
class NodeTree {
 public:
  // Call this while the slot is not in the tree. `name` must stay valid while it is.
  void set_name(NodeSlot slot, std::string_view name);
  // Lower scores go first, then lower names.
  void insert(NodeSlot slot, double score, const Resources& free, DomainMask mask);
  void erase(NodeSlot slot);

  bool empty() const { return pages_[root_].size == 0; }
  bool contains(NodeSlot slot) const { return slot < entries_.size() && entries_[slot].leaf != none; }
  double score_of(NodeSlot slot) const { return entries_[slot].score; }
  bool goes_before(NodeSlot left, NodeSlot right) const {
    return goes_before(Key{entries_[left].score, left}, Key{entries_[right].score, right});
  }

  // Whether the node goes before the place at which `first` would start.
  bool lies_before(NodeSlot slot, double from, NodeSlot from_node) const {
    return lies_before(Key{entries_[slot].score, slot}, Key{from, from_node});
  }

  // False only if no node has room.
  bool may_have_room(const Resources& size) const {
    const auto wanted = columns_of(size);
    return wanted && !empty() && covers(most_, *wanted);
  }

  // The first node that may have room, is in a domain of `mask`, has a score of at least `from`, and that `accepts`
  // takes. The tree's amounts are rounded, so `accepts` must check the room exactly. With `from_node`, nodes with just
  // that score count only from that node's name on.
  template <class Accepts>
  std::optional<NodeSlot> first(const Resources& size, DomainMask mask, const Accepts& accepts,
                                double from = lowest_score, NodeSlot from_node = none) const {
    const auto wanted = columns_of(size);
    const NodeSlot found = wanted ? first_in(pages_[root_], *wanted, mask, {from, from_node}, accepts) : none;
    return found == none ? std::nullopt : std::optional(found);
  }

 private:
  using PageId = std::uint32_t;
  using Initials = unsigned __int128;  // a name's first bytes, which settle most ties
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::size_t page_size = 16;
  // The first types seen get a column each; any more are left to `accepts`. Floats can be compared four at a time, and
  // rounding never makes the larger of two amounts the smaller.
  static constexpr std::size_t max_columns = 8;
  using Columns = std::array<float, max_columns>;

  struct Key {
    double score = 0;
    NodeSlot slot = none;

    bool operator==(const Key&) const = default;
  };

  // In a leaf, one node. Higher up, the summary of a child page, with that page's last key. It fills one cache line.
  struct alignas(64) Row {
    Columns free{};
    DomainMask mask = 0;
    Key key;
    PageId below = none;

    bool operator==(const Row&) const = default;
  };

  // Pages are split when full and dropped when empty, but never merged.
  struct Page {
    PageId parent = none;
    std::size_t size = 0;
    std::array<Row, page_size> space;

    std::span<const Row> rows() const { return {space.data(), size}; }
    std::span<Row> rows() { return {space.data(), size}; }
  };

  struct Entry {
    double score = 0;
    PageId leaf = none;
  };

  bool goes_before(const Key& left, const Key& right) const {
    if (left.score != right.score) return left.score < right.score;
    const Initials first = initials_[left.slot];
    const Initials second = initials_[right.slot];
    return first != second ? first < second : names_[left.slot] < names_[right.slot];
  }

  bool lies_before(const Key& key, const Key& from) const {
    return from.slot == none ? key.score < from.score : goes_before(key, from);
  }

  // Empty if `size` needs a type that no node has ever had.
  std::optional<Columns> columns_of(const Resources& size) const;
  std::size_t column_of(ResourceType type) const;
  static bool covers(const Columns& room, const Columns& wanted) {
    int lacking = 0;
    for (std::size_t column = 0; column < max_columns; ++column) lacking += room[column] < wanted[column] ? 1 : 0;
    return lacking == 0;
  }

  template <class Accepts>
  NodeSlot first_in(const Page& page, const Columns& wanted, DomainMask mask, const Key& from,
                    const Accepts& accepts) const {
    for (const Row& row : page.rows()) {
      if ((row.mask & mask) == 0 || lies_before(row.key, from) || !covers(row.free, wanted)) continue;
      if (row.below == none) {
        if (accepts(row.key.slot)) return row.key.slot;
      } else if (const NodeSlot found = first_in(pages_[row.below], wanted, mask, from, accepts); found != none) {
        return found;
      }
    }
    return none;
  }

  std::size_t place_of(const Key& key, const Page& page) const;
  std::size_t place_in_leaf(NodeSlot slot) const;
  std::size_t place_in_parent(PageId page) const;
  Row sum_of(PageId page) const;
  PageId new_page();
  void add_row(PageId page, std::size_t place, const Row& row);
  void remove_row(PageId page, std::size_t place);
  void adopt(PageId page, const Row& row);
  // Splits a full page, and returns the new page with the upper half.
  PageId split(PageId page);
  // Updates the summaries above a page that has changed.
  void refresh(PageId page);

  // Indexed by slot. Separate arrays make better use of the CPU cache.
  std::vector<Entry> entries_;
  std::vector<Initials> initials_;
  std::vector<std::string_view> names_;
  std::vector<Page> pages_{1};
  std::vector<PageId> unused_pages_;
  std::vector<ResourceType> types_;
  PageId root_ = 0;
  Columns most_{};
};

}  // namespace troupe
