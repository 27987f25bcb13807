#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <variant>

#include <absl/container/inlined_vector.h>

#include "actors/planner/draft/flavor_quota.hpp"

// A trigger is a change that could give another answer to an ask that has just got nothing. A step that can name all
// such changes spares the ask a look after any other.
namespace troupe {

enum class Happening : std::uint8_t {
  ConstraintsEased,   // a peer, a port or a node's traits have changed
  ProtectionChanged,  // other room or quota is held for the first gang
};

// Any change to a reserved node, a queue or a limit.
using Subject = std::variant<NodeSlot, QueueId, LimitId, Happening>;

// An open node has room for an ask.
struct RoomTrigger {
  enum class When : std::uint8_t { Now, Ever };  // `Ever`: once all that can end has ended

  using Key = std::tuple<Resources, When, std::uint64_t>;  // with the kind of filter

  Shape size;
  When when = When::Now;
  // The rest is set only if the ask's filter rules out some nodes.
  AskPtr ask;
  FlavorQuota flavors;
  std::uint64_t filter_kind = 0;
  bool depends_on_allocations = false;
  std::optional<LabelHash> label;  // that the node must have
};

// A test passes. Those with equal keys are taken to be the same.
struct TestTrigger {
  using Key = std::tuple<const void*, ResourceType, Amount>;

  Key key;
  std::weak_ptr<const void> owner;  // the trigger fires once this has gone
  std::function<bool(Draft&)> passes;
  QueueId queue{};  // if set, only a change to this queue can make it pass
};

// Whether what fired a trigger is still to be had.
struct Recheck {
  std::variant<RoomTrigger::Key, TestTrigger::Key> key;
  std::function<bool(Draft&)> passes;
};

using Trigger = std::variant<Subject, RoomTrigger, TestTrigger>;
using Triggers = absl::InlinedVector<Trigger, 2>;

// Each of these adds the triggers for one obstacle.

// `size` does not fit the headroom of the leaf or of an ancestor. `held` is as for QueueDraft::has_headroom.
void await_headroom(const QueueDraft& leaf, const Resources& size, const Resources& held, Triggers& triggers);
// The same, or it does not fit a limit of the application's user or group.
void await_quota(const ApplicationDraft& application, const Resources& size, const Resources& held, Triggers& triggers);
// A `maxapplications` stops an application of this leaf that has not started.
void await_slot(const QueueDraft& leaf, Triggers& triggers);
// One stops this application.
void await_slot(const ApplicationDraft& application, Triggers& triggers);
// The answer may depend on any of the application's quotas and limits.
void await_any_quota(const ApplicationDraft& application, Triggers& triggers);
// No open node will do for the ask, whose filter is restricted by `flavors`.
void await_room(const ApplicationDraft& application, const AskPtr& ask, const NodeFilter& filter,
                const FlavorQuota& flavors, RoomTrigger::When when, Triggers& triggers);
// Whether `await_room` names every change that could let the ask pass its filter on some open node.
bool can_await_room(const Ask& ask, const NodeFilter& filter, const Draft& draft);

}  // namespace troupe
