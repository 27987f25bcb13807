#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/cel/value.hpp"

namespace troupe::cel {

struct Function;

// A compiled expression. The comments give the operands.
struct Node {
  enum class Op : std::uint8_t {
    Constant,
    Variable,
    Device,
    Driver,
    // `device.attributes["a"].b` and the like, read without building the device's maps. The operand is the long way,
    // for when the device has no such name.
    Attribute,
    Capacity,
    Index,          // container, key
    OptionalIndex,  // container, key
    Has,            // container, key
    Call,           // arguments
    MakeList,       // items
    MakeMap,        // keys and values in turn
    And,            // two or more
    Or,             // two or more
    Choice,         // condition, then, else
    Bind,           // the variable's value, body
    OrOptional,     // optional, other
    OrValue,        // optional, other
    OptMap,         // optional, body
    OptFlatMap,     // optional, body
    // Comprehensions: range, a filter if there is one, body.
    All,
    Exists,
    ExistsOne,
    TransformList,
    TransformMap,
    TransformMapEntry,
    SortBy,
  };

  Op op = Op::Constant;
  bool if_present = false;     // as in Syntax
  bool two_variables = false;  // a comprehension sets the next slot too
  std::size_t slot = 0;        // of the variable that it reads or sets
  Value constant;
  std::string name;  // of an attribute or a capacity, with its domain
  const Function* function = nullptr;
  std::vector<Node> operands;
};

}  // namespace troupe::cel
