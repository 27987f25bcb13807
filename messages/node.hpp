#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "messages/ask.hpp"
#include "messages/eviction.hpp"

namespace troupe {

struct NodeDevices;

// A node's slot is its index in the partition's tables. A removed node's slot is given to a later node.
using NodeSlot = std::uint32_t;

// What never changes about a node. It is compared by address: a node that is removed and added again is a new one.
struct NodeIdentity {
  std::string name;
  Tags attributes;
  NodeSlot slot = 0;
};

using NodeRef = std::shared_ptr<const NodeIdentity>;

// An allocation is an ask that has been given room on a node. The node and the application each keep a copy.
struct Allocation {
  enum class Stage : std::uint8_t {
    Running,
    Incoming,  // a real ask's room, taken while its placeholder on another node is being released
    Noticed,   // it is to be evicted when its notice runs out, unless that is called off
    // In these three, the scheduler has released it and awaits the shim's confirmation.
    Replacing,
    TimingOut,
    Evicting,
  };

  AskPtr ask;
  Time requested;
  Time allocated;
  Stage stage = Stage::Running;
  bool replaced_placeholder = false;
  TraitsPtr successor;   // the traits of the real ask that is replacing this placeholder
  EvictionPtr eviction;  // while it is under notice or being evicted

  // Whether its room will soon be free: the scheduler has given it notice or released it, or somebody else has deleted
  // it.
  bool leaving() const {
    if (ask->traits && ask->traits->overdue) return false;
    if (stage == Stage::Running) return ask->traits && ask->traits->terminating;
    return stage == Stage::Noticed || stage == Stage::TimingOut || stage == Stage::Evicting;
  }
  const TraitsPtr& traits() const { return successor ? successor : ask->traits; }
  bool operator==(const Allocation&) const = default;
};

// The part of an allocation that constraints depend on.
struct AllocationTraits {
  AskId ask{};
  TraitsPtr traits;  // null once it has gone
  bool leaving = false;
};

// An allocation that could be evicted: not foreign, not tied to its node, and neither released nor deleted.
struct EvictableAllocation {
  AskPtr ask;
  Time started;
};

// The default order of victims: vacancies first, then those that allow preemption, then those that are not
// originators, then the newest.
inline bool is_better_victim(const Ask& left, const Ask& right) {
  return std::tuple(right.vacancy, right.may_be_preempted, left.originator, right.created, arrival_of(right)) <
         std::tuple(left.vacancy, left.may_be_preempted, right.originator, left.created, arrival_of(left));
}

// When an allocation with a deadline of its own is stopped.
struct AllocationEnd {
  AskId ask{};
  Time time;
};

// What a node tells the planner of its allocations, for preemption and forecasts.
struct Occupants {
  NodeSlot node = 0;
  std::vector<EvictableAllocation> evictable;  // the best victim first
  std::vector<AskPtr> may_end;                 // those that are not foreign, tied to the node or leaving already
  std::vector<AllocationEnd> deadlines;        // of those of `may_end` that have one, in the order of their IDs
  std::vector<Allocation> leaving;
};

// A reservation keeps other asks off a node until there is room for one waiting ask, so that a large ask cannot starve.
struct Reservation {
  AskPtr ask;
  bool awaits_victims = false;  // the ask counts on room that is being released

  // A firm reservation never gives way, and shares its node with others of its kind. Any other is alone on its node.
  bool is_firm() const { return awaits_victims || !ask->required_node.empty(); }
  bool operator==(const Reservation&) const = default;
};

// What the planner needs to know of a node. "Room" always means free resources on a node.
struct NodeRoom {
  Resources capacity;
  Resources free;       // may be negative
  Resources leaving;    // what the allocations that are leaving will free
  Resources permanent;  // what the allocations that never end take
  bool drained = false;
  std::vector<Reservation> reservations;  // oldest first
  NodeTraitsPtr traits;
  std::shared_ptr<const NodeDevices> devices;  // null if it reaches none

  bool operator==(const NodeRoom&) const = default;

  bool is_reserved_for(const Ask& ask) const {
    return std::ranges::any_of(reservations, [&](const Reservation& each) { return each.ask->id == ask.id; });
  }
  // A reservation keeps out every other ask, except that one which requires the node passes the firm ones.
  bool open_to(const Ask& ask) const {
    const bool required = !ask.required_node.empty();
    if (drained && !required) return false;
    return reservations.empty() || (required && reservations.front().is_firm()) || is_reserved_for(ask);
  }
  bool has_room_for(const Ask& ask) const { return open_to(ask) && ask.size().fits_in(free); }
  // Whether `size` would fit once all that can end has ended.
  bool could_ever_take(const Resources& size) const {
    return permanent.empty() ? size.fits_in(capacity) : size.fits_in(capacity - permanent);
  }

  // Adds or updates a reservation.
  void reserve(Reservation reservation) {
    const auto known = std::find_if(reservations.begin(), reservations.end(),
                                    [&](const Reservation& each) { return each.ask->id == reservation.ask->id; });
    (known == reservations.end() ? reservations.emplace_back() : *known) = std::move(reservation);
  }
  void unreserve(AskId ask) {
    std::erase_if(reservations, [&](const Reservation& reservation) { return reservation.ask->id == ask; });
  }
};

}  // namespace troupe
