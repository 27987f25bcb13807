#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// The pods that use each ResourceClaim, ours and foreign ones.
class ClaimUsers {
 public:
  explicit ClaimUsers(Context& context) : context_(context) {}

  // Takes the keys of all the claims that a pod with a DeviceRecord uses now.
  void update(const TrackedPodPtr& tracked, std::vector<std::string> claims);

  // A shared claim counts once, for its first pod with a node. Until it has one it counts for each waiting pod, as any
  // may be the first; but members of one gang start together.
  bool pays_for(const TrackedPod& tracked, const std::string& claim) const;
  // Those that have a node, or are being bound to one.
  std::vector<TrackedPodPtr> placed_users_of(const std::string& claim) const;

 private:
  using Users = std::map<std::pair<UserRank, std::uint64_t>, TrackedPodPtr>;  // by rank and arrival

  void move(const TrackedPodPtr& tracked, const std::string& claim, std::optional<UserRank> rank);

  Context& context_;
  absl::flat_hash_map<std::string, Users> users_;
};

}  // namespace troupe::kube
