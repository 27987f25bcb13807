#include "messages/cel/value.hpp"

#include <array>

#include "messages/support/overloaded.hpp"

namespace troupe::cel {

std::span<const Text> type_names() {
  static constexpr auto names = std::to_array<Text>({"null_type",
                                                     "error",
                                                     "bool",
                                                     "int",
                                                     "uint",
                                                     "double",
                                                     "string",
                                                     "bytes",
                                                     "list",
                                                     "map",
                                                     "optional_type",
                                                     "type",
                                                     "google.protobuf.Timestamp",
                                                     "google.protobuf.Duration",
                                                     "kubernetes.Quantity",
                                                     "kubernetes.Semver",
                                                     "kubernetes.URL",
                                                     "net.IP",
                                                     "net.CIDR",
                                                     "kubernetes.NamedFormat"});
  static_assert(names.size() == std::variant_size_v<Value::Variant>);
  return names;
}

Text Value::type_name() const { return type_names()[held_.index()]; }

Text Value::bytes() const {
  return std::visit(Overloaded{[](Text text) { return text; }, []<class Tag>(Textual<Tag> held) { return held.text; },
                               [](auto) { return Text(); }},
                    held_);
}

}  // namespace troupe::cel
