#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/ask.hpp"

// Why asks wait. These are facts; the runtime puts them into words.
namespace troupe {

// What keeps an ask off a node, other than a constraint.
enum class NodeState : std::uint8_t { TooSmall, Drained, Full, Reserved };

using Obstacle = std::variant<NodeState, NodeRule>;

// An application, and how much it uses of the resource that an ask lacks.
struct Holder {
  std::string application;
  Amount amount = 0;
};

// The first thing that keeps an ask waiting. Which fields are set depends on the code.
struct Reason {
  enum class Code : std::uint8_t {
    QueueMax,
    UserLimit,
    GroupLimit,
    MaxApplications,
    NeverFits,
    NoRoom,
    Constraints,
    GangIncomplete,
    AwaitingRelease,
    BackOff,
    QueueStopped,  // a reload has made its queue a parent, or put it below a leaf
    Held,          // by `user`, or with `queue`
    Cancelled,     // by `user`; its pods are being ended
    Next,          // nothing is in its way, and the next round places it
  };

  // How far an ask is from fitting a limit or a node. With no resource, the numbers count applications.
  struct Gap {
    std::optional<ResourceType> resource;
    Amount limit = 0;
    Amount used = 0;
    Amount asked = 0;
    Amount held = 0;  // the part of `used` that is held for asks that await victims

    Amount missing() const { return used + asked - limit; }
    bool operator==(const Gap&) const = default;
  };

  struct Gang {
    std::size_t placed = 0;
    std::size_t needed = 0;
    // What the numbers count.
    enum class Of : std::uint8_t {
      Placeholders,
      Members,       // and the placeholders that are placed with them
      Replacements,  // `placed` is how many members are left
      Arrivals,      // `placed` is how many members exist so far, or have a placeholder
    };
    Of of = Of::Placeholders;

    bool operator==(const Gang&) const = default;
  };

  Code code = Code::Next;
  std::string queue;  // the queue that sets the limit
  std::string user;
  std::string group;
  std::string node;  // the node that the gap is measured on, or that the ask has reserved or requires
  std::optional<Gap> gap;
  std::map<Obstacle, std::size_t> nodes;    // how many nodes have each obstacle as their first
  std::string device_error;                 // with NodeRule::DeviceError
  std::vector<ResourceType> spent_flavors;  // with NodeRule::Flavor: the flavored types that have too little left
  std::optional<Gang> gang;
  std::string held_for;          // the gang for which the room that this ask could use is set aside
  Time estimated_start = never;  // of that gang, or of the ask's own gang
  Time until = never;            // the placeholder timeout, or the end of a back-off

  bool is_quota() const { return code == Code::QueueMax || code == Code::UserLimit || code == Code::GroupLimit; }
  bool is_hold() const { return code == Code::Held || code == Code::Cancelled; }
  bool is_limit() const { return is_quota() || code == Code::MaxApplications; }
  bool operator==(const Reason&) const = default;
};

using ReasonPtr = std::shared_ptr<const Reason>;

// Whether two reasons have the same code, queue, user, group and resource type, whatever their numbers.
bool have_one_cause(const Reason& left, const Reason& right);

struct Advice;
struct PreemptionReport;
struct StartEstimate;

// The asks of one application that wait for the same thing. The numbers are those of the one that lacks the least.
struct SharedReason {
  ReasonPtr reason;
  std::size_t asks = 0;
  AskPtr ask;                                          // the one that lacks the least
  std::vector<Holder> holders;                         // of the resource, the largest first
  std::shared_ptr<const Advice> advice;                // for `ask`; null if waiting is the only remedy
  std::shared_ptr<const PreemptionReport> preemption;  // for `ask`; null if no eviction could concern it
};

// Why one application's asks wait.
struct Explanation {
  std::string application;
  std::string queue;
  std::vector<SharedReason> reasons;  // in the order of the asks
  std::size_t position = 0;           // in its queue's order, from 1; 0 if it has no ask there
  std::size_t waiting_in_queue = 0;
  std::shared_ptr<const StartEstimate> start;  // null if running-time limits have nothing to say
};

struct WaitingTotal {
  std::size_t applications = 0;
  std::size_t asks = 0;
};

}  // namespace troupe
