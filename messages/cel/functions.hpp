#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "messages/cel/context.hpp"

namespace troupe::cel {

inline constexpr std::size_t max_arguments = 4;  // with the receiver

using Arguments = std::span<const Value>;

// The overloads with one name, style and number of arguments. The arguments' types choose among them at each call.
struct Function {
  struct Overload {
    bool (*takes)(Arguments);
    Value (*run)(void (*body)(), Arguments, Context&);
    void (*body)();
  };

  Text name;
  std::vector<Overload> overloads;

  // No argument is an error. It charges a step, and for the bytes of text arguments; overloads charge for the rest.
  Value call(Arguments arguments, Context& context) const;
};

// The functions and operators. An overload is a function or a lambda without captures. Its parameters are of Value's
// types, or `const Value&` for any, and may end in `Context&`.
class Library {
 public:
  static const Library& standard();

  // Null if there is none.
  const Function* find(Text name, bool is_method, std::size_t arguments) const;

  template <class Body>
  void function(Text name, Body body) {
    add(name, false, +body);
  }
  template <class Body>
  void method(Text name, Body body) {
    add(name, true, +body);
  }

 private:
  template <class Parameter>
  static constexpr bool is_context = std::is_same_v<Parameter, Context&>;

  template <class Parameter>
  static bool fits(Arguments arguments, std::size_t index) {
    if constexpr (std::is_reference_v<Parameter>) {
      return true;
    } else {
      return arguments[index].is<Parameter>();
    }
  }

  template <class Parameter>
  static Parameter argument(Arguments arguments, std::size_t index, Context& context) {
    if constexpr (is_context<Parameter>) {
      return context;
    } else if constexpr (std::is_reference_v<Parameter>) {
      return arguments[index];
    } else {
      return arguments[index].as<Parameter>();
    }
  }

  template <class Result, class... Parameters, std::size_t... index>
  static Function::Overload overload_of(Result (*body)(Parameters...), std::index_sequence<index...>) {
    return {[]([[maybe_unused]] Arguments arguments) { return (fits<Parameters>(arguments, index) && ...); },
            [](void (*erased)(), [[maybe_unused]] Arguments arguments, [[maybe_unused]] Context& context) -> Value {
              return reinterpret_cast<Result (*)(Parameters...)>(erased)(
                  argument<Parameters>(arguments, index, context)...);
            },
            reinterpret_cast<void (*)()>(body)};
  }

  template <class Result, class... Parameters>
  void add(Text name, bool is_method, Result (*body)(Parameters...)) {
    constexpr std::size_t count = (std::size_t{!is_context<Parameters>} + ... + 0);
    static_assert(count <= max_arguments);
    add(name, is_method, count, overload_of(body, std::index_sequence_for<Parameters...>()));
  }
  void add(Text name, bool is_method, std::size_t arguments, Function::Overload overload);

  std::map<std::tuple<Text, bool, std::size_t>, Function> functions_;
};

}  // namespace troupe::cel
