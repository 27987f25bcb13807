#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <memory_resource>
#include <stdexcept>
#include <string>

#include <fmt/core.h>

#include "messages/cel/value.hpp"

namespace re2 {
class RE2;
}

namespace troupe::cel {

// In tenths of CEL's unit, which is what a byte of text costs.
using Cost = std::uint64_t;

inline constexpr Cost step_cost = 10;
inline constexpr Cost max_cost = 1'000'000 * step_cost;
inline constexpr std::size_t max_expression_bytes = std::size_t{10} * 1024;
inline constexpr int max_nesting = 250;

// Ends a compilation or an evaluation. Unlike an Error, nothing absorbs it.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Counts a level of a recursion while it lives, and refuses one too many.
class Nesting {
 public:
  explicit Nesting(int& depth);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

// The memory and the cost of one evaluation. All that it stores is charged, so the cost limit bounds memory too.
class Context {
 public:
  // `literals` has the regular expressions that were compiled beforehand.
  explicit Context(const Context* literals = nullptr, Cost limit = max_cost);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  void charge(Cost cost) {
    if (cost > left_) exceed();
    left_ -= cost;
  }
  // For a walk into a value.
  Nesting descend() { return Nesting(depth_); }

  Text keep(Text text);
  // Nulls, to be filled in.
  std::span<Value> values(std::size_t count);
  List list(std::span<const Value> items);
  Optional some(const Value& value);
  // The entries are in the order of their keys.
  Map map(std::span<const Entry> entries);

  template <class... Arguments>
  Error fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return {keep(fmt::format(format, std::forward<Arguments>(arguments)...))};
  }

  // Compiled once. It may not be `ok()`.
  const re2::RE2& regex(Text pattern);

 private:
  [[noreturn]] void exceed();
  template <class T>
  T* allocate(std::size_t count, Cost each);

  const Context* literals_;
  Cost left_;
  int depth_ = 0;
  std::array<std::byte, 2048> first_block_;
  std::pmr::monotonic_buffer_resource memory_;
  std::map<std::string, std::unique_ptr<const re2::RE2>, std::less<>> regexes_;
};

}  // namespace troupe::cel
