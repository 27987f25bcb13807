#include "messages/cel/compiler.hpp"

#include <algorithm>
#include <array>

#include "messages/cel/evaluator.hpp"
#include "messages/cel/functions.hpp"
#include "messages/cel/lexer.hpp"
#include "messages/cel/library/parts.hpp"
#include "messages/names.hpp"

namespace troupe::cel {
namespace {

using Op = Node::Op;

struct Macro {
  Text name;
  Op op;
  std::size_t variables = 1;
  bool may_filter = false;
};

constexpr auto macros = std::to_array<Macro>({{"all", Op::All},
                                              {"all", Op::All, 2},
                                              {"exists", Op::Exists},
                                              {"exists", Op::Exists, 2},
                                              {"exists_one", Op::ExistsOne},
                                              {"exists_one", Op::ExistsOne, 2},
                                              {"existsOne", Op::ExistsOne},
                                              {"existsOne", Op::ExistsOne, 2},
                                              {"map", Op::TransformList, 1, true},
                                              {"filter", Op::TransformList},
                                              {"transformList", Op::TransformList, 2, true},
                                              {"transformMap", Op::TransformMap, 2, true},
                                              {"transformMapEntry", Op::TransformMapEntry, 2, true},
                                              {"sortBy", Op::SortBy},
                                              {"optMap", Op::OptMap},
                                              {"optFlatMap", Op::OptFlatMap}});

bool is_name(const Syntax& syntax) {
  return syntax.form == Syntax::Form::Name || syntax.form == Syntax::Form::RootName;
}

// `a.b.c`, or nothing if it is not only names and dots.
std::string dotted_name(const Syntax& syntax) {
  if (is_name(syntax)) return std::string(syntax.name);
  const std::string start = syntax.form == Syntax::Form::Field ? dotted_name(syntax.parts.front()) : "";
  return start.empty() ? "" : fmt::format("{}.{}", start, syntax.name);
}

std::optional<Node> type_named(Text name) {
  const auto found = std::ranges::find(type_names(), name);
  if (found == type_names().end() || name == Value(Error()).type_name()) return std::nullopt;
  return Node{.constant = Type{*found}};
}

// The key of an Index, if it is a constant string without a slash.
std::optional<Text> plain_key(const Node& node) {
  if (node.op != Op::Index || node.operands[1].op != Op::Constant) return std::nullopt;
  const Text* key = node.operands[1].constant.get<Text>();
  return key != nullptr && key->find('/') == Text::npos ? std::optional(*key) : std::nullopt;
}

// Finds the few forms in which nearly all selectors read the device.
Node with_shortcut(Node node) {
  std::vector<Text> keys;  // the last first
  const Node* base = &node;
  for (; keys.size() < 3 && plain_key(*base); base = &base->operands.front()) keys.push_back(*plain_key(*base));
  if (base->op != Op::Device) return node;
  if (keys.size() == 1 && keys[0] == "driver") return {.op = Op::Driver};
  if (keys.size() < 3 || (keys[2] != "attributes" && keys[2] != "capacity")) return node;
  Node shortcut{.op = keys[2] == "capacity" ? Op::Capacity : Op::Attribute,
                .name = fmt::format("{}/{}", keys[1], keys[0])};
  shortcut.operands.push_back(std::move(node));
  return shortcut;
}

}  // namespace

Node Compiler::compile(const Syntax& syntax) {
  switch (syntax.form) {
    case Syntax::Form::Literal:
      break;
    case Syntax::Form::Name:
    case Syntax::Form::RootName:
      return name(syntax);
    case Syntax::Form::Field:
      if (auto type = type_named(dotted_name(syntax))) return std::move(*type);
      return with_shortcut(field(syntax, Op::Index));
    case Syntax::Form::Call:
      return call(syntax);
    case Syntax::Form::Method:
      return method(syntax);
    case Syntax::Form::List:
      return fold(with_operands(Op::MakeList, syntax.parts));
    case Syntax::Form::Map:
      return fold(with_operands(Op::MakeMap, syntax.parts));
  }
  return {.constant = syntax.literal};
}

Node Compiler::with_operands(Op op, std::span<const Syntax> parts) {
  Node node{.op = op};
  for (const Syntax& part : parts) node.operands.emplace_back(compile(part)).if_present = part.if_present;
  return node;
}

Node Compiler::name(const Syntax& syntax) const {
  for (std::size_t slot = variables_.size(); syntax.form == Syntax::Form::Name && slot-- > 0;) {
    if (variables_[slot] == syntax.name) return {.op = Op::Variable, .slot = slot};
  }
  if (syntax.name == "device") return {.op = Op::Device};
  if (auto type = type_named(syntax.name)) return std::move(*type);
  refuse_at(syntax.at, "unknown name " + excerpt(syntax.name));
}

Node Compiler::field(const Syntax& syntax, Op op) {
  Node node = with_operands(op, syntax.parts);
  node.operands.push_back({.constant = syntax.name});
  return node;
}

Node Compiler::call(const Syntax& syntax) {
  if (syntax.name == "&&") return with_operands(Op::And, syntax.parts);
  if (syntax.name == "||") return with_operands(Op::Or, syntax.parts);
  if (syntax.name == "?:") return with_operands(Op::Choice, syntax.parts);
  if (syntax.name == "[]") return with_shortcut(with_operands(Op::Index, syntax.parts));
  if (syntax.name == "[?]") return with_operands(Op::OptionalIndex, syntax.parts);
  if (syntax.name != "has" || syntax.parts.size() != 1) return function(syntax.name, false, syntax.parts, syntax.at);
  if (syntax.parts[0].form != Syntax::Form::Field) refuse_at(syntax.at, "has() takes a field, as in has(a.b),");
  return field(syntax.parts[0], Op::Has);
}

Node Compiler::method(const Syntax& syntax) {
  const std::span<const Syntax> arguments = std::span(syntax.parts).subspan(1);
  if (is_name(syntax.parts[0])) {
    const std::string qualified = fmt::format("{}.{}", syntax.parts[0].name, syntax.name);
    if (qualified == "cel.bind" && arguments.size() == 3) {
      return scoped(Op::Bind, arguments[1], arguments.first(1), arguments.last(1));
    }
    if (Library::standard().find(qualified, false, arguments.size()) != nullptr) {
      return function(qualified, false, arguments, syntax.at);
    }
  }
  if (syntax.name == "or" && arguments.size() == 1) return with_operands(Op::OrOptional, syntax.parts);
  if (syntax.name == "orValue" && arguments.size() == 1) return with_operands(Op::OrValue, syntax.parts);
  if (auto expanded = macro(syntax)) return std::move(*expanded);
  return function(syntax.name, true, syntax.parts, syntax.at);
}

Node Compiler::function(Text name, bool is_method, std::span<const Syntax> arguments, std::size_t at) {
  const Function* found = Library::standard().find(name, is_method, arguments.size());
  if (found == nullptr) {
    const std::size_t count = arguments.size() - (is_method ? 1 : 0);
    refuse_at(at, fmt::format("unknown {} {} with {} argument{}", is_method ? "method" : "function", excerpt(name),
                              count, count == 1 ? "" : "s"));
  }
  Node node = with_operands(Op::Call, arguments);
  node.function = found;
  if (takes_regex(name) && node.operands[1].op == Op::Constant && node.operands[1].constant.is<Text>()) {
    if (const auto error = regex_error(node.operands[1].constant.as<Text>(), literals_)) {
      refuse_at(arguments[1].at, error->text);
    }
  }
  return fold(std::move(node));
}

std::optional<Node> Compiler::macro(const Syntax& syntax) {
  const std::span<const Syntax> arguments = std::span(syntax.parts).subspan(1);
  const auto* found = std::ranges::find_if(macros, [&](const Macro& each) {
    return each.name == syntax.name &&
           (arguments.size() == each.variables + 1 || (each.may_filter && arguments.size() == each.variables + 2));
  });
  if (found == macros.end()) return std::nullopt;
  Node node =
      scoped(found->op, syntax.parts[0], arguments.first(found->variables), arguments.subspan(found->variables));
  if (syntax.name == "filter") node.operands.push_back({.op = Op::Variable, .slot = node.slot});
  return node;
}

Node Compiler::scoped(Op op, const Syntax& source, std::span<const Syntax> variables, std::span<const Syntax> bodies) {
  Node node{.op = op, .two_variables = variables.size() == 2, .slot = variables_.size()};
  node.operands.push_back(compile(source));
  for (const Syntax& variable : variables) {
    if (variable.form != Syntax::Form::Name) refuse_at(variable.at, "expected a variable's name");
    variables_.push_back(variable.name);
  }
  if (node.two_variables && variables[0].name == variables[1].name)
    refuse_at(variables[1].at, "a variable is named twice");
  slots_ = std::max(slots_, variables_.size());
  for (const Syntax& body : bodies) node.operands.push_back(compile(body));
  variables_.resize(node.slot);
  return node;
}

Node Compiler::fold(Node node) {
  if (!std::ranges::all_of(node.operands, [](const Node& each) { return each.op == Op::Constant; })) return node;
  try {
    return {.constant = Evaluator(nullptr, 0, folded_).evaluate(node)};
  } catch (const Refusal&) {
    return node;
  }
}

}  // namespace troupe::cel
