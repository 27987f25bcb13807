#pragma once

#include <iterator>
#include <vector>

namespace troupe {

// Moves `more` to the end of `all`, with its memory if `all` has none.
template <class Item>
void append(std::vector<Item>& all, std::vector<Item> more) {
  if (all.capacity() == 0) {
    all.swap(more);
  } else {
    all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  }
}

}  // namespace troupe
