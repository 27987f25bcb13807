#include "actors/planner/model/node_cursor.hpp"

#include <algorithm>
#include <utility>

namespace troupe {

std::optional<NodeSlot> NodeCursor::first(const NodeTree& tree, const ChangeLog<NodeSlot>& changes, std::size_t slots,
                                          std::uint64_t version, const Resources& size, DomainMask mask,
                                          absl::FunctionRef<bool(NodeSlot)> accepts) {
  const bool follows = changes.read(position_, slots, [this](NodeSlot slot) { passed_.push_back(slot); });
  if (std::exchange(version_, version) != version || !follows) move_to(lowest_score, 0);
  std::erase_if(passed_, [&](NodeSlot slot) { return !tree.contains(slot) || !tree.lies_before(slot, score_, node_); });
  std::ranges::sort(passed_, [&](NodeSlot left, NodeSlot right) { return tree.goes_before(left, right); });
  passed_.erase(std::unique(passed_.begin(), passed_.end()), passed_.end());
  passed_.erase(passed_.begin(), std::ranges::find_if(passed_, accepts));
  if (passed_.size() > max_passed) std::erase_if(passed_, [&](NodeSlot slot) { return !accepts(slot); });
  if (!passed_.empty() && passed_.size() <= max_passed) return passed_.front();

  const std::optional<NodeSlot> found =
      passed_.empty() ? tree.first(size, mask, accepts, score_, node_) : passed_.front();
  move_to(found ? tree.score_of(*found) : -lowest_score, found.value_or(0));
  return found;
}

void NodeCursor::move_to(double score, NodeSlot node) {
  score_ = score;
  node_ = node;
  passed_.clear();
}

}  // namespace troupe
