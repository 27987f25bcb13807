#pragma once

#include <memory>
#include <string>
#include <vector>

#include "messages/configuration.hpp"

namespace troupe {

// Where an application is charged. A shim that stores this can have the application put back there after a restart,
// whatever the configuration says by then.
struct Admission {
  struct Level {
    Quota quota;
    Properties properties;  // those in force, inherited ones too
    bool dynamic = false;

    bool operator==(const Level&) const = default;
  };

  std::string queue;          // the full path
  std::vector<Level> levels;  // one for each queue of that path but the root, from the top
  std::string group;          // whose limits it counts against; empty if there is none

  bool operator==(const Admission&) const = default;
};

using AdmissionPtr = std::shared_ptr<const Admission>;

}  // namespace troupe
