#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "actors/planner/model/queue_index.hpp"
#include "messages/user.hpp"

namespace troupe {

enum class LimitId : std::uint64_t {};

// What one user, or one group, may use and does use below one queue that has a limit for it.
struct LimitUsage {
  using Key = std::tuple<QueueId, bool, std::string>;  // the queue, whether it is a group's, the name

  Key key;
  Resources max_resources;
  std::uint64_t max_applications = 0;
  Resources usage;
  std::uint64_t applications = 0;
  Resources awaiting;       // held for asks that wait for their victims
  std::size_t members = 0;  // live applications that are subject to it
};

// The user and group limits that one application is subject to.
struct Charges {
  std::string group;  // empty if it is charged to none
  std::vector<LimitId> limits;
};

// User and group usage, kept only where a limit applies.
class LimitUsages {
 public:
  // The group that an application in `leaf` is charged to; `*` is a pool of its own.
  static std::string choose_group(const QueueIndex& queues, QueueId leaf, const User& user);
  // Whether one of the limits of this application's group is missing from `queues`, after a reload.
  bool lost_a_group_limit(const QueueIndex& queues, const Charges& charges) const;

  Charges join(const QueueIndex& queues, QueueId leaf, const std::string& user, std::string group);
  // Replaces an application's old offer with its new one in the usage.
  void exchange(const Charges& charges, const ApplicationOffer& before, const ApplicationOffer& after);
  void leave(const Charges& charges);

  const LimitUsage& at(LimitId id) const { return usages_.at(id); }
  const std::map<LimitUsage::Key, LimitId>& ids() const { return ids_; }

 private:
  void join(Charges& charges, LimitUsage::Key key, const Limit* limit);

  IdSource<LimitId> id_source_;
  std::map<LimitUsage::Key, LimitId> ids_;
  absl::node_hash_map<LimitId, LimitUsage> usages_;
};

}  // namespace troupe
