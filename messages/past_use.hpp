#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "messages/resources.hpp"
#include "messages/support/sorted_chunks.hpp"
#include "messages/time.hpp"

// What fair shares over time are judged by. docs/reference/fair-share.md gives the rules.
namespace troupe {

// Use averaged over time, in which a moment counts half as much after each half-life. Steady use tends to itself.
struct PastUse {
  using Averages = absl::InlinedVector<std::pair<ResourceType, double>, 4>;

  Duration half_life{};
  Time as_of;
  Averages averages;  // at that time
  Resources current;  // the use since then

  Averages averages_at(Time now) const;
  // Flavored types are left out, as their plain type counts the same use.
  void set_current(const Resources& use, Time now);
  // Adds use that went on for `length`, up to `as_of`.
  void add_missed(const Resources& use, Duration length);
  // The largest share of `room` that any type's average takes.
  double share_of(const Resources& room, Time now) const;
  // Whether, with no use since `as_of`, it is so small that it can be dropped.
  bool has_faded(Time now) const;
};

struct UserPast {
  std::string user;
  PastUse use;
  bool waits = false;
};

using UserPastPtr = std::shared_ptr<const UserPast>;

// One queue's part in fair shares.
struct QueuePast {
  PastUse own;                              // with no half-life, if its parent has none
  ChunkList<UserPastPtr, NoSummary> users;  // of a leaf with a half-life, by name
  Time next_ranking = never;                // when the order of its waiting users is too old to plan with
  std::size_t children = 0;                 // of a parent
  Resources children_guaranteed;
};

// By the queue's path.
using PastUseTable = std::map<std::string, std::shared_ptr<const QueuePast>>;
// By partition.
using PastUseTables = std::map<std::string, PastUseTable>;

// Where a queue stands among its siblings.
struct FairShare {
  double past_use = 0;   // as a share of its parent's room
  double fair_part = 0;  // of that room; those of all siblings add up to 1

  double ratio() const { return past_use / fair_part; }
};

// `room` is the most that the parent may use.
FairShare fair_share_of(const QueuePast& queue, const Resources& guaranteed, const QueuePast& parent,
                        const Resources& room, Time now);

// Whether a queue waits for something that it is guaranteed and does not have. Past use does not put it behind others.
bool is_owed(const Resources& guaranteed, const Resources& allocated, const Resources& pending);

}  // namespace troupe
