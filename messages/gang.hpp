#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "messages/time.hpp"

namespace troupe {

inline constexpr std::int64_t max_members = 100'000;

// A number of pods for each task group. Pods with no task group count under the empty name.
class Headcount {
 public:
  std::int64_t operator[](std::string_view group) const;
  std::int64_t total() const { return total_; }
  bool empty() const { return counts_.empty(); }
  auto begin() const { return counts_.begin(); }
  auto end() const { return counts_.end(); }

  void add(std::string_view group, std::int64_t count);
  friend Headcount operator+(Headcount left, const Headcount& right) {
    for (const auto& [group, count] : right) left.add(group, count);
    return left;
  }
  bool operator==(const Headcount&) const = default;

 private:
  std::map<std::string, std::int64_t, std::less<>> counts_;  // none is zero
  std::int64_t total_ = 0;
};

// The members that a gang lacks.
struct Shortfall {
  Headcount by_group;
  std::int64_t of_any_group = 0;

  std::int64_t total() const { return by_group.total() + of_any_group; }
  bool empty() const { return total() == 0; }
  // Whether a member of this task group would make it smaller.
  bool wants(std::string_view group) const { return of_any_group > 0 || by_group[group] > 0; }
  // Counts in one such member, if it is wanted.
  bool take(std::string_view group);
};

// How many members of a gang must run together.
struct GangMinimum {
  std::int64_t members = 0;  // in all; zero if there is no minimum
  Headcount by_group;        // these add up to no more than `members`
  Headcount succeeded;       // members that have done their work; they still count

  // Whether pods of this task group are members. If the task groups make up the whole minimum, other pods are not.
  bool counts(std::string_view group) const { return members > by_group.total() || by_group[group] > 0; }
  // What is lacking with these pods and the succeeded ones.
  Shortfall lack_with(const Headcount& pods) const;

  bool operator==(const GangMinimum&) const = default;
};

// How an application's gang is kept whole from its start to its end. Without these, only its placeholders are placed as
// a gang.
struct GangRules {
  // With no minimum, the placeholders that make up the application's declared total give it.
  GangMinimum minimum;
  // It is evicted whole or not at all, and is repaired when it loses a member.
  bool indivisible = false;
  // It had been given its room when the scheduler last stopped, so it goes before other work.
  bool was_starting = false;

  bool operator==(const GangRules&) const = default;
};

using GangRulesPtr = std::shared_ptr<const GangRules>;

// The clocks of a gang that its pods do not carry. A restart has to guess them, but a what-if's copy is told.
struct GangClocks {
  Time first_since = never;  // if it is the first gang
  Time holds_until;          // the room of lost members
  Time degraded_since;
  Time last_recovered_start;
};

// How a gang that has started stands against its minimum.
struct GangStrength {
  std::int64_t present = 0;  // members that run or have succeeded, and placeholders for those to come
  std::int64_t minimum = 0;

  bool degraded() const { return present < minimum; }
  bool operator==(const GangStrength&) const = default;
};

}  // namespace troupe
