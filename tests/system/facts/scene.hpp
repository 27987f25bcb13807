#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/system/facts/gang_runs.hpp"

namespace troupe::system_simulation {

enum class Stage : std::uint8_t {
  Absent,
  Waiting,
  Nominated,
  Running,
  Noticed,  // a victim that has not been deleted yet
  Leaving,
  Overdue,  // it has outstayed its grace period by a minute
};

// Which way to decide what the API server leaves open, such as times that pods carry in whole seconds.
enum class Certainty : std::uint8_t { Surely, Possibly };

using Pods = std::vector<const Pod*>;
// A node's name for each pod of an ask.
using Placement = std::vector<std::string>;

struct PodState {
  // Whether it has room once the leaving pods have gone and the nominated ones are bound.
  bool stays() const { return stage == Stage::Nominated || stage == Stage::Running || stage == Stage::Overdue; }
  bool waits() const { return stage == Stage::Waiting || stage == Stage::Nominated; }

  const Pod* pod;
  Stage stage = Stage::Absent;
  std::string node;
  std::string queue;  // empty: it is not Troupe's, or is rejected, or its queue is open
  std::string user;
};

// The cluster at one moment, as a value on which evictions can be tried. An *ask* is the pods that are placed together.
struct Scene {
  Scene(const World& world, const Charges& charges, const GangRuns& gangs);

  // Absent if the scene does not have the pod.
  PodState state_of(const Pod& pod) const;
  void set(const PodState& state);
  Scene with(const Pods& some, Stage stage) const;
  Scene with_placed(const Pods& ask, const Placement& placement) const;
  Pods pods_that(const std::function<bool(const PodState&)>& test) const;

  // These count the pods that stay.
  Amount usage_of(const std::string& queue) const;
  Amount room_on(const std::string& node) const;
  // How many more members the gang needs for its minimum.
  std::size_t lacking_members(const Job& job) const;
  // Whether it is an indivisible gang that runs below its minimum, for which room may be held unseen.
  bool is_degraded(const Job& job) const;

  // All that the nodes' labels, taints and cordons allow.
  std::vector<Placement> placements_of(const Pods& ask) const;
  bool fits_nodes(const Pods& ask, const Placement& placement, Certainty certainty) const;
  bool fits_maximums(const Pods& ask, Certainty certainty) const;
  bool fits(const Pods& ask, const Placement& placement, Certainty certainty) const {
    return fits_nodes(ask, placement, certainty) && fits_maximums(ask, certainty);
  }
  bool surely_fits_somewhere(const Pods& ask) const;

  const GangRuns* gangs;
  Time time;
  Time next_change = never;  // when time alone next changes who is overdue, or who may evict or be evicted
  bool is_clear = true;      // the queue of each pod that has or may get room is known
  std::shared_ptr<const Queues> queues;
  std::vector<Node> nodes;  // those that exist
  std::vector<PodState> pods;
};

// When a pod that has been deleted no longer counts as leaving.
Time overdue_time(const Pod& pod);
Amount size_of(const Pods& pods);
std::string names_of(const Pods& pods);
// As pods carry it.
inline Time in_whole_seconds(Time time) { return std::chrono::floor<std::chrono::seconds>(time); }

}  // namespace troupe::system_simulation
