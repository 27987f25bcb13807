#include "runtime/rest/what_if/question_reader.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/config/load.hpp"
#include "runtime/kubernetes/objects/field.hpp"

namespace troupe {
namespace {

using kube::Field;
using what_if::BadQuestion;

constexpr std::size_t max_question_bytes = std::size_t{8} << 20;
constexpr std::size_t max_listed = 100'000;
constexpr std::size_t max_drained = 5000;

std::size_t count_from_one(const Field& field, std::size_t most) {
  const std::int64_t count = field.wide_integer();
  if (count < 1 || std::cmp_greater(count, most))
    throw BadQuestion(fmt::format("{} must be from 1 to {}", field.name(), most));
  return static_cast<std::size_t>(count);
}

void refuse_unknown_members(const Field& body) {
  constexpr auto known = std::to_array<std::string_view>(
      {"partition", "config", "drain", "addNodes", "submit", "namespace", "user", "within", "limit"});
  for (const Field& member : body.members()) {
    if (std::ranges::count(known, member.name()) > 0) continue;
    throw BadQuestion(
        fmt::format("{} is unknown; a question may have {}", excerpt(member.name()), fmt::join(known, ", ")));
  }
}

void read_nodes(const Field& body, what_if::Question& question) {
  question.drain = body["drain"].strings();
  if (question.drain.size() > max_drained)
    throw BadQuestion(fmt::format("at most {} nodes can be drained", max_drained));
  std::size_t total = 0;
  for (const Field& each : body["addNodes"].items()) {
    question.add_nodes.push_back({count_from_one(each["count"], what_if::max_new_nodes), each["like"].string()});
    total += question.add_nodes.back().count;
    if (total > what_if::max_new_nodes)
      throw BadQuestion(fmt::format("at most {} nodes can be added", what_if::max_new_nodes));
  }
}

Duration read_horizon(std::string_view text) {
  const std::optional<Duration> span = parse_span(text);
  if (!span || *span < std::chrono::seconds(1) || *span > what_if::max_horizon)
    throw BadQuestion(fmt::format("within must be a duration from 1s to 7d, such as 10m, and not {}", excerpt(text)));
  return *span;
}

void read_configuration(std::string_view text, Platform platform, WhatIfRequest& request) {
  LoadedConfig loaded = load_config_file_text(text, platform);
  if (!loaded.configuration) throw BadQuestion("the configuration is not valid:\n" + describe(loaded.errors));
  request.question.configuration = std::move(loaded.configuration);
  for (const ConfigError& warning : loaded.warnings)
    request.warnings.push_back("In the configuration, " + describe({warning}));
}

WhatIfRequest read_request(const Field& body, Platform platform) {
  refuse_unknown_members(body);
  WhatIfRequest request;
  what_if::Question& question = request.question;
  if (!body["partition"].text().empty()) question.partition = lower_case(body["partition"].text());
  if (!body["namespace"].text().empty()) question.space = body["namespace"].string();
  question.user = body["user"].string();
  question.manifests = body["submit"].strings();
  read_nodes(body, question);
  if (const Field within = body["within"]) question.within = read_horizon(within.text());
  if (const Field limit = body["limit"]) request.limit = count_from_one(limit, max_listed);
  // The process never forgets a resource type, and questions must not use up those that the real cluster needs.
  if ((body["config"] || !question.manifests.empty()) && resource_type_count() > max_resource_types / 4)
    throw BadQuestion("the scheduler knows too many resource types to try new ones; restart it to forget unused ones");
  if (const Field config = body["config"]) read_configuration(config.text(), platform, request);
  return request;
}

}  // namespace

WhatIfRequest read_what_if_request(const std::string& body, Platform platform) {
  if (body.size() > max_question_bytes)
    throw BadQuestion(fmt::format("a question may have at most {} MiB", max_question_bytes >> 20U));
  simdjson::dom::parser parser;
  simdjson::dom::element parsed;
  if (const simdjson::error_code error = parser.parse(body).get(parsed))
    throw BadQuestion(fmt::format("the body is not JSON: {}", simdjson::error_message(error)));
  try {
    return read_request(Field("the body", parsed), platform);
  } catch (const kube::Malformed& error) {
    throw BadQuestion(error.what());
  }
}

}  // namespace troupe
