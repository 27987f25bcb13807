#pragma once

#include <cstdint>
#include <vector>

#include "messages/cel/context.hpp"

namespace troupe::cel {

// An expression as it is written, before names and macros mean anything.
struct Syntax {
  enum class Form : std::uint8_t {
    Literal,
    Name,
    RootName,  // written after a dot, so no variable hides it
    Field,     // of its part
    Call,      // operators too, with names such as `+`, `[]`, `[?]` and `?:`
    Method,    // of its first part
    List,
    Map,  // keys and values take turns
  };

  Form form = Form::Literal;
  Text name;
  Value literal;
  std::vector<Syntax> parts;
  bool if_present = false;  // an item of a list or a value of a map that is marked with `?`
  std::size_t at = 0;
  int depth = 1;
};

// The result points into both arguments, and is at most max_nesting deep. Throws a Refusal.
Syntax parse(Text source, Context& literals);

}  // namespace troupe::cel
