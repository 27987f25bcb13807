#include "runtime/kubernetes/shim/claim_users.hpp"

#include <algorithm>

namespace troupe::kube {
namespace {

UserRank user_rank_of(const TrackedPod& tracked) {
  if (tracked.node().empty()) return UserRank::Waiting;
  return tracked.pod->ours() ? UserRank::OursWithNode : UserRank::ForeignWithNode;
}

}  // namespace

void ClaimUsers::update(const TrackedPodPtr& tracked, std::vector<std::string> claims) {
  DeviceRecord& record = *tracked->devices;
  const UserRank rank = user_rank_of(*tracked);
  for (const std::string& claim : record.used) {
    if (std::ranges::count(claims, claim) == 0) move(tracked, claim, std::nullopt);
  }
  for (const std::string& claim : claims) {
    if (rank != record.rank || std::ranges::count(record.used, claim) == 0) move(tracked, claim, rank);
  }
  record.used = std::move(claims);
  record.rank = rank;
}

void ClaimUsers::move(const TrackedPodPtr& tracked, const std::string& claim, std::optional<UserRank> rank) {
  Users& users = users_[claim];
  const auto first = [&] { return users.empty() ? Users::key_type() : users.begin()->first; };
  const Users::key_type first_before = first();
  users.erase({tracked->devices->rank, tracked->arrival});
  if (rank) users.emplace(std::pair(*rank, tracked->arrival), tracked);
  if (first() != first_before) {
    for (const auto& [place, user] : users) {
      if (user != tracked) context_.mark_dirty(user);
    }
  }
  if (users.empty()) users_.erase(claim);
  context_.mark_pools_dirty(claim);  // whether its devices are pinned depends on its users
}

bool ClaimUsers::pays_for(const TrackedPod& tracked, const std::string& claim) const {
  const auto& [place, first] = *users_.at(claim).begin();
  if (first.get() == &tracked) return true;
  if (place.first != UserRank::Waiting) return false;
  const Submission* submission = submission_of(tracked);
  if (submission == nullptr || !submission->gang) return true;
  return !submission->gang->roster.contains(tracked) || !submission->gang->roster.contains(*first);
}

std::vector<TrackedPodPtr> ClaimUsers::placed_users_of(const std::string& claim) const {
  std::vector<TrackedPodPtr> placed;
  const Users* users = find_in(users_, claim);
  if (users == nullptr) return placed;
  for (const auto& [place, user] : *users) {
    if (place.first == UserRank::Waiting) break;
    placed.push_back(user);
  }
  return placed;
}

}  // namespace troupe::kube
