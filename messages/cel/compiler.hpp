#pragma once

#include <optional>
#include <vector>

#include "messages/cel/node.hpp"
#include "messages/cel/parser.hpp"

namespace troupe::cel {

// Resolves names, expands macros and works out constants. It checks no types, as the API server has done that.
class Compiler {
 public:
  Compiler(Context& literals, Context& folded) : literals_(literals), folded_(folded) {}

  // Throws a Refusal.
  Node compile(const Syntax& syntax);
  // How many variables live at once.
  std::size_t slots() const { return slots_; }

 private:
  Node with_operands(Node::Op op, std::span<const Syntax> parts);
  Node name(const Syntax& syntax) const;
  Node field(const Syntax& syntax, Node::Op op);
  Node call(const Syntax& syntax);
  Node method(const Syntax& syntax);
  Node function(Text name, bool is_method, std::span<const Syntax> arguments, std::size_t at);
  std::optional<Node> macro(const Syntax& syntax);
  // `bodies` see the `variables`, and `source` does not.
  Node scoped(Node::Op op, const Syntax& source, std::span<const Syntax> variables, std::span<const Syntax> bodies);
  Node fold(Node node);

  Context& literals_;
  Context& folded_;
  std::vector<Text> variables_;  // by slot
  std::size_t slots_ = 0;
};

}  // namespace troupe::cel
