#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "messages/devices/device_needs.hpp"
#include "messages/shape.hpp"

namespace troupe::kube {

// What a pod's ResourceClaims add to its ask.
struct DeviceDemand {
  Shape size;                                  // all of it, with the devices that the pod pays for
  std::shared_ptr<const DeviceNeeds> needs;    // null once it has them all
  std::shared_ptr<const DeviceClaims> claims;  // null if it uses none
  std::vector<std::string> uids;               // of those claims; empty for one that is to be created
  std::vector<NodeChoice> reach;

  bool has_devices() const { return uids.size() > (needs ? needs->claims.size() : 0); }
};

// Who comes first among the pods of a claim.
enum class UserRank : std::uint8_t { OursWithNode, ForeignWithNode, Waiting };

// What the shim remembers about a pod that has to do with devices.
struct DeviceRecord {
  // Kept by DeviceDemands. The demand stands still from the pod's placement until its claims are written.
  DeviceDemand demand;
  std::string extended_claim;  // its key, if the pod may have one
  bool has_flaw = false;       // it is blocked by a selector that cannot be evaluated

  // Kept by ClaimUsers.
  std::vector<std::string> used;
  UserRank rank = UserRank::Waiting;

  // Kept by the DeviceBinder, for the latest placement.
  std::shared_ptr<const DevicePicks> picks;
  Time placed{};
  Time timer{};                       // when a timer will look at the pod again
  std::vector<std::string> reserved;  // the claims that were seen to be reserved for it
  std::string awaited_condition;      // of one of its devices
  enum class Naming : std::uint8_t { Due, Sent, Done };
  Naming naming = Naming::Due;  // the write of its extended claim's name to the pod's status
  bool may_name_claim = false;  // such a write may have landed, in this placement or an earlier one

  // Kept by both the DeviceBinder and the ClaimReleaser.
  std::set<std::string> written;  // the claims that this process has created, allocated or reserved for the pod
  bool keeps_devices = false;     // a write has failed, and the next attempt uses what is there
};

}  // namespace troupe::kube
