#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "messages/node.hpp"

namespace troupe {

// The things that changed lately, in order. A reader keeps its own position, and so looks only at what has changed
// since it last looked. Position zero is that of a reader that has seen nothing.
template <class Id>
class ChangeLog {
 public:
  void add(Id id) { ring_[end_++ % capacity] = id; }
  std::uint64_t end() const { return end_; }

  // Visits the changes since `position`, and moves it to the end. If there are more than `most`, or the log has lost
  // some, it visits none and returns false: the reader must start anew.
  template <class Visit>
  bool read(std::uint64_t& position, std::uint64_t most, const Visit& visit) const {
    const bool can_follow = end_ - position <= std::min(most, capacity);
    for (; can_follow && position < end_; ++position) visit(ring_[position % capacity]);
    position = end_;
    return can_follow;
  }

 private:
  static constexpr std::uint64_t capacity = 8192;

  std::vector<Id> ring_ = std::vector<Id>(capacity);
  std::uint64_t end_ = capacity + 1;
};

// Visits the nodes that have changed since `position`, or all `slots` if that is less work.
template <class Visit>
void visit_changed(const ChangeLog<NodeSlot>& log, std::uint64_t& position, std::size_t slots, const Visit& visit) {
  if (log.read(position, slots, visit)) return;
  for (NodeSlot slot = 0; slot < slots; ++slot) visit(slot);
}

}  // namespace troupe
