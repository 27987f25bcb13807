#pragma once

#include <string>

#include "messages/cel/context.hpp"
#include "messages/cel/node.hpp"

namespace troupe {
struct Device;
}

namespace troupe::cel {

// A compiled expression with the variable `device`. Threads may share it.
class Program {
 public:
  // Throws a Refusal.
  explicit Program(Text source);

  // For one evaluation, whose result lives as long as this does.
  Context new_context() const { return Context(&literals_); }
  // Throws a Refusal.
  Value evaluate(const Device& device, Context& context) const;

 private:
  Context literals_;
  Context folded_;  // the results of calls with constant arguments
  std::size_t slots_ = 0;
  Node root_;
};

}  // namespace troupe::cel
