#include <vector>

#include "messages/cel/library/parts.hpp"
#include "messages/support/overloaded.hpp"

namespace troupe::cel {
namespace {

bool is_zero(const Value& value) {
  const Timestamp first_moment = absl::FromCivil(absl::CivilYear(1), absl::UTCTimeZone());
  return std::visit(Overloaded{[](Null) { return true; }, [](bool held) { return !held; },
                               [](Int held) { return held == 0; }, [](Uint held) { return held == 0; },
                               [](double held) { return held == 0; }, [](Text held) { return held.empty(); },
                               [](Bytes held) { return held.text.empty(); }, [](List held) { return held.size == 0; },
                               [](Map held) { return held.size == 0; }, [](Duration held) { return held.count() == 0; },
                               [&](Timestamp held) { return held == first_moment; }, [](auto) { return false; }},
                    value.variant());
}

Value unwrap(List optionals, Context& context) {
  context.charge(optionals.size);
  std::vector<Value> present;
  for (const Value& item : optionals.items()) {
    if (!item.is<Optional>()) return context.fail("expected an optional but got {}", item.type_name());
    const Value* held = item.as<Optional>().value;
    if (held != nullptr && held->is<Error>()) return *held;
    if (held != nullptr) present.push_back(*held);
  }
  return context.list(present);
}

}  // namespace

void add_optionals(Library& library) {
  library.function("optional.none", [] { return Optional(); });
  library.function("optional.of", [](const Value& value, Context& context) { return context.some(value); });
  library.function("optional.ofNonZeroValue", [](const Value& value, Context& context) {
    return is_zero(value) ? Optional() : context.some(value);
  });
  library.function("optional.unwrap", unwrap);
  library.method("unwrapOpt", unwrap);
  library.method("hasValue", [](Optional optional) { return optional.value != nullptr; });
  library.method("value", [](Optional optional) {
    return optional.value != nullptr ? *optional.value : Error{"the optional has no value"};
  });
  library.method("first", [](List list) { return Optional{list.size == 0 ? nullptr : &list.items().front()}; });
  library.method("last", [](List list) { return Optional{list.size == 0 ? nullptr : &list.items().back()}; });
}

}  // namespace troupe::cel
