#include <algorithm>
#include <vector>

#include "messages/cel/compare.hpp"
#include "messages/cel/library/parts.hpp"

namespace troupe::cel {
namespace {

Int index_of(List list, const Value& wanted, Context& context) {
  for (const Value& item : list.items()) {
    if (is_equal(item, wanted, context)) return &item - list.first;
  }
  return -1;
}

Int last_index_of(List list, const Value& wanted, Context& context) {
  auto index = static_cast<Int>(list.size) - 1;
  while (index >= 0 && !is_equal(list.first[index], wanted, context)) --index;
  return index;
}

// Whether each item of `items` is in the list, or is not.
bool each_is(bool in, List items, List list, Context& context) {
  context.charge(items.size);
  return std::ranges::all_of(items.items(),
                             [&](const Value& item) { return (index_of(list, item, context) >= 0) == in; });
}

Value sum(List list, Context& context) {
  if (list.size == 0) return Int{0};
  Value total = *list.first;
  if (!total.is<Int>() && !total.is<Uint>() && !total.is<double>() && !total.is<Duration>()) {
    return context.fail("\"sum\" does not take items of type {}", total.type_name());
  }
  for (const Value& item : list.items().subspan(1)) {
    if (!total.is<Error>()) total = call_function("+", {total, item}, context);
  }
  return total;
}

Value extreme(List list, std::partial_ordering better, Context& context) {
  if (list.size == 0) return Error{"an empty list has no least or greatest item"};
  Value best = *list.first;
  for (const Value& item : list.items()) {
    const std::partial_ordering found = order(item, best, context);
    if (found == std::partial_ordering::unordered) return unordered(item, best, context);
    if (found == better) best = item;
  }
  return best;
}

Value is_sorted(List list, Context& context) {
  for (std::size_t next = 1; next < list.size; ++next) {
    const std::partial_ordering found = order(list.first[next - 1], list.first[next], context);
    if (found == std::partial_ordering::unordered) return unordered(list.first[next - 1], list.first[next], context);
    if (std::is_gt(found)) return false;
  }
  return true;
}

void flatten_into(std::vector<Value>& flat, List list, Int levels, Context& context) {
  const Nesting nesting = context.descend();
  for (const Value& item : list.items()) {
    context.charge(step_cost);
    if (item.is<List>() && levels > 0) {
      flatten_into(flat, item.as<List>(), levels - 1, context);
    } else {
      flat.push_back(item);
    }
  }
}

Value flatten(List list, Int levels, Context& context) {
  if (levels < 0) return Error{"a list cannot be flattened by a negative number of levels"};
  std::vector<Value> flat;
  flatten_into(flat, list, levels, context);
  return context.list(flat);
}

void add_list_extension(Library& library) {
  library.method("flatten", flatten);
  library.method("flatten", [](List list, Context& context) { return flatten(list, 1, context); });
  library.method("slice", [](List list, Int start, Int end, Context& context) -> Value {
    if (start < 0 || start > end || std::cmp_greater(end, list.size)) {
      return context.fail("the range from {} to {} is not within a list of {}", start, end, list.size);
    }
    return List{list.first + start, static_cast<std::size_t>(end - start)};
  });
  library.method("reverse", [](List list, Context& context) {
    const std::span<Value> reversed = context.values(list.size);
    std::ranges::reverse_copy(list.items(), reversed.begin());
    return List{reversed.data(), reversed.size()};
  });
  library.method("distinct", [](List list, Context& context) {
    std::vector<Value> kept;
    for (const Value& item : list.items()) {
      if (index_of({kept.data(), kept.size()}, item, context) < 0) kept.push_back(item);
    }
    return context.list(kept);
  });
  library.method("sort", [](List list, Context& context) {
    context.charge(list.size * step_cost);
    std::vector<Entry> entries;
    for (const Value& item : list.items()) entries.push_back({item, item});
    return sorted_by_keys(entries, context);
  });
  library.function("lists.range", [](Int count, Context& context) {
    const std::span<Value> numbers = context.values(std::max<Int>(count, 0));
    for (Int number = 0; number < count; ++number) numbers[number] = number;
    return List{numbers.data(), numbers.size()};
  });
}

}  // namespace

void add_lists(Library& library) {
  library.method("indexOf", index_of);
  library.method("lastIndexOf", last_index_of);
  library.method("sum", sum);
  library.method("min",
                 [](List list, Context& context) { return extreme(list, std::partial_ordering::less, context); });
  library.method("max",
                 [](List list, Context& context) { return extreme(list, std::partial_ordering::greater, context); });
  library.method("isSorted", is_sorted);
  add_list_extension(library);

  library.function("sets.contains", [](List a, List b, Context& context) { return each_is(true, b, a, context); });
  library.function("sets.intersects", [](List a, List b, Context& context) { return !each_is(false, b, a, context); });
  library.function("sets.equivalent", [](List a, List b, Context& context) {
    return each_is(true, b, a, context) && each_is(true, a, b, context);
  });
}

}  // namespace troupe::cel
