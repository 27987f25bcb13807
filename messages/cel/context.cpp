#include "messages/cel/context.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "messages/names.hpp"

namespace troupe::cel {

Nesting::Nesting(int& depth) : depth_(depth) {
  if (depth_ >= max_nesting) throw Refusal(fmt::format("it nests deeper than {} levels", max_nesting));
  ++depth_;
}

Context::Context(const Context* literals, Cost limit)
    : literals_(literals), left_(limit), memory_(first_block_.data(), first_block_.size()) {}

Context::~Context() = default;

void Context::exceed() {
  left_ = 0;
  throw Refusal(fmt::format("its cost exceeds the limit of {}", max_cost / step_cost));
}

template <class T>
T* Context::allocate(std::size_t count, Cost each) {
  static_assert(std::is_trivially_destructible_v<T>);
  charge(std::min<Cost>(count, max_cost + 1) * each);
  return static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
}

Text Context::keep(Text text) {
  char* kept = allocate<char>(text.size(), 1);
  std::ranges::copy(text, kept);
  return {kept, text.size()};
}

std::span<Value> Context::values(std::size_t count) {
  auto* first = allocate<Value>(count, step_cost);
  std::uninitialized_default_construct_n(first, count);
  return {first, count};
}

List Context::list(std::span<const Value> items) {
  auto* first = allocate<Value>(items.size(), step_cost);
  std::uninitialized_copy(items.begin(), items.end(), first);
  return {first, items.size()};
}

Optional Context::some(const Value& value) { return {list({&value, 1}).first}; }

Map Context::map(std::span<const Entry> entries) {
  auto* first = allocate<Entry>(entries.size(), 2 * step_cost);
  std::uninitialized_copy(entries.begin(), entries.end(), first);
  return {first, static_cast<std::uint32_t>(entries.size())};
}

const RE2& Context::regex(Text pattern) {
  for (const Context* each = this; each != nullptr; each = each->literals_) {
    if (const auto found = each->regexes_.find(pattern); found != each->regexes_.end()) return *found->second;
  }
  charge((pattern.size() + 1) * 10 * step_cost);
  // A Unicode class is slow to read, even where it adds nothing to the program.
  for (std::size_t at = 1; at < pattern.size(); ++at) {
    if (pattern[at - 1] == '\\' && (pattern[at] == 'p' || pattern[at] == 'P')) charge(1000 * step_cost);
  }
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(1 << 20);
  auto compiled = std::make_unique<const RE2>(re2::StringPiece(pattern.data(), pattern.size()), options);
  if (compiled->error_code() == RE2::ErrorPatternTooLarge) {
    throw Refusal(fmt::format("the regular expression {} is too large", excerpt(pattern)));
  }
  if (compiled->ok()) charge(static_cast<Cost>(compiled->ProgramSize()) * 4 * step_cost);
  return *regexes_.emplace(pattern, std::move(compiled)).first->second;
}

}  // namespace troupe::cel
