#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/configuration.hpp"
#include "messages/tags.hpp"
#include "messages/user.hpp"

namespace troupe {

// What placement needs to know of a queue that exists.
struct QueueFacts {
  bool leaf = false;
  bool draining = false;
  const QueueConfig* config = nullptr;  // for its own ACLs; null for a dynamic queue
};

// By full path in lower case.
using QueueLookup = std::function<std::optional<QueueFacts>(std::string_view path)>;

struct PlacementRequest {
  std::string_view queue;  // the one it asked for; may be empty
  const User& user;
  const Tags& tags;
  bool forced = false;
};

// Exactly one of the two is set.
struct Placement {
  std::string queue;  // a leaf's full path in lower case; the caller creates what is missing of it
  std::string refusal;
};

// Runs the rules, then the fall-backs. A forced application is never refused.
Placement place_application(const std::vector<PlacementRule>& rules, const PlacementRequest& request,
                            const QueueLookup& lookup);

}  // namespace troupe
