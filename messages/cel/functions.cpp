#include "messages/cel/functions.hpp"

#include "messages/cel/library/parts.hpp"

namespace troupe::cel {

Value Function::call(Arguments arguments, Context& context) const {
  context.charge(step_cost);
  for (const Value& argument : arguments) context.charge(argument.bytes().size());
  for (const Overload& overload : overloads) {
    if (overload.takes(arguments)) return overload.run(overload.body, arguments, context);
  }
  std::string types;
  for (const Value& argument : arguments) types.append(types.empty() ? "" : " and ").append(argument.type_name());
  return context.fail("\"{}\" does not take {}", name, types);
}

const Library& Library::standard() {
  static const Library library = [] {
    Library all;
    for (const auto add_part :
         {add_operators, add_conversions, add_strings, add_string_format, add_regexes, add_lists, add_optionals,
          add_times, add_quantities, add_semvers, add_urls, add_addresses, add_named_formats}) {
      add_part(all);
    }
    return all;
  }();
  return library;
}

const Function* Library::find(Text name, bool is_method, std::size_t arguments) const {
  const auto found = functions_.find({name, is_method, arguments});
  return found == functions_.end() ? nullptr : &found->second;
}

void Library::add(Text name, bool is_method, std::size_t arguments, Function::Overload overload) {
  Function& function = functions_[{name, is_method, arguments}];
  function.name = name;
  function.overloads.push_back(overload);
}

}  // namespace troupe::cel
