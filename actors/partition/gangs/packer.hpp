#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "actors/partition/directory.hpp"
#include "actors/partition/gangs/whole_gang.hpp"

namespace troupe {

// A node as a gang may find it, now or later.
struct Berth {
  NodeSlot node = 0;
  Resources room;
  Resources ready;  // the part of that which is free, or being released
};

// Where each member of a gang goes.
using Packing = std::vector<std::pair<const WaitingAsk*, NodeSlot>>;

// Finds more room when a packing is stuck.
class RoomMaker {
 public:
  RoomMaker() = default;
  RoomMaker(const RoomMaker&) = delete;
  RoomMaker& operator=(const RoomMaker&) = delete;
  virtual ~RoomMaker() = default;

  // Enlarges the berth until the ask fits, or leaves it as it was and returns false.
  virtual bool make_room(const Ask& ask, Berth& berth) = 0;
  // The packing has failed, and what was done for it is void.
  virtual void start_over() = 0;
};

// Fits a whole gang into berths, within one value of its topology if it has one. It changes nothing.
//
// Packing is NP-hard, so this is greedy: the largest members first, by the preference and then by best fit. It is
// exact for a gang of equal members without rules about peers.
class Packer {
 public:
  enum class Preference : std::uint8_t {
    NodeOrder,  // and the tightest domain
    ReadyRoom,
    LaterRoom,
    BestFit,
  };

  Packer(Directory& directory, const WholeGang& gang, RoomMaker* maker = nullptr)
      : directory_(directory), gang_(gang), maker_(maker) {}

  std::optional<Packing> pack(std::vector<Berth> berths, Preference preference);

 private:
  struct Attempt;

  std::vector<std::vector<Berth>> by_domain(std::vector<Berth> berths, Preference preference) const;
  bool has_total(const std::vector<Berth>& berths) const;
  std::optional<Packing> attempt(std::vector<Berth> berths, Preference preference);
  void place_run(Attempt& attempt, std::span<const WaitingAsk* const>& rest);
  bool admits(const Ask& ask, NodeSlot node) const;
  double cost_of(const Berth& berth, const Resources& size, Preference preference) const;

  Directory& directory_;
  const WholeGang& gang_;
  RoomMaker* maker_;
};

// Of the positive amounts.
Resources sum_of(const std::vector<Berth>& berths, Resources Berth::* part);

// The nodes that are not reserved, with the room that they have now.
std::vector<Berth> free_berths(const NodeIndex& nodes);

}  // namespace troupe
