#pragma once

#include <string>

#include "runtime/history/keeper.hpp"

namespace troupe::history {

// What those who read the history see of it.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  virtual const Keeper& keeper() const = 0;
  // Has the latest changes stored first, if the store takes them. `read` may outlive the call, so it must own all that
  // it uses. Throws DatabaseError, or what `read` throws.
  virtual std::string read(Keeper::Need need, Keeper::Read read) = 0;
};

}  // namespace troupe::history
