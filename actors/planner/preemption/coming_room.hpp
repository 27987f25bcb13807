#pragma once

#include <optional>

#include "messages/node.hpp"

// A node's coming room is what is free or leaving. Its firm reservations share that, the oldest first.
namespace troupe {

// What the asks that counted on the coming room before this one leave of it.
inline Resources coming_room_for(const Ask& ask, const NodeRoom& room) {
  Resources coming = room.free + room.leaving;
  for (const Reservation& reservation : room.reservations) {
    if (!reservation.awaits_victims) continue;
    if (reservation.ask->id == ask.id) break;
    if (reservation.ask->size().fits_in(coming)) coming -= reservation.ask->size();
  }
  return coming;
}

// What another ask could count on. None while a firm reservation still lacks room, as that would take any more first.
inline std::optional<Resources> unclaimed_room(const NodeRoom& room) {
  Resources coming = room.free + room.leaving;
  for (const Reservation& reservation : room.reservations) {
    if (!reservation.is_firm()) continue;
    if (!reservation.ask->size().fits_in(coming)) return std::nullopt;
    coming -= reservation.ask->size();
  }
  return coming;
}

}  // namespace troupe
