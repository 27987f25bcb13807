#include "messages/cel/compare.hpp"
#include "messages/cel/evaluator.hpp"

namespace troupe::cel {

Value Evaluator::comprehension(const Node& node) {
  const Value range = evaluate(node.operands[0]);
  if (range.is<Error>()) return range;
  if (!range.is<List>() && !range.is<Map>())
    return context_.fail("expected a list or a map but got {}", range.type_name());
  const std::size_t rounds = range.is<List>() ? range.as<List>().size : range.as<Map>().size;
  const bool is_quantifier = node.op == Node::Op::All || node.op == Node::Op::Exists || node.op == Node::Op::ExistsOne;
  return is_quantifier ? quantify(node, range, rounds) : transform(node, range, rounds);
}

// A single variable takes a list's items, or a map's keys.
Value Evaluator::enter(const Node& node, const Value& range, std::size_t round) {
  context_.charge(2 * step_cost);
  const List* list = range.get<List>();
  const Entry entry =
      list != nullptr ? Entry{static_cast<Int>(round), list->first[round]} : range.as<Map>().first[round];
  variables_[node.slot] = list != nullptr && !node.two_variables ? entry.value : entry.key;
  if (node.two_variables) variables_[node.slot + 1] = entry.value;
  return entry.key;
}

// `all` and `exists` absorb errors as `&&` and `||` do.
Value Evaluator::quantify(const Node& node, const Value& range, std::size_t rounds) {
  std::optional<Value> error;
  std::size_t passed = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    enter(node, range, round);
    const Value value = condition(node.operands[1]);
    if (value.is<Error>()) {
      if (!error) error = value;
    } else if (node.op == (value.as<bool>() ? Node::Op::Exists : Node::Op::All)) {
      return value;
    } else if (value.as<bool>()) {
      ++passed;
    }
  }
  return error.value_or(node.op == Node::Op::All || passed == 1);
}

Value Evaluator::transform(const Node& node, const Value& range, std::size_t rounds) {
  using enum Node::Op;
  std::vector<Value> items;
  std::vector<Entry> entries;
  for (std::size_t round = 0; round < rounds; ++round) {
    const Value key = enter(node, range, round);
    const Value wanted = node.operands.size() == 3 ? condition(node.operands[1]) : true;
    if (wanted.is<Error>()) return wanted;
    if (!wanted.as<bool>()) continue;
    const Value value = evaluate(node.operands.back());
    if (value.is<Error>()) return value;
    if (node.op == TransformList) {
      items.push_back(value);
    } else if (node.op == TransformMap) {
      entries.push_back({key, value});
    } else if (node.op == SortBy) {
      entries.push_back({value, variables_[node.slot]});
    } else if (const Map* more = value.get<Map>()) {
      context_.charge(2 * step_cost * more->size);
      entries.insert(entries.end(), more->entries().begin(), more->entries().end());
    } else {
      return context_.fail("expected a map but got {}", value.type_name());
    }
  }
  if (node.op == TransformList) return context_.list(items);
  return node.op == SortBy ? sorted_by_keys(entries, context_) : make_map(entries, context_);
}

}  // namespace troupe::cel
