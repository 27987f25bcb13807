#include "messages/cel/evaluator.hpp"

#include <cmath>

#include "messages/cel/compare.hpp"
#include "messages/cel/device_value.hpp"
#include "messages/cel/functions.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

std::optional<double> position_of(const Value& key) {
  if (key.is<Int>()) return static_cast<double>(key.as<Int>());
  if (key.is<Uint>()) return static_cast<double>(key.as<Uint>());
  if (key.is<double>() && std::trunc(key.as<double>()) == key.as<double>()) return key.as<double>();
  return std::nullopt;
}

// The item, an error, or none if it is missing. What is neither a map nor a list has no items.
std::optional<Value> item_of(const Value& container, const Value& key, Context& context) {
  if (!key.is<Text>() && !key.is<bool>() && !key.is<double>() && !position_of(key)) {
    return context.fail("a key cannot be of type {}", key.type_name());
  }
  if (const Map* map = container.get<Map>()) {
    if (const Value* found = find(*map, key, context)) return *found;
    if (map->of_domains) return Map();
  } else if (const List* list = container.get<List>()) {
    const std::optional<double> position = position_of(key);
    if (!position) return context.fail("a list's index must be a whole number, and this {} is not", key.type_name());
    if (*position >= 0 && *position < static_cast<double>(list->size)) return list->first[static_cast<Int>(*position)];
  }
  return std::nullopt;
}

Error missing(const Value& container, const Value& key, Context& context) {
  if (container.is<List>()) return context.fail("index {} is out of range", *position_of(key));
  if (!container.is<Map>()) return context.fail("a value of type {} has no fields or items", container.type_name());
  if (key.is<Text>()) return context.fail("no such key: {}", excerpt(key.as<Text>()));
  if (const auto number = position_of(key)) return context.fail("no such key: {}", *number);
  return context.fail("no such key of type {}", key.type_name());
}

Value expect_optional(const Value& value, Context& context) {
  if (value.is<Optional>() || value.is<Error>()) return value;
  return context.fail("expected an optional but got {}", value.type_name());
}

}  // namespace

Value Evaluator::evaluate(const Node& node) {
  using enum Node::Op;
  context_.charge(1);
  switch (node.op) {
    case Constant:
      return node.constant;
    case Variable:
      context_.charge(step_cost - 1);
      return variables_[node.slot];
    case Device:
      if (!device_value_) device_value_ = value_of(*device_, context_);
      return *device_value_;
    case Driver:
      return driver_of(*device_);
    case Attribute:
    case Capacity:
      return published(node);
    case Index:
    case OptionalIndex:
    case Has:
      return index(node);
    case Call:
      return call(node);
    case MakeList:
    case MakeMap:
      return collection(node);
    case And:
    case Or:
      return logic(node);
    case Choice:
      return choice(node);
    case Bind:
      variables_[node.slot] = evaluate(node.operands[0]);
      return evaluate(node.operands[1]);
    case OrOptional:
    case OrValue:
    case OptMap:
    case OptFlatMap:
      return on_optional(node);
    default:
      return comprehension(node);
  }
}

Value Evaluator::condition(const Node& node) {
  const Value value = evaluate(node);
  if (value.is<bool>() || value.is<Error>()) return value;
  return context_.fail("expected a bool but got {}", value.type_name());
}

Value Evaluator::published(const Node& node) {
  context_.charge(3 * step_cost);
  const std::optional<Value> found =
      node.op == Node::Op::Attribute ? attribute_of(*device_, node.name, context_) : capacity_of(*device_, node.name);
  return found ? *found : evaluate(node.operands[0]);
}

// An index into an optional is an optional one, so that `a.?b.c` needs only one question mark.
Value Evaluator::index(const Node& node) {
  context_.charge(step_cost - 2);
  const Value operand = evaluate(node.operands[0]);
  if (operand.is<Error>()) return operand;
  const auto* optional = operand.get<Optional>();
  if (optional != nullptr && optional->value == nullptr) return node.op == Node::Op::Has ? Value(false) : operand;
  const Value& container = optional != nullptr ? *optional->value : operand;
  const Value key = evaluate(node.operands[1]);
  if (container.is<Error>()) return container;
  if (key.is<Error>()) return key;
  const std::optional<Value> item = item_of(container, key, context_);
  if (item && item->is<Error>()) return *item;
  if (node.op == Node::Op::Has) return item.has_value();
  if (node.op == Node::Op::OptionalIndex || optional != nullptr) return item ? context_.some(*item) : Optional();
  return item ? *item : missing(container, key, context_);
}

Value Evaluator::call(const Node& node) {
  std::array<Value, max_arguments> arguments;
  for (std::size_t place = 0; place < node.operands.size(); ++place) {
    arguments[place] = evaluate(node.operands[place]);
    if (arguments[place].is<Error>()) return arguments[place];
  }
  return node.function->call({arguments.data(), node.operands.size()}, context_);
}

Value Evaluator::collection(const Node& node) {
  const bool is_map = node.op == Node::Op::MakeMap;
  std::vector<Value> values;
  for (const Node& operand : node.operands) {
    Value value = operand.if_present ? expect_optional(evaluate(operand), context_) : evaluate(operand);
    if (operand.if_present && value.is<Optional>()) {
      if (value.as<Optional>().value == nullptr) {
        if (is_map) values.pop_back();
        continue;
      }
      value = *value.as<Optional>().value;
    }
    if (value.is<Error>()) return value;
    values.push_back(value);
  }
  if (!is_map) return context_.list(values);
  std::vector<Entry> entries;
  for (std::size_t place = 0; place < values.size(); place += 2) entries.push_back({values[place], values[place + 1]});
  return make_map(entries, context_);
}

// An operand that decides the result absorbs the errors of the others, before it or after it.
Value Evaluator::logic(const Node& node) {
  const bool deciding = node.op == Node::Op::Or;
  Value result = !deciding;
  for (const Node& operand : node.operands) {
    const Value value = condition(operand);
    if (value.is<bool>() && value.as<bool>() == deciding) return value;
    if (!result.is<Error>()) result = value;
  }
  return result;
}

Value Evaluator::choice(const Node& node) {
  const Value chosen = condition(node.operands[0]);
  return chosen.is<Error>() ? chosen : evaluate(node.operands[chosen.as<bool>() ? 1 : 2]);
}

Value Evaluator::on_optional(const Node& node) {
  using enum Node::Op;
  const Value optional = expect_optional(evaluate(node.operands[0]), context_);
  if (optional.is<Error>()) return optional;
  const Value* held = optional.as<Optional>().value;
  if (node.op == OrValue) return held != nullptr ? *held : evaluate(node.operands[1]);
  if (node.op == OrOptional) return held != nullptr ? optional : evaluate(node.operands[1]);
  if (held == nullptr) return optional;
  variables_[node.slot] = *held;
  const Value mapped = evaluate(node.operands[1]);
  return node.op == OptFlatMap || mapped.is<Error>() ? mapped : context_.some(mapped);
}

}  // namespace troupe::cel
