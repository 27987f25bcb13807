#include "messages/cel/program.hpp"

#include "messages/cel/compiler.hpp"
#include "messages/cel/evaluator.hpp"

namespace troupe::cel {

// A program lives long, so it keeps only small results. What is not folded is worked out at each evaluation.
Program::Program(Text source) : folded_(&literals_, max_cost / 50) {
  Compiler compiler(literals_, folded_);
  root_ = compiler.compile(parse(literals_.keep(source.substr(0, max_expression_bytes + 1)), literals_));
  slots_ = compiler.slots();
}

Value Program::evaluate(const Device& device, Context& context) const {
  return Evaluator(&device, slots_, context).evaluate(root_);
}

}  // namespace troupe::cel
