#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/act.hpp"
#include "messages/ask.hpp"
#include "messages/configuration.hpp"
#include "messages/devices/device_inputs.hpp"
#include "messages/gang.hpp"
#include "messages/notices.hpp"
#include "messages/past_use.hpp"
#include "messages/user.hpp"

// The inputs that a shim sends to the scheduler.
namespace troupe {

struct AddNode {
  std::string node;
  Tags attributes;
  Shape capacity;
  bool drained = false;
  NodeTraitsPtr traits;  // null if it has none
};

struct RelabelNode {
  std::string node;
  NodeTraitsPtr traits;
};

struct ResizeNode {
  std::string node;
  Shape capacity;
};

struct DrainNode {
  std::string node;
  bool drained = true;
};

struct RemoveNode {
  std::string node;
};

inline constexpr Duration default_placeholder_timeout = std::chrono::minutes(15);

struct ApplicationSpec {
  std::string name;
  std::string queue;
  User user;
  Tags tags;
  Resources gang;  // the placeholders' total; empty if it is no gang
  // On a placeholder timeout, a hard gang fails, and a soft one goes on as an ordinary application.
  bool hard = false;
  Duration placeholder_timeout{};       // not positive: the default
  Duration max_runtime{};               // from its first allocation; not positive: unknown
  bool first_pod_has_deadline = false;  // which stands in for `max_runtime` while every other pod has one too
  std::string topology;                 // the node label or attribute within one value of which the gang must land
  std::vector<std::string> preferred_topology;  // such labels to try, the narrowest first
  GangRulesPtr gang_rules;                      // as submitted; null unless it has GangRules
  bool backfilled = false;                      // it runs already, on room that was lent to it
  std::optional<Time> created;
  // It must be accepted, in the recovery queue if need be, as when its pods run already.
  bool forced = false;
  Quota queue_quota;    // what its tags give a dynamic queue
  std::string refusal;  // set if the runtime found the request invalid

  bool stores_admission = false;     // the shim wants it with each Placed
  bool renews_placeholders = false;  // the shim asks again for a placeholder that the scheduler takes away
  AdmissionPtr admission;            // from before a restart; it takes the place of the placement rules
  Time since = never;    // its age in line counts from here, if that is earlier than its submission and asks
  Time started = never;  // its first allocation, if that was before a restart
  std::shared_ptr<const GangClocks> gang_clocks;  // null except in a what-if

  Duration whole_placeholder_timeout() const {
    return placeholder_timeout > Duration() ? placeholder_timeout : default_placeholder_timeout;
  }
};

using ApplicationSpecPtr = std::shared_ptr<const ApplicationSpec>;

struct AddApplication {
  ApplicationSpecPtr spec;
};

// Changes a live application's gang. Null rules make it an ordinary application.
struct SetGangRules {
  std::string application;
  GangRulesPtr rules;
};

// Holds, releases, promotes or cancels a live application.
struct ActOn {
  std::string application;
  Act act;
  bool fails_it = false;  // for a cancellation: nobody else ends its pods, so the scheduler releases them
};

struct RemoveApplication {
  std::string application;
  bool completes = false;  // it ends as if its completing timeout had run out, and so stays in the history
};

// Adds an ask or, if a node is named, an allocation that runs already. For a known key, it updates the size and traits.
struct PutAllocation {
  std::shared_ptr<Ask> ask;  // the only reference, until the partition has filled it in
  std::string node;
  EvictionPtr eviction;  // one that was decided for the allocation before a restart
  // After a restart: since when the allocation has counted against its queues' maximums as they are now.
  Time counts_since = never;
  std::string nominated_node;   // after a restart: the node on which the ask was waiting for its victims
  Time reserved_since = never;  // if set, it had only reserved that node, and evicted nobody
};

struct ReleaseAllocation {
  std::string application;
  std::string key;  // empty: all of the application's
  Termination type{};
};

// A PodDisruptionBudget: how many more of the allocations that name it may be evicted. Preemption tries to keep to it.
struct SetDisruptionBudget {
  std::string name;
  std::optional<std::int64_t> allowed;  // none: it is gone
};

// Gives the queues their past use from before a restart. It must come before the allocations that run.
struct RestorePastUse {
  std::shared_ptr<const PastUseTable> table;
};

// An input that the runtime could not decode. It passes through the partition so that its refusal is sent in order.
struct Unreadable {
  Notice refusal;
};

using Input = std::variant<PutAllocation, ReleaseAllocation, AddApplication, RemoveApplication, AddNode, ResizeNode,
                           RelabelNode, DrainNode, RemoveNode, SetDisruptionBudget, SetGangRules, PutDevicePool,
                           SetDeviceClasses, RestorePastUse, ActOn, Unreadable>;

// The part of one request that concerns one partition. It is applied in one round.
struct Request {
  std::string partition;
  std::vector<Input> inputs;
  bool is_of_shim = true;   // only those count in Notices::inputs_done
  bool has_sequel = false;  // the next request follows at once, and nothing may be decided between the two
};

// The rejection of `input`, for the kinds that get a verdict.
std::optional<Notice> refusal_of(Input input, std::string reason);

}  // namespace troupe
