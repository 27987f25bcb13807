#include "actors/node/node.hpp"

#include <stdexcept>

#include "messages/placed_ask.hpp"
#include "messages/support/overloaded.hpp"

namespace troupe {

NodeReport Node::apply(NodeWork work) {
  NodeReport report{.node = work.node};
  const Overloaded handle{
      [&](to_node::Commit& event) { commit(std::move(event.allocation), report); },
      [&](to_node::Occupy& event) {
        room_.unreserve(event.allocation.ask->id);
        occupy(std::move(event.allocation), report);
      },
      [&](to_node::Vacate& event) { vacate(event.ask, report); },
      [&](to_node::Reserve& event) {
        check_charge(event.reservation, report);
        room_.reserve(std::move(event.reservation));
      },
      [&](to_node::Unreserve& event) { room_.unreserve(event.ask); },
      [&](to_node::SetCapacity& event) {
        advertised_ = event.capacity->positive();
        set_capacity(advertised_);
        if (devices_) devices_->note_change();
      },
      [&](to_node::SetDrained& event) { room_.drained = event.drained; },
      [&](to_node::SetTraits& event) {
        room_.traits = std::move(event.traits);
        if (devices_) devices_->note_change();
      },
      [&](to_node::SetFlavors& event) {
        flavors_ = std::move(event.flavors);
        for (const auto& [id, allocation] : allocations_) check_charge(allocation.ask, report);
        for (const Reservation& reservation : room_.reservations) check_charge(reservation, report);
      },
      [&](to_node::SetDeviceCatalog& event) { devices().set_catalog(std::move(event.catalog)); },
      [&](to_node::PutPool& event) { devices().put(*event.input); },
      [&](to_node::Remove&) {
        report.removed = identity_;
        report.lost = everything_held();
      },
  };
  for (NodeEvent& event : work.events) std::visit(handle, event);
  review_devices();
  report.room = room_;
  return report;
}

void Node::take_grants(NodeWork work) {
  NodeReport report;
  for (NodeEvent& event : work.events) commit(std::move(std::get<to_node::Commit>(event).allocation), report);
  if (!report.refused.empty() || !report.mischarged.empty())
    throw std::logic_error("an ask was granted room on " + identity_->name + " that it cannot have");
}

void Node::commit(Allocation allocation, NodeReport& report) {
  const Ask& ask = *allocation.ask;
  if (room_.has_room_for(ask) && has_devices_for(ask)) {
    room_.unreserve(ask.id);
    occupy(std::move(allocation), report);
  } else {
    report.refused.push_back(ask.id);
    if (ask.traits) report.traits_changes.push_back({ask.id});
  }
}

bool Node::has_devices_for(const Ask& ask) const {
  if (!needs_devices(ask)) return true;
  if (!ask.traits->picks) return false;
  if (!devices_) return ask.traits->picks->devices.empty();
  std::vector<const DevicePicks*> others;
  for (const auto& [id, allocation] : allocations_) {
    const TraitsPtr& traits = allocation.traits();
    if (traits && traits->picks) others.push_back(traits->picks.get());
  }
  return devices_->can_give(*ask.traits->picks, others);
}

DeviceKeeper& Node::devices() { return devices_ ? *devices_ : devices_.emplace(); }

void Node::review_devices() {
  if (!devices_ || !devices_->catch_up(identity_->name, room_.traits, advertised_)) return;
  room_.devices = devices_->devices();
  set_capacity(devices_->capacity());
}

void Node::set_capacity(const Resources& capacity) {
  room_.free -= room_.capacity;
  room_.capacity = capacity;
  room_.free += room_.capacity;
}

NodeView Node::view() const {
  NodeView view{.node = identity_, .room = room_};
  view.allocations.reserve(allocations_.size());
  for (const auto& [id, allocation] : allocations_) {
    (allocation.ask->foreign ? view.occupied : view.allocated) += allocation.ask->size();
    view.allocations.push_back(allocation);
  }
  return view;
}

Occupants Node::occupants() const {
  Occupants occupants{.node = identity_->slot};
  for (const auto& [id, allocation] : allocations_) {
    const Ask& ask = *allocation.ask;
    if (allocation.leaving()) occupants.leaving.push_back(allocation);
    if (allocation.leaving() || ask.foreign || !ask.required_node.empty()) continue;
    occupants.may_end.push_back(allocation.ask);
    if (ask.deadline() != no_limit)
      occupants.deadlines.push_back({id, end_of(std::min(ask.started, allocation.allocated), ask.deadline())});
    if (allocation.stage == Allocation::Stage::Running && !ask.permanent && !(ask.traits && ask.traits->overdue))
      occupants.evictable.push_back({allocation.ask, std::min(ask.started, allocation.allocated)});
  }
  std::ranges::sort(occupants.evictable, [](const EvictableAllocation& left, const EvictableAllocation& right) {
    return is_better_victim(*left.ask, *right.ask);
  });
  return occupants;
}

void Node::check_charge(const AskPtr& ask, NodeReport& report) const {
  if (!ask->foreign && !is_charged_for(*ask, flavors_)) report.mischarged.push_back(ask);
}

void Node::check_charge(const Reservation& reservation, NodeReport& report) const {
  if (reservation.awaits_victims) check_charge(reservation.ask, report);
}

void Node::occupy(Allocation allocation, NodeReport& report) {
  check_charge(allocation.ask, report);
  Allocation& known = allocations_[allocation.ask->id];
  if (allocation.traits() || (known.ask && known.traits())) {
    report.traits_changes.push_back({allocation.ask->id, allocation.traits(), allocation.leaving()});
  }
  if (known.ask) count(known, -1);
  count(allocation, 1);
  known = std::move(allocation);
}

void Node::count(const Allocation& allocation, int sign) {
  const Ask& ask = *allocation.ask;
  room_.free.add(ask.size(), -sign);
  if (allocation.leaving()) {
    room_.leaving.add(ask.size(), sign);
  } else if (ask.permanent) {
    room_.permanent.add(ask.size(), sign);
  }
}

void Node::vacate(AskId ask, NodeReport& report) {
  const auto known = allocations_.find(ask);
  if (known == allocations_.end()) throw std::logic_error("freeing room on " + identity_->name + " that was not taken");
  count(known->second, -1);
  if (known->second.traits()) report.traits_changes.push_back({ask});
  allocations_.erase(known);
}

std::vector<AskPtr> Node::everything_held() const {
  std::vector<AskPtr> asks;
  asks.reserve(room_.reservations.size() + allocations_.size());
  for (const Reservation& reservation : room_.reservations) asks.push_back(reservation.ask);
  for (const auto& [id, allocation] : allocations_) asks.push_back(allocation.ask);
  return asks;
}

}  // namespace troupe
