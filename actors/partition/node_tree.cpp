#include "actors/partition/node_tree.hpp"

namespace troupe {
namespace {

// A treap needs heights that have nothing to do with its order. Scrambling the slot gives them, the same in each run.
std::uint64_t height_of(NodeSlot slot) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  const std::uint64_t mixed = (slot + 1) * odd;
  return (mixed ^ (mixed >> 29U)) * odd;
}

unsigned __int128 initials_of(std::string_view name) {
  unsigned __int128 initials = 0;
  for (std::size_t at = 0; at < sizeof initials; ++at) {
    initials = initials << 8U | (at < name.size() ? static_cast<unsigned char>(name[at]) : 0U);
  }
  return initials;
}

}  // namespace

void NodeTree::insert(NodeSlot slot, double score, std::string_view name, const Resources& free) {
  if (slot >= entries_.size()) entries_.resize(slot + 1);
  Entry& entry = entries_[slot] = {.initials = initials_of(name), .score = score, .name = name, .listed = true};
  for (const auto& amount : free) {
    if (amount.amount() <= 0) continue;
    const auto column =
        static_cast<std::size_t>(std::find(types_.begin(), types_.end(), amount.type()) - types_.begin());
    if (column == max_columns) continue;
    if (column == types_.size()) types_.push_back(amount.type());
    entry.free[column] = saturated(amount.amount());
  }
  root_ = insert_below(root_, slot);
}

void NodeTree::erase(NodeSlot slot) {
  if (!contains(slot)) return;
  erase_below(root_, slot);
  entries_[slot].listed = false;
}

std::optional<NodeTree::Columns> NodeTree::columns_of(const Resources& size) const {
  Columns wanted{};
  for (const auto& amount : size) {
    const auto column =
        static_cast<std::size_t>(std::find(types_.begin(), types_.end(), amount.type()) - types_.begin());
    if (column < types_.size()) {
      wanted[column] = saturated(amount.amount());
    } else if (column < max_columns && amount.amount() > 0) {
      return std::nullopt;
    }
  }
  return wanted;
}

NodeSlot NodeTree::insert_below(NodeSlot top, NodeSlot slot) {
  if (top == none || height_of(slot) > height_of(top)) {
    split(top, slot, entries_[slot].left, entries_[slot].right);
    return refresh(slot);
  }
  NodeSlot& side = goes_before(slot, top) ? entries_[top].left : entries_[top].right;
  side = insert_below(side, slot);
  raise(entries_[top].most, entries_[slot].free);
  return top;
}

bool NodeTree::erase_below(NodeSlot& top, NodeSlot slot) {
  Entry& entry = entries_[top];
  if (top == slot) {
    top = join(entry.left, entry.right);
    return true;
  }
  if (!erase_below(goes_before(slot, top) ? entry.left : entry.right, slot)) return false;
  const Columns before = entry.most;
  refresh(top);
  return !covers(entry.most, before);
}

void NodeTree::split(NodeSlot top, NodeSlot at, NodeSlot& before, NodeSlot& after) {
  if (top == none) {
    before = after = none;
    return;
  }
  Entry& entry = entries_[top];
  if (goes_before(top, at)) {
    split(entry.right, at, entry.right, after);
    before = refresh(top);
  } else {
    split(entry.left, at, before, entry.left);
    after = refresh(top);
  }
}

NodeSlot NodeTree::join(NodeSlot before, NodeSlot after) {
  if (before == none) return after;
  if (after == none) return before;
  if (height_of(before) > height_of(after)) {
    entries_[before].right = join(entries_[before].right, after);
    return refresh(before);
  }
  entries_[after].left = join(before, entries_[after].left);
  return refresh(after);
}

NodeSlot NodeTree::refresh(NodeSlot top) {
  Entry& entry = entries_[top];
  entry.most = entry.free;
  if (entry.left != none) raise(entry.most, entries_[entry.left].most);
  if (entry.right != none) raise(entry.most, entries_[entry.right].most);
  return top;
}

void NodeTree::raise(Columns& most, const Columns& other) const {
  const std::size_t columns = types_.size();
  for (std::size_t column = 0; column < columns; ++column) most[column] = std::max(most[column], other[column]);
}

}  // namespace troupe
