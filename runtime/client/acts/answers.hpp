#pragma once

#include <string_view>

#include <fmt/format.h>
#include <simdjson.h>

#include "runtime/client/cluster/cluster.hpp"

namespace troupe::client {

// `wanted` is such as "list the pods of the namespace ml". Throws Failure unless the call has succeeded.
inline void require_ok(const kube::Answer& answer, std::string_view wanted) {
  if (!answer.ok()) throw Failure(fmt::format("Cannot {} ({}).", wanted, kube::describe(answer)));
}

// The same, and gives the body, which lives as long as the parser.
inline simdjson::dom::element body_of(const kube::Answer& answer, std::string_view wanted,
                                      simdjson::dom::parser& parser) {
  require_ok(answer, wanted);
  simdjson::dom::element body;
  if (parser.parse(answer.body).get(body) != simdjson::SUCCESS)
    throw Failure(fmt::format("Cannot {}: the answer is not JSON.", wanted));
  return body;
}

}  // namespace troupe::client
