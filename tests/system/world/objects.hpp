#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tests/system/world/job.hpp"

namespace troupe::system_simulation {

struct Node {
  std::string name;
  Amount capacity;
  std::string zone;
  bool tainted = false;
  bool cordoned = false;
  bool exists = true;
  Time changed{};
  Time lost{};  // the last time
};

// How nodes offer their GPUs, and how pods ask for them.
enum class GpuKind : std::uint8_t {
  Advertised,
  Extended,  // as DRA devices, which pods ask for by an extended resource
  Claimed,   // or through claims
};

using DeviceName = std::pair<std::string, std::string>;  // its node, and its name there

// Why a pod stopped waiting or running.
enum class Ending : std::uint8_t {
  None,
  Succeeded,
  Crashed,  // or refused by its kubelet
  Deleted,
  DeletedByTroupe,
  FailedByTroupe,
};

// What the API server holds about a pod, and since when. It is kept after the pod has gone.
struct Pod {
  bool ours() const { return job->ours(); }
  bool exists() const { return gone == never; }
  // Neither terminating nor finished.
  bool active() const { return left == never; }
  bool waits() const { return active() && node.empty(); }
  bool runs() const { return active() && !node.empty(); }
  bool holds_room() const { return !node.empty() && freed == never; }
  // What it was last told about its eviction.
  const std::string& last_word() const { return marked_as_victim ? victim_message : victim_event; }

  std::string name;
  const Job* job = nullptr;  // for a placeholder, that of the pod that owns it
  Role role = Role::Worker;
  Amount size;
  Needs needs;
  bool placeholder = false;
  std::string owner_pod;  // the UID of the pod with which it is garbage-collected

  std::size_t index = 0;  // among all pods that ever were
  std::string uid;
  std::string node;
  std::string nominated_node;
  std::string condition;  // the reason of PodScheduled=False
  std::string message;    // of that condition
  std::string failure;    // status.reason
  Ending ending = Ending::None;
  bool marked_as_victim = false;
  std::string victim_message;  // of the condition DisruptionTarget
  std::string victim_event;    // the note of the last event about its eviction
  bool warned = false;         // has had a Warning event about its gang
  std::string claim;           // the name of its ResourceClaim, if it has had one
  std::vector<DeviceName> devices;
  bool has_reservation = false;

  Time created = never;
  Time ungated = never;
  Time bound = never;
  Time chosen = never;            // it became a victim, with or without notice
  std::vector<Time> ever_chosen;  // also for evictions that were called off
  Time noticed = never;           // it got the annotation troupe/evictAt that it has now
  Time evict_at = never;          // by that annotation
  Time left = never;              // it began to terminate, or finished
  Time freed = never;             // it finished, or went
  Time gone = never;
};

enum class PodEvent : std::uint8_t {
  Created,
  Ungated,
  Bound,
  Started,
  Nominated,
  Noticed,
  Spared,
  Marked,
  ClaimChanged,
  Left,
  Freed,
  Gone
};

// Sees each change in the API server just after it is made. It must not change anything there before it returns.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void observe(const Pod&, PodEvent) {}
  virtual void observe_node(const Node&) {}
};

}  // namespace troupe::system_simulation
