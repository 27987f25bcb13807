#pragma once

#include <map>
#include <sstream>
#include <string>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "runtime/client/subcommands.hpp"

namespace troupe::client {

// A user's terminal and files, before a scheduler whose replies the test gives.
struct CannedTerminal {
  static constexpr std::int64_t second = 1'000'000'000;

  std::map<std::string, Reply> replies{{"/ws/v1/partitions", {200, "[]"}}};
  std::map<std::string, std::string> files;
  std::string posted;
  int status = -1;

  // The clock stands at 1,000 s.
  std::string type(const Options& options) {
    const auto fetch = [this](const std::string& target, const std::string& body) {
      if (!body.empty()) posted = body;
      return replies.contains(target) ? replies.at(target) : Reply{404};
    };
    const auto read_file = [this](const std::string& path, std::size_t limit) {
      return files.contains(path) ? FileText{files.at(path).substr(0, limit + 1)}
                                  : FileText{.error = std::make_error_code(std::errc::no_such_file_or_directory)};
    };
    std::ostringstream screen;
    status = run(
        options,
        {.fetch = fetch, .out = screen, .err = screen, .now = [] { return 1000 * second; }, .read_file = read_file});
    return screen.str();
  }
};

}  // namespace troupe::client
