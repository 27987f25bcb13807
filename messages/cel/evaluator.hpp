#pragma once

#include <optional>

#include "messages/cel/context.hpp"
#include "messages/cel/node.hpp"

namespace troupe {
struct Device;
}

namespace troupe::cel {

// One walk over a compiled expression.
class Evaluator {
 public:
  // The device may be null if no node reads it.
  Evaluator(const Device* device, std::size_t slots, Context& context)
      : device_(device), context_(context), variables_(context.values(slots)) {}

  Value evaluate(const Node& node);

 private:
  // A bool or an error.
  Value condition(const Node& node);
  Value published(const Node& node);
  Value index(const Node& node);
  Value call(const Node& node);
  Value collection(const Node& node);
  Value logic(const Node& node);
  Value choice(const Node& node);
  Value on_optional(const Node& node);

  // In comprehensions.cpp.
  Value comprehension(const Node& node);
  // Sets the node's variables to those of a round, and returns its key or index.
  Value enter(const Node& node, const Value& range, std::size_t round);
  Value quantify(const Node& node, const Value& range, std::size_t rounds);
  Value transform(const Node& node, const Value& range, std::size_t rounds);

  const Device* device_;
  Context& context_;
  std::span<Value> variables_;
  std::optional<Value> device_value_;  // built at its first use
};

}  // namespace troupe::cel
