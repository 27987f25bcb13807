#include "runtime/client/what_if_command.hpp"

#include <ostream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "messages/duration_text.hpp"
#include "runtime/base/unicode.hpp"
#include "runtime/client/printers.hpp"

namespace troupe::client {
namespace {

constexpr std::size_t max_question_mib = 8;
constexpr std::size_t max_question_bytes = max_question_mib << 20;

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

std::string input_text(const std::string& path, const Environment& environment) {
  const auto refusal = [&path](std::string_view cause) {
    return Failure(fmt::format("Cannot use {}: {}.", input_name(path), cause));
  };
  const FileText file = environment.read_file(path, max_question_bytes);
  if (file.error) throw refusal(file.error.message());
  if (file.text.size() > max_question_bytes)
    throw refusal(fmt::format("it is over the limit of {} MiB", max_question_mib));
  const std::optional<std::string> text = decode_text(file.text);
  if (!text) throw refusal(undecodable_text);
  if (text->find('\0') != std::string::npos) throw refusal("it is not text; save it as UTF-8");
  // A failed command before a pipe leaves no text, and the answer would then be to another question.
  if (absl::StripAsciiWhitespace(*text).empty()) throw refusal("it is empty");
  return repaired_utf8(*text);
}

Json question_of(const Options& options, const Environment& environment) {
  const WhatIfOptions& changes = options.what_if;
  Json question{{"limit", changes.limit}};
  std::size_t bytes = 0;
  const auto text_of = [&](const std::string& path) {
    Json text = input_text(path, environment);
    bytes += text.dump().size();
    if (bytes > max_question_bytes) {
      throw Failure(
          fmt::format("With {}, the request is over the limit of {} MiB.", input_name(path), max_question_mib));
    }
    return text;
  };
  if (!options.partition.empty()) question["partition"] = options.partition;
  if (!changes.config_file.empty()) question["config"] = text_of(changes.config_file);
  if (!changes.drain.empty()) question["drain"] = changes.drain;
  for (std::size_t index = 0; index < changes.node_counts.size(); ++index) {
    question["addNodes"].push_back({{"count", changes.node_counts[index]}, {"like", changes.model_nodes.at(index)}});
  }
  for (const std::string& path : changes.manifest_files) question["submit"].push_back(text_of(path));
  if (!changes.manifest_files.empty()) question["namespace"] = space_of(options.cluster);
  if (!options.user.empty()) question["user"] = options.user;
  if (changes.within > Duration()) question["within"] = format_duration(changes.within);
  return question;
}

// The scheduler gets only the files' text, so its refusals call them `the configuration` and `manifest 2`.
std::string with_file_names(const std::string& refusal, const WhatIfOptions& changes) {
  std::vector<std::pair<std::string, std::string>> names{
      {"The scheduler refuses: the configuration ",
       fmt::format("The configuration in {} ", input_name(changes.config_file))}};
  for (std::size_t index = 0; index < changes.manifest_files.size(); ++index) {
    names.emplace_back(fmt::format("The scheduler refuses: manifest {}: ", index + 1),
                       fmt::format("Cannot use {}: ", input_name(changes.manifest_files[index])));
  }
  return absl::StrReplaceAll(refusal, names);
}

Json forecast_for(const Json& question, const WhatIfOptions& changes, const RestReader& api) {
  try {
    return api.post("/troupe/v1/what-if", question);
  } catch (const Failure& failure) {
    throw MultilineFailure(with_file_names(failure.what(), changes));
  }
}

}  // namespace

void what_if(const Options& options, const Environment& environment, const RestReader& api) {
  const Json forecast = forecast_for(question_of(options, environment), options.what_if, api);
  if (options.json) {
    environment.out << json_text(forecast, 2);
  } else {
    print_forecast(forecast, environment.out);
  }
}

}  // namespace troupe::client
