#pragma once

#include <compare>
#include <span>

#include "messages/cel/context.hpp"

// Equality and order, and the maps that rest on them.
namespace troupe::cel {

// A bool, or an error. Numbers compare by value, and other values of different types differ. But Kubernetes' own
// types, such as a quantity, give an error when they are on the left of another type.
Value equal(const Value& left, const Value& right, Context& context);
bool is_equal(const Value& left, const Value& right, Context& context);

// Unordered for NaN, and for types that `<` does not take.
std::partial_ordering order(const Value& left, const Value& right, Context& context);
Error unordered(const Value& left, const Value& right, Context& context);

// Reorders the entries. An error if a key repeats or is of a type that maps do not take.
Value make_map(std::span<Entry> entries, Context& context);
// Null if it is not there.
const Value* find(Map map, const Value& key, Context& context);

// A list of the entries' values in the order of their keys, or an error.
Value sorted_by_keys(std::span<Entry> entries, Context& context);

}  // namespace troupe::cel
