#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "messages/application_state.hpp"
#include "runtime/kubernetes/shim/tracked_gang.hpp"

namespace troupe::kube {

using PodSet = absl::btree_set<TrackedPodPtr, ByArrival>;

// One submission of an application to the core. If the core ends it while pods remain, another follows.
struct Submission {
  enum class Stage : std::uint8_t {
    Reserving,  // real pods wait until every placeholder is bound
    Open,       // the core has the real pods
    Dissolved,  // the gang is given up, and real pods wait only until its placeholders are gone
    Failed,     // new pods wait for the next application of this ID
  };

  PodPtr originator;  // has the gang's definition, which may come from a placeholder
  Stage stage = Stage::Open;
  std::unique_ptr<TrackedGang> gang;  // null if no pod has declared one
  bool draining = false;              // Dissolved, and some placeholders still exist

  Acts acts;  // those that the core has
  bool accepted = false;
  bool has_asked = false;
  ApplicationState state = ApplicationState::New;
};

// What people have done to one application.
struct TrackedActs {
  std::set<std::string> keys;         // of operators' records that are about it
  std::optional<Act> own;             // the latest from its pods' annotations
  std::weak_ptr<TrackedPod> carrier;  // a pod that has that one, or is being given it
  Acts in_force;

  bool is_cancelled() const { return in_force.of_hold && in_force.of_hold->kind == Act::Kind::Cancel; }
};

// An application ID, a namespace and an owner. ApplicationGrouper says which parts count.
using GroupingKey = std::tuple<std::string, std::string, std::string>;

// The pods that share an application. It lasts from the first pod until none is left.
struct TrackedApplication : std::enable_shared_from_this<TrackedApplication> {
  std::string name;  // in the core; empty if another has taken it, or if there were only placeholders
  std::vector<GroupingKey> keys;
  absl::flat_hash_map<std::string, std::size_t> real_by_namespace;  // how many real pods it has in each namespace
  PodSet real;
  PodSet placeholders;
  std::shared_ptr<Submission> submission;  // null while the core does not have the application
  Time emptied{};                          // when it last lost a pod and had no real one left
  bool cleared = false;                    // all its placeholders are being deleted
  bool dirty = false;
  std::unique_ptr<TrackedActs> acts;  // null if nobody has acted on it

  std::optional<AdmissionRecord> record;  // what its pods are bound with, or were before a restart
  bool was_submitted = false;             // by this process
  bool in_recovery = false;  // it is in the recovery queue, which has no limits, so no waiting pod may join
};

// Null unless the core has the pod's application.
inline const Submission* submission_of(const TrackedPod& tracked) {
  return tracked.app == nullptr ? nullptr : tracked.app->submission.get();
}

inline bool is_in_roster(const TrackedPod& tracked) {
  const Submission* submission = submission_of(tracked);
  return submission != nullptr && submission->gang && submission->gang->roster.contains(tracked);
}

using TrackedApplicationPtr = std::shared_ptr<TrackedApplication>;

}  // namespace troupe::kube
