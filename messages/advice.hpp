#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/reasons.hpp"

// What would let a waiting ask run. A Reason names the first obstacle; Advice covers them all.
namespace troupe {

// What must change on the node that is closest to taking the ask.
struct NodeAdvice {
  std::string node;      // empty if only a new node would do
  bool is_tied = false;  // no new node would do
  bool drained = false;
  std::optional<NodeCondition> condition;  // one that the ask does not tolerate, other than a cordon
  std::vector<NodeRule> rules;             // that the node fails
  Resources at_most;                       // the node's capacity, in the types of which the ask wants more
  Resources to_free;                       // what must be freed for the ask, once it is cut down to `at_most`

  bool is_ready() const {
    return !node.empty() && !drained && !condition && rules.empty() && at_most.empty() && to_free.empty();
  }
};

// The room that a gang's waiting placeholders lack.
struct GangAdvice {
  struct Unplaced {
    Shape size;
    std::size_t count = 0;
  };

  std::size_t waiting = 0;
  std::vector<Unplaced> unplaced;  // empty if they have too many sizes to list
  std::string topology;
  bool fits_empty_nodes = false;
};

// Every change that one waiting ask, or its gang, needs in order to run.
struct Advice {
  // One reason for each limit and resource type that is exceeded. For a gang, `asked` covers all of its placeholders
  // and `used` only other applications.
  std::vector<Reason> limits;
  std::optional<NodeAdvice> node;
  std::optional<GangAdvice> gang;
  bool is_for_gang = false;

  // The work that may take the room before this ask.
  std::string first_gang;
  std::size_t applications_ahead = 0;
  bool limits_go_to_others = false;  // it fits its limits now, but not once the work ahead of it has started
};

}  // namespace troupe
