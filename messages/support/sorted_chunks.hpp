#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "messages/batch_sizes.hpp"

namespace troupe {

// A chunk is a run of neighbouring items of a sorted list. Its summary, built with `Summary::add(item)`, lets a reader
// skip the whole run.
template <class Item, class Summary>
struct Chunk {
  std::vector<Item> items;
  Summary summary;
};

struct NoSummary {
  void add(const auto& /*item*/) {}
};

template <class Item, class Summary>
using ChunkList = absl::InlinedVector<std::shared_ptr<const Chunk<Item, Summary>>, 1>;

// A sorted list that hands out immutable snapshots cheaply: a change copies one chunk and shares the rest.
template <class Item, class Summary, class Less>
class SortedChunks {
 public:
  SortedChunks() = default;
  explicit SortedChunks(std::size_t chunk_size, Less less = {}) : chunk_size_(chunk_size), less_(less) {}

  bool empty() const { return slots_.empty(); }

  void insert(Item item) {
    auto slot = slot_of(item);
    if (slot == slots_.end()) {
      if (slots_.empty() || slots_.back().chunk->items.size() >= chunk_size_) slots_.emplace_back();
      writable(slots_.back()).push_back(std::move(item));
      return;
    }
    std::vector<Item>& items = writable(*slot);
    const auto place = std::lower_bound(items.begin(), items.end(), item, less_);
    items.insert(place, std::move(item));
    if (items.size() > chunk_size_) split(slot);
  }

  void erase(const Item& item) {
    const auto slot = slot_of(item);
    if (slot == slots_.end()) throw std::logic_error("erasing an item that is not listed");
    std::vector<Item>& items = writable(*slot);
    const auto place = std::lower_bound(items.begin(), items.end(), item, less_);
    if (less_(item, *place)) throw std::logic_error("erasing an item that is not listed");
    items.erase(place);
    if (items.empty()) {
      slots_.erase(slot);
    } else if (slot != slots_.begin() && items.size() + std::prev(slot)->chunk->items.size() <= chunk_size_ / 2) {
      std::move(items.begin(), items.end(), std::back_inserter(writable(*std::prev(slot))));
      slots_.erase(slot);
    }
  }

  ChunkList<Item, Summary> snapshot() {
    ChunkList<Item, Summary> list;
    list.reserve(slots_.size());
    for (Slot& slot : slots_) {
      if (!slot.shared) {
        for (const Item& item : slot.chunk->items) slot.chunk->summary.add(item);
        slot.shared = true;
      }
      list.push_back(slot.chunk);
    }
    return list;
  }

 private:
  struct Slot {
    std::shared_ptr<Chunk<Item, Summary>> chunk = std::make_shared<Chunk<Item, Summary>>();
    bool shared = false;
  };
  using Slots = std::vector<Slot>;

  // The first chunk that does not end before `item`.
  Slots::iterator slot_of(const Item& item) {
    return std::partition_point(slots_.begin(), slots_.end(),
                                [&](const Slot& slot) { return less_(slot.chunk->items.back(), item); });
  }

  static std::vector<Item>& writable(Slot& slot) {
    if (slot.shared) {
      Slot copy;
      copy.chunk->items = slot.chunk->items;
      slot = std::move(copy);
    }
    return slot.chunk->items;
  }

  void split(Slots::iterator slot) {
    std::vector<Item>& items = slot->chunk->items;
    const auto middle = items.begin() + static_cast<std::ptrdiff_t>(items.size() / 2);
    Slot upper;
    upper.chunk->items.assign(std::make_move_iterator(middle), std::make_move_iterator(items.end()));
    items.erase(middle, items.end());
    slots_.insert(std::next(slot), std::move(upper));
  }

  Slots slots_;
  std::size_t chunk_size_ = BatchSizes().chunk;
  [[no_unique_address]] Less less_;
};

}  // namespace troupe
