#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "messages/constraints.hpp"
#include "messages/ids.hpp"
#include "messages/shape.hpp"
#include "messages/tags.hpp"
#include "messages/time.hpp"

namespace troupe {

// An ask is a request for resources on one node: on Kubernetes, one pod. Once it has a node it is an Allocation. An Ask
// is immutable and shared; a resize or new traits make a new object with the same ID.
struct Ask {
  std::string key;
  std::string application;
  std::string task_group;
  std::string required_node;
  Tags tags;  // see all_tags_of()
  // The built-in shim gives these two in place of the tags that they stand for, which would take far more memory.
  std::string pod;  // `namespace/name`
  SharedLabels pod_labels;
  Shape shape;
  TraitsPtr traits;  // null if it has no constraints, and those of others ignore it
  std::int32_t priority = 0;
  std::uint32_t serial = 0;  // set by the shim, to tell apart asks that reuse a key
  // Set by the shim, to order asks of one age even if it has sent some of them again.
  std::uint32_t arrival = 0;

  // The flags are bits, which keeps an Ask in a smaller size class of the allocator.

  // It only keeps room for a gang member, until the real ask of its task group replaces it.
  bool placeholder : 1 = false;
  // The pod that started its application, such as a Spark driver.
  bool originator : 1 = false;
  bool may_be_preempted : 1 = false;
  bool may_preempt : 1 = false;
  // Another scheduler placed it. It takes room on its node, but belongs to no application or queue.
  bool foreign : 1 = false;
  bool permanent : 1 = false;  // it never ends, as a DaemonSet's pod or a static one
  // The scheduler made it, to hold the room of a gang's lost member. It is a placeholder that no shim knows.
  bool vacancy : 1 = false;
  bool nominated : 1 = false;     // a foreign pod that still waits for its victims to leave its node
  bool outside_gang : 1 = false;  // it is no member of its application's gang, whatever its task group
  bool bare : 1 = false;          // no controller would create it again after an eviction
  bool parked : 1 = false;        // it matches no node for a moment, while the shim backs off
  bool was_swapping : 1 = false;  // it may have given up its placeholder just before the scheduler last stopped
  Time started = never;           // when it got its node, if that was before the scheduler knew of it

  // The partition fills these in on arrival. It keeps a creation time that the shim gave.
  Time created = never;
  AskId id{};
  ApplicationId owner{};
  QueueId queue{};
  // Its size with the flavored types of the node on which it runs or awaits victims. Null if there are none.
  Shape flavored;

  const Resources& size() const { return *shape; }
  // What quotas count it as. A node's room counts its size.
  const Resources& charge() const { return flavored ? *flavored : *shape; }
  // A placeholder has none, as it stands for a pod that may have any.
  Duration deadline() const { return traits && !placeholder ? traits->deadline : no_limit; }
};

using AskPtr = std::shared_ptr<const Ask>;

// Breaks ties between asks: the one that came first has the less.
inline std::pair<std::uint32_t, AskId> arrival_of(const Ask& ask) { return {ask.arrival, ask.id}; }

// The order of an application's asks: higher priority first, then older.
inline bool goes_before(const Ask& left, const Ask& right) {
  return std::tuple(right.priority, left.created, arrival_of(left)) <
         std::tuple(left.priority, right.created, arrival_of(right));
}

// Its `tags`, and those that its `pod` and `pod_labels` stand for.
Tags all_tags_of(const Ask& ask);
// `namespace/name`, as a Kubernetes shim gives it. Empty if there is none.
std::string pod_name_of(const Ask& ask);
// What people know the ask by: its pod's name, or else its key.
std::string display_name_of(const Ask& ask);

// Why an ask or an allocation is released.
enum class Termination : std::uint8_t {
  StoppedByShim,
  Timeout,
  Preempted,
  PlaceholderReplaced,
  FailedToStart,  // sent only by the shim: the allocation becomes a waiting ask again
};

}  // namespace troupe
