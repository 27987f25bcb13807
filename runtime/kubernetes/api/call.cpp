#include "runtime/kubernetes/api/call.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include "runtime/kubernetes/api/foreign_text.hpp"

namespace troupe::kube {

std::string describe(const Answer& answer) {
  if (answer.status == 0) return one_line(answer.failure);
  simdjson::dom::parser parser;
  std::string_view message;
  if (parser.parse(answer.body)["message"].get(message) != simdjson::SUCCESS) message = answer.body;
  std::string text = fmt::format("HTTP {}", answer.status);
  if (const std::string line = one_line(message); !line.empty()) text += ": " + line;
  if (!answer.failure.empty()) text += "; " + one_line(answer.failure);
  return text;
}

std::string reason_of(const Answer& answer) {
  simdjson::dom::parser parser;
  std::string_view reason;
  return parser.parse(answer.body)["reason"].get(reason) == simdjson::SUCCESS ? std::string(reason) : std::string();
}

}  // namespace troupe::kube
