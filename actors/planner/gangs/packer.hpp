#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "actors/planner/gangs/gang.hpp"
#include "actors/planner/gangs/node_space.hpp"
#include "actors/planner/preemption/victim_chooser.hpp"

namespace troupe {

// Fits a whole gang into spaces, within one value of its topology if it has one. It leaves the draft as it was.
//
// Packing is NP-hard, so this is greedy: the largest members first, by the preference and then by best fit. It is
// exact for a gang of equal members without rules about peers.
class Packer {
 public:
  enum class Preference : std::uint8_t {
    NodeOrder,  // by the node sort policy, in the domain with the least room to spare
    // ReadyRoom prefers nodes whose room is free now, and LaterRoom those whose room is not.
    ReadyRoom,
    LaterRoom,
    BestFit,
  };

  // How a node is cleared of further victims.
  enum class Clearing : std::uint8_t { Never, ForOneMember, FirstForSeveral };

  // Lets a member that finds no room get it from victims. What is leaving then counts as gone.
  struct Eviction {
    const VictimPolicy& policy;
    const VictimSet& gone;  // chosen already; the spaces have their room
    // Called once every member has a node. It may add victims, and returns whether the packing will do.
    absl::FunctionRef<bool(VictimChooser&)> complete;
    Clearing clearing = Clearing::ForOneMember;
  };

  Packer(Draft& draft, const Gang& gang, FlavorQuota flavors, const Eviction* eviction = nullptr)
      : draft_(draft), gang_(gang), flavors_(std::move(flavors)), eviction_(eviction) {}
  // Without regard to quotas on flavors.
  Packer(Draft& draft, const Gang& gang) : draft_(draft), gang_(gang) {}

  std::optional<Packing> pack(std::vector<NodeSpace> spaces, Preference preference);
  // For spaces as they would be if all other work ended. Only the spaces' counts then keep members apart.
  void suppose_devices_free() { devices_free_ = true; }
  // The victims that the last packing needs. They are not evicted yet.
  VictimSet take_victims() { return std::move(victims_); }

 private:
  struct Attempt;
  using Members = std::span<const WaitingAsk* const>;  // of one run

  std::vector<std::vector<NodeSpace>> by_domain(std::vector<NodeSpace> spaces, Preference preference) const;
  bool has_total(const std::vector<NodeSpace>& spaces) const;
  std::optional<Packing> attempt(std::vector<NodeSpace> spaces, Preference preference, std::vector<Members>& runs);
  std::optional<Packing> attempt_again(const std::vector<NodeSpace>& spaces, Preference failed,
                                       std::vector<Members>& runs);
  void place_run(Attempt& attempt, Members& rest);
  void put_member(Attempt& attempt, const Members& rest, NodeSpace& space, const NodeFilter& filter);
  NodeSpace* clear_a_space(Attempt& attempt, const Members& rest, const NodeFilter& filter, std::size_t& next);
  static bool make_room(Attempt& attempt, const Resources& size, const NodeFilter& filter, NodeSpace& space);
  bool admits(const Ask& ask, NodeSlot node) const;
  double cost_of(const NodeSpace& space, const Resources& size, Preference preference) const;

  Draft& draft_;
  const Gang& gang_;
  FlavorQuota flavors_;
  const Eviction* eviction_ = nullptr;
  bool devices_free_ = false;
  VictimSet victims_;
};

}  // namespace troupe
