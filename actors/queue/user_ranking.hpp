#pragma once

#include <string>

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "actors/queue/past_use_meter.hpp"
#include "messages/offers.hpp"

namespace troupe {

// The past use of a leaf's users, and the order in which those that wait are served.
//
// Past use moves with time, but a sorted list needs keys that stand still. So each waiting user has a key, and all keys
// are given anew only when they no longer have the order of the past uses.
class UserRanking {
 public:
  UserRanking(Duration half_life, std::size_t chunk_size, Time now)
      : half_life_(half_life), keyed_(now), listed_(chunk_size) {}

  // Call it first for each batch of work.
  void begin(Duration half_life, Shape capacity, Time now);
  void resume(const QueuePast& saved);
  void exchange(const std::string& name, const ApplicationOffer& before, const ApplicationOffer& after, bool reported);
  double key_of(const std::string& name) const {
    const auto known = users_.find(name);
    return known == users_.end() ? 0 : known->second.key;
  }
  // Returns whether the keys have changed.
  bool rank();
  void fill(QueuePast& past);

 private:
  struct User {
    PastUseMeter meter;
    Resources allocated;
    std::size_t waiting = 0;  // applications
    double key = 0;
    UserPastPtr listed;
  };
  struct ByName {
    bool operator()(const UserPastPtr& left, const UserPastPtr& right) const { return left->user < right->user; }
  };

  User& user_named(const std::string& name);
  void relist(const std::string& name, User& user);
  double share_of(const User& user) const { return user.meter.use().share_of(*capacity_, now_); }
  void drop_faded();

  Duration half_life_;
  Shape capacity_;
  Time now_;
  Time keyed_;   // a key is a share as it would have been then
  Time ranked_;  // when the keys were last checked
  bool has_newcomer_ = false;
  absl::node_hash_map<std::string, User> users_;
  absl::flat_hash_set<User*> waiting_;
  SortedChunks<UserPastPtr, NoSummary, ByName> listed_;
  std::size_t users_after_drop_ = 0;
};

}  // namespace troupe
