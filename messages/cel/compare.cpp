#include "messages/cel/compare.hpp"

#include <algorithm>
#include <optional>

namespace troupe::cel {
namespace {

std::optional<__int128> whole_of(const Value& value) {
  if (const Int* number = value.get<Int>()) return *number;
  if (const Uint* number = value.get<Uint>()) return *number;
  return std::nullopt;
}

bool is_number(const Value& value) { return value.is<Int>() || value.is<Uint>() || value.is<double>(); }

double real_of(const Value& number) {
  return number.is<double>() ? number.as<double>() : static_cast<double>(*whole_of(number));
}

bool same_type(const Value& left, const Value& right) { return left.variant().index() == right.variant().index(); }

bool refuses_other_types(const Value& value) {
  return value.is<Quantity>() || value.is<Semver>() || value.is<Url>() || value.is<Ip>() || value.is<Cidr>() ||
         value.is<Format>();
}

bool is_true(const Value& value) { return value.is<bool>() && value.as<bool>(); }

Value equal_lists(List left, List right, Context& context) {
  const Nesting nesting = context.descend();
  Value same = left.size == right.size;
  for (std::size_t index = 0; index < left.size && is_true(same); ++index) {
    same = equal(left.first[index], right.first[index], context);
  }
  return same;
}

Value equal_maps(Map left, Map right, Context& context) {
  const Nesting nesting = context.descend();
  Value same = left.size == right.size;
  for (std::size_t index = 0; index < left.size && is_true(same); ++index) {
    same = equal(left.first[index].key, right.first[index].key, context);
    if (is_true(same)) same = equal(left.first[index].value, right.first[index].value, context);
  }
  return same;
}

// Keys of different ranks are never equal. 0 is for what is never a key.
int key_rank(const Value& key) {
  if (key.is<Text>()) return 3;
  if (is_number(key)) return 2;
  return key.is<bool>() ? 1 : 0;
}

std::partial_ordering key_order(const Value& left, const Value& right, Context& context) {
  const auto ranks = key_rank(left) <=> key_rank(right);
  return std::is_eq(ranks) ? order(left, right, context) : ranks;
}

}  // namespace

Value equal(const Value& left, const Value& right, Context& context) {
  context.charge(2);
  if (left.is<Error>()) return left;
  if (right.is<Error>()) return right;
  if (is_number(left) && is_number(right)) return std::is_eq(order(left, right, context));
  if (!same_type(left, right)) {
    if (!refuses_other_types(left) || right.is<Null>()) return false;
    return context.fail("{} cannot be compared with {}", left.type_name(), right.type_name());
  }
  if (left.is<List>()) return equal_lists(left.as<List>(), right.as<List>(), context);
  if (left.is<Map>()) return equal_maps(left.as<Map>(), right.as<Map>(), context);
  if (left.is<Optional>()) {
    const auto as_list = [](Optional optional) { return List{optional.value, optional.value != nullptr ? 1U : 0U}; };
    return equal_lists(as_list(left.as<Optional>()), as_list(right.as<Optional>()), context);
  }
  if (left.is<Quantity>()) return left.as<Quantity>() == right.as<Quantity>();
  if (left.is<bool>() || left.is<Timestamp>() || left.is<Duration>()) return std::is_eq(order(left, right, context));
  const Text ours = left.bytes();
  const Text theirs = right.bytes();
  if (ours.size() == theirs.size()) context.charge(ours.size());
  return ours == theirs;
}

bool is_equal(const Value& left, const Value& right, Context& context) { return is_true(equal(left, right, context)); }

std::partial_ordering order(const Value& left, const Value& right, Context& context) {
  context.charge(1);
  if (is_number(left) && is_number(right)) {
    if (left.is<double>() || right.is<double>()) return real_of(left) <=> real_of(right);
    return *whole_of(left) <=> *whole_of(right);
  }
  if (!same_type(left, right)) return std::partial_ordering::unordered;
  if (left.is<Text>() || left.is<Bytes>()) {
    context.charge(std::min(left.bytes().size(), right.bytes().size()));
    return left.bytes() <=> right.bytes();
  }
  if (left.is<bool>()) return left.as<bool>() <=> right.as<bool>();
  if (left.is<Duration>()) return left.as<Duration>() <=> right.as<Duration>();
  if (left.is<Timestamp>()) return absl::ToDoubleNanoseconds(left.as<Timestamp>() - right.as<Timestamp>()) <=> 0.0;
  return std::partial_ordering::unordered;
}

Error unordered(const Value& left, const Value& right, Context& context) {
  if (is_number(left) && is_number(right)) return {"NaN has no order"};
  return context.fail("there is no order between {} and {}", left.type_name(), right.type_name());
}

Value make_map(std::span<Entry> entries, Context& context) {
  for (const Entry& entry : entries) {
    if (key_rank(entry.key) == 0 || entry.key.is<double>()) {
      return context.fail("a map's key cannot be of type {}", entry.key.type_name());
    }
  }
  std::ranges::sort(entries,
                    [&](const Entry& a, const Entry& b) { return std::is_lt(key_order(a.key, b.key, context)); });
  const auto same = [&](const Entry& a, const Entry& b) { return std::is_eq(key_order(a.key, b.key, context)); };
  if (std::ranges::adjacent_find(entries, same) != entries.end()) return Error{"a map has the same key twice"};
  return context.map(entries);
}

const Value* find(Map map, const Value& key, Context& context) {
  const std::span<const Entry> entries = map.entries();
  const auto at = std::ranges::partition_point(
      entries, [&](const Entry& entry) { return std::is_lt(key_order(entry.key, key, context)); });
  return at != entries.end() && std::is_eq(key_order(at->key, key, context)) ? &at->value : nullptr;
}

Value sorted_by_keys(std::span<Entry> entries, Context& context) {
  for (const Entry& entry : entries) {
    const Value& first = entries.front().key;
    if (!same_type(first, entry.key)) return Error{"only values of one type can be sorted"};
    if (order(first, entry.key, context) == std::partial_ordering::unordered)
      return unordered(first, entry.key, context);
  }
  std::ranges::stable_sort(entries,
                           [&](const Entry& a, const Entry& b) { return std::is_lt(order(a.key, b.key, context)); });
  const std::span<Value> sorted = context.values(entries.size());
  std::ranges::transform(entries, sorted.begin(), &Entry::value);
  return List{sorted.data(), sorted.size()};
}

}  // namespace troupe::cel
