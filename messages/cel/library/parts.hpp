#pragma once

#include <optional>

#include "messages/cel/functions.hpp"

// Each file of this folder adds one part of the library. The rest is what they share.
namespace troupe::cel {

void add_operators(Library& library);
void add_conversions(Library& library);
void add_strings(Library& library);
void add_string_format(Library& library);
void add_regexes(Library& library);
void add_lists(Library& library);
void add_optionals(Library& library);
void add_times(Library& library);
void add_quantities(Library& library);
void add_semvers(Library& library);
void add_urls(Library& library);
void add_addresses(Library& library);
void add_named_formats(Library& library);

inline constexpr Error overflow{"integer overflow"};

// `"12x" is not a valid int`
Error not_valid(Text text, Text what, Context& context);
// As an operator or a function of the standard library would.
Value call_function(Text name, std::initializer_list<Value> arguments, Context& context);

// Whether the function's second argument, after any receiver, is a regular expression.
bool takes_regex(Text function);
std::optional<Error> regex_error(Text pattern, Context& context);

// Each may give an error.
Value make_semver(Text text, Context& context);
Value make_timestamp(Text text, Context& context);
bool is_url(Text text);

}  // namespace troupe::cel
