#include "actors/planner/model/node_index.hpp"

#include "messages/devices/node_devices.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_remembered_shapes = 1U << 16U;
constexpr std::size_t max_domain_indexes = 32;
constexpr std::size_t nodes_tried_without_cursor = 32;

Resources own_capacity(const NodeRoom& room) {
  return room.devices ? room.capacity - room.devices->shared : room.capacity;
}

}  // namespace

void NodeIndex::set_order(const NodeOrder& order) {
  if (order == scorer_.order()) return;
  scorer_ = NodeScorer(order);
  for (NodeSlot slot = 0; slot < entries_.size(); ++slot) {
    changes_.add(slot);
    relist(slot);
  }
}

NodeRef NodeIndex::add(std::string name, Tags attributes) {
  if (unused_slots_.empty()) {
    unused_slots_.push_back(static_cast<NodeSlot>(entries_.size()));
    entries_.emplace_back();
  }
  const NodeSlot slot = unused_slots_.back();
  unused_slots_.pop_back();
  auto node = std::make_shared<const NodeIdentity>(NodeIdentity{std::move(name), std::move(attributes), slot});
  by_name_.emplace(node->name, slot);
  open_.set_name(slot, node->name);
  return entries_[slot].node = std::move(node);
}

void NodeIndex::remove(const NodeRef& node) {
  changes_.add(node->slot);
  cursors_.clear();
  open_.erase(node->slot);
  by_name_.erase(node->name);
  capacity_ -= own_capacity(entries_[node->slot].room);
  may_have_shrunk_ = true;
  count(node->slot, -1);
  entries_[node->slot] = {};
}

void NodeIndex::forget(const NodeRef& node) { unused_slots_.push_back(node->slot); }

const NodeIndex::Entry* NodeIndex::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &entries_[found->second];
}

bool NodeIndex::update(NodeSlot slot, NodeRoom room) {
  changes_.add(slot);
  NodeRoom& known = entries_[slot].room;
  if (room == known) return false;
  const bool resized = room.capacity != known.capacity;
  const bool grew = resized || !room.free.fits_in(known.free) || room.drained != known.drained ||
                    room.reservations != known.reservations || room.traits != known.traits ||
                    room.permanent != known.permanent || room.devices != known.devices;
  if (resized || room.devices != known.devices) capacity_ += own_capacity(room) - own_capacity(known);
  if (resized) {
    ++resizes_;
    may_have_shrunk_ |= !known.capacity.fits_in(room.capacity);
    largest_capacity_.raise_to(room.capacity);
  }
  count(slot, -1);
  known = std::move(room);
  count(slot, 1);
  relist(slot);
  if (grew) note_growth(slot);
  return grew;
}

void NodeIndex::set_shared_capacity(Resources devices) {
  if (devices != shared_capacity_) ++resizes_;
  capacity_ += devices - shared_capacity_;
  shared_capacity_ = std::move(devices);
}

void NodeIndex::set_flavors(NodeSlot slot, FlavorSet flavors) {
  if (slot >= flavors_.size()) flavors_.resize(slot + 1);
  if (std::exchange(flavors_[slot], flavors) != flavors && is_open(slot)) relist(slot);
}

void NodeIndex::take_room(NodeSlot slot, const Resources& size) {
  changes_.add(slot);
  count(slot, -1);
  entries_[slot].room.free -= size;
  count(slot, 1);
  relist(slot);
}

void NodeIndex::count_leaving(NodeSlot slot, const Resources& size) {
  changes_.add(slot);
  entries_[slot].room.leaving += size;
}

void NodeIndex::reserve(NodeSlot slot, Reservation reservation) {
  changes_.add(slot);
  count(slot, -1);
  entries_[slot].room.reserve(std::move(reservation));
  count(slot, 1);
  open_.erase(slot);
}

void NodeIndex::unreserve(NodeSlot slot, AskId ask) {
  changes_.add(slot);
  count(slot, -1);
  entries_[slot].room.unreserve(ask);
  count(slot, 1);
  relist(slot);
  note_growth(slot);
}

const DomainIndex& NodeIndex::domains(const std::vector<std::string>& keys) const {
  auto known = domains_.find(keys);
  if (known == domains_.end()) {
    if (domains_.size() >= max_domain_indexes) domains_.clear();
    known = domains_.try_emplace(keys, DomainIndex(keys), 0).first;
  }
  DomainIndex& index = known->second.first;
  visit_changed(changes_, known->second.second, entries_.size(), [&](NodeSlot slot) {
    const auto& [node, room] = (*this)[slot];
    index.update(slot, node, room, score_of(slot));
  });
  return index;
}

const DomainIndex::Group* NodeIndex::find_domain(const GangDomain& domain) const {
  std::vector<std::string> keys;
  for (const auto& [key, value] : domain) keys.push_back(key);
  return domains(keys).find(domain);
}

// The first open node of the domain that may have `free`, and that `accepts` takes.
template <class Accepts>
std::optional<NodeSlot> NodeIndex::first_open(const GangDomain& domain, const Resources& free, const NodeFilter& filter,
                                              const Accepts& accepts, double from) const {
  const auto visit = [&](NodeSlot slot) {
    ++visits_;
    return accepts(slot);
  };
  if (domain.empty() && filter.selected() != nullptr) return first_selected(*filter.selected(), visit, from);
  if (domain.empty()) return open_.first(free, mask_of(filter), visit, from);
  const DomainIndex::Group* group = find_domain(domain);
  return group == nullptr ? std::nullopt : group->first(free, visit, from);
}

std::optional<NodeSlot> NodeIndex::first_selected(const SelectedNodes& selected,
                                                  absl::FunctionRef<bool(NodeSlot)> accepts, double from) const {
  const auto goes_after = [this](NodeSlot one, NodeSlot other) { return goes_before(other, one); };
  std::vector<NodeSlot> heap;
  heap.reserve(selected.slots.size());
  for (const NodeSlot slot : selected.slots) {
    if (is_open(slot) && open_.score_of(slot) >= from) heap.push_back(slot);
  }
  for (std::ranges::make_heap(heap, goes_after); !heap.empty(); heap.pop_back()) {
    if (accepts(heap.front())) return heap.front();
    std::ranges::pop_heap(heap, goes_after);
  }
  return std::nullopt;
}

// Finds the first open node with `free` that `accepts` takes, as `scan` does. If the same search failed lately, it
// checks only the nodes that have grown since.
template <class Accepts, class Scan>
std::optional<NodeSlot> NodeIndex::search(Failures& failures, const Shape& shape, const NodeFilter& filter,
                                          const Resources& free, const Accepts& accepts, const Scan& scan) const {
  const auto known = failures.empty() ? failures.end() : failures.find({shape, filter.kind()});
  std::optional<NodeSlot> best;
  if (known != failures.end() && known->second.filter_version == filter.version() &&
      growths_ - known->second.growths <= grown_.size()) {
    for (std::uint64_t growth = known->second.growths; growth < growths_; ++growth) {
      const NodeSlot slot = grown_[growth % grown_.size()];
      if (is_open(slot) && free.fits_in(entries_[slot].room.free) && accepts(slot) &&
          (!best || goes_before(slot, *best)))
        best = slot;
    }
  } else {
    best = scan();
  }
  if (best) return best;
  if (failures.size() >= max_remembered_shapes) failures.clear();
  failures[{shape, filter.kind()}] = {growths_, filter.version()};
  return std::nullopt;
}

std::optional<NodeSlot> NodeIndex::first_with_room(const Shape& shape, const NodeFilter& filter) const {
  if (!may_have_room(*shape)) return std::nullopt;
  if (cursors_.size() >= max_remembered_shapes) cursors_.clear();
  const auto accepts = [&](NodeSlot slot) {
    // The tree has nearly always ruled out the nodes that lack room, but a list of selected nodes has not.
    if (filter.selected() != nullptr) return shape->fits_in(entries_[slot].room.free) && filter.passes(slot);
    return filter.passes(slot) && shape->fits_in(entries_[slot].room.free);
  };
  return search(no_room_, shape, filter, *shape, accepts, [&] {
    if (filter.passes_all() || !filter.domain().empty() || filter.selected() != nullptr)
      return first_open(filter.domain(), *shape, filter, accepts);
    if (filter.devices() != nullptr || cursors_.contains({shape, filter.kind()})) return first_by_cursor(shape, filter);
    std::size_t tried = 0;
    const auto first = first_open({}, *shape, filter, [&](NodeSlot slot) { return ++tried, accepts(slot); });
    if (first && tried > nodes_tried_without_cursor) cursors_.try_emplace({shape, filter.kind()});
    return first;
  });
}

std::optional<NodeSlot> NodeIndex::first_by_cursor(const Shape& shape, const NodeFilter& filter) const {
  const auto accepts = [&](NodeSlot slot) {
    ++visits_;
    return shape->fits_in(entries_[slot].room.free) && filter.passes(slot);
  };
  return cursors_[{shape, filter.kind()}].first(open_, changes_, entries_.size(), filter.version(), *shape,
                                                mask_of(filter), accepts);
}

std::optional<NodeSlot> NodeIndex::first_with_room(const Shape& shape, const NodeFilter& filter,
                                                   absl::FunctionRef<bool(NodeSlot)> accepts) const {
  const auto first = first_with_room(shape, filter);
  if (!first || accepts(*first)) return first;
  return first_within(filter.domain(), *shape, filter, accepts);
}

std::optional<NodeSlot> NodeIndex::first_within(const GangDomain& domain, const Resources& size,
                                                const NodeFilter& filter, absl::FunctionRef<bool(NodeSlot)> accepts,
                                                double from) const {
  const auto takes = [&](NodeSlot slot) {
    return size.fits_in(entries_[slot].room.free) && accepts(slot) && filter.passes(slot);
  };
  return first_open(domain, size, filter, takes, from);
}

NodeSlot NodeIndex::by_policy(const Resources& size, NodeSlot first,
                              absl::FunctionRef<std::optional<NodeSlot>(double)> first_from) const {
  const auto with_room = [this](NodeSlot slot) {
    return NodeScorer::Node{slot, &entries_[slot].room.capacity, &entries_[slot].room.free};
  };
  return scorer_.choose(size, with_room(first), [&](double score) {
    const std::optional<NodeSlot> next = first_from(score);
    return next ? std::optional(with_room(*next)) : std::nullopt;
  });
}

void NodeIndex::visit_with_room(const GangDomain& domain, const Resources& size,
                                absl::FunctionRef<void(NodeSlot)> visit) const {
  first_within(domain, size, {}, [&](NodeSlot slot) {
    visit(slot);
    return false;
  });
}

std::optional<NodeSlot> NodeIndex::first_reserved_with_room(const Shape& shape, const NodeFilter& filter) const {
  const auto known = no_reserved_room_.find({shape, filter.kind()});
  const bool only_grown = known != no_reserved_room_.end() && known->second.filter_version == filter.version() &&
                          growths_ - known->second.growths <= grown_.size();
  for (std::uint64_t next = only_grown ? known->second.growths : 0; next < (only_grown ? growths_ : entries_.size());
       ++next) {
    const NodeSlot slot = only_grown ? grown_[next % grown_.size()] : static_cast<NodeSlot>(next);
    const NodeRoom& room = entries_[slot].room;
    if (room.reservations.empty() || room.drained || !shape->fits_in(room.free)) continue;
    if (!room.reservations.front().is_firm() && filter.passes(slot)) return slot;
  }
  if (no_reserved_room_.size() >= max_remembered_shapes) no_reserved_room_.clear();
  no_reserved_room_[{shape, filter.kind()}] = {growths_, filter.version()};
  return std::nullopt;
}

bool NodeIndex::any_large_enough(const Shape& shape, const NodeFilter& filter) const {
  const auto large_enough = [&](NodeSlot slot) {
    return entries_[slot].room.could_ever_take(*shape) && filter.passes(slot);
  };
  const auto scan = [&] { return first_open(filter.domain(), {}, filter, large_enough); };
  return may_be_large_enough(*shape) && search(too_large_, shape, filter, {}, large_enough, scan).has_value();
}

const Resources& NodeIndex::largest_capacity() const {
  if (!std::exchange(may_have_shrunk_, false)) return largest_capacity_;
  const Resources bound = std::exchange(largest_capacity_, {});
  for (NodeSlot slot = 0; slot < entries_.size() && largest_capacity_ != bound; ++slot)
    largest_capacity_.raise_to((*this)[slot].room.capacity);
  return largest_capacity_;
}

DomainMask NodeIndex::mask_of(const NodeFilter& filter) const {
  const NodeMasks* node_masks = filter.node_masks();
  if (node_masks != nullptr && node_masks->version != node_masks_.version) {
    const NodeMasks before = std::exchange(node_masks_, *node_masks);
    for (NodeSlot slot = 0; slot < entries_.size(); ++slot) {
      if (before[slot] != node_masks_[slot]) relist(slot);
    }
  }
  return filter.mask();
}

void NodeIndex::count(NodeSlot slot, int sign) {
  const NodeRoom& room = entries_[slot].room;
  if (room.free.any_negative()) overcommit_.add(room.free.positive() - room.free, sign);
  for (const Reservation& each : room.reservations) {
    if (!each.is_firm()) continue;
    if (repels(*each.ask)) repelling_ += sign;
    if (sign > 0) {
      firmly_reserved_.insert(slot);
    } else {
      firmly_reserved_.erase(slot);
    }
  }
}

void NodeIndex::relist(NodeSlot slot) const {
  open_.erase(slot);
  const auto& [node, room] = entries_[slot];
  const DomainMask mask =
      (node_masks_[slot] & topology_domains) | bit_for_flavors(slot < flavors_.size() ? flavors_[slot] : 0);
  if (node && !room.drained && room.reservations.empty())
    open_.insert(slot, scorer_.score(room.capacity, room.free), room.free, mask);
}

}  // namespace troupe
