#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include <absl/container/flat_hash_set.h>

#include "runtime/kubernetes/shim/gang_roster.hpp"

namespace troupe::kube {

// The placeholders that one task group has, or is about to.
struct PlaceholderSet {
  absl::flat_hash_set<const TrackedPod*> present;
  absl::flat_hash_set<const TrackedPod*> bound;
  absl::flat_hash_set<std::string> requested;  // names that the watch has not shown yet
};

// The gang of one submission.
struct TrackedGang {
  using MemberState = GangRoster::MemberState;

  PodPtr source;  // the pod that declares it: the originator, unless that declares none
  GangRules rules;
  GangRulesPtr sent;  // what the core has
  GangRoster roster;
  bool runs = false;         // a member runs, or is being bound
  bool started = false;      // that, or enough members have succeeded
  bool has_started = false;  // any of its pods, ever
  std::uint32_t run = 0;     // changes with `started` or `held`, so that the timers of an earlier run can tell

  // Kept by Placeholders.
  std::map<std::string, PlaceholderSet> placeholder_sets;  // by task group
  std::optional<Backoff> backoff;
  Time create_after{};         // no placeholder is created before then
  Time create_timer{};         // when the timer for that fires
  std::string refusal;         // why the API server refuses them, if it does
  Time refused_since = never;  // and since when
  bool refused_for_good = false;

  std::int64_t gated = 0;   // members that it needs in order to start, and that are behind scheduling gates
  ReasonPtr reason;         // why a placeholder waits, as the core last said
  bool held = false;        // as the core last said
  bool falls_back = false;  // a timer was set at which this Soft gang is dissolved
  bool status_refresh_due = false;
  bool stall_check_due = false;
  bool is_marked = false;  // a waiting member has a mark, or is being given one
  bool marking = false;    // the mark that ends Reserving is being written

  Shortfall lack_with(const Headcount& pods) const { return rules.minimum.lack_with(pods); }
  bool any_member_in(const Headcount& pods) const {
    return std::any_of(pods.begin(), pods.end(), [&](const auto& each) { return rules.minimum.counts(each.first); });
  }
  Headcount bound_placeholders() const {
    Headcount count;
    for (const auto& [group, set] : placeholder_sets) count.add(group, static_cast<std::int64_t>(set.bound.size()));
    return count;
  }
  // Whether pods wait for the gang to start. Those that are no members do not while another pod runs.
  bool is_starting() const {
    if (started) return false;
    const Headcount waiting = roster.unstarted();
    return roster[MemberState::Started].empty() ? !waiting.empty() : any_member_in(waiting);
  }
};

}  // namespace troupe::kube
