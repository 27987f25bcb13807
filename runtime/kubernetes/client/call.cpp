#include "runtime/kubernetes/client/call.hpp"

#include <memory>

#include <curl/curl.h>
#include <fmt/core.h>
#include <simdjson.h>

#include "runtime/kubernetes/client/text.hpp"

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

std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};  // To libcurl, a length of 0 means a C string.
  const std::unique_ptr<char, void (*)(void*)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!escaped) throw std::length_error("the text is too long for a URL");
  return escaped.get();
}

}  // namespace troupe::kube
