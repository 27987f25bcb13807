#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "actors/partition/queue_directory.hpp"
#include "messages/user.hpp"

namespace troupe {

// What one user, or one group, may use and does use below one queue that has a limit for it.
struct Allowance {
  using Key = std::tuple<QueueId, bool, std::string>;  // the queue, whether it is a group's, the name

  const Key* key = nullptr;
  Resources max_resources;
  std::uint64_t max_applications = 0;
  Resources usage;
  std::uint64_t applications = 0;
  std::size_t members = 0;  // live applications that are subject to it
};

// The allowances that one application is subject to.
struct Charges {
  std::string group;  // empty if it is charged to none
  std::vector<Allowance*> allowances;
};

// User and group usage, kept only where a limit applies.
class Allowances {
 public:
  // The group that an application in `leaf` is charged to; `*` is a pool of its own.
  static std::string choose_group(const QueueEntry& leaf, const User& user);

  Charges join(const QueueEntry& leaf, const std::string& user, std::string group);
  // The same after a reload. Its group stays while it runs, unless one of that group's limits has gone.
  Charges rejoin(const QueueEntry& leaf, const User& user, const Charges& before, bool runs);
  static void exchange(const Charges& charges, const ApplicationOffer& before, const ApplicationOffer& after);
  void leave(const Charges& charges);
  const std::map<Allowance::Key, Allowance>& all() const { return allowances_; }

 private:
  void join(Charges& charges, Allowance::Key key, const Limit* limit);

  std::map<Allowance::Key, Allowance> allowances_;
};

}  // namespace troupe
