#include "messages/cel/library/parts.hpp"

#include "messages/names.hpp"

namespace troupe::cel {

Error not_valid(Text text, Text what, Context& context) {
  return context.fail("{} is not a valid {}", excerpt(text), what);
}

Value call_function(Text name, std::initializer_list<Value> arguments, Context& context) {
  return Library::standard().find(name, false, arguments.size())->call(arguments, context);
}

}  // namespace troupe::cel
