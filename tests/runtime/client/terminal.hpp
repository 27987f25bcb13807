#pragma once

#include <map>
#include <sstream>

#include <doctest/doctest.h>

#include "runtime/client/subcommands.hpp"
#include "tests/support/case_player.hpp"

namespace troupe::client {

// A scheduler that may be down, and a user's terminal.
struct Terminal {
  std::optional<VirtualScheduler> scheduler{std::in_place};
  Fetch fetch = [this](const std::string& target, const std::string& /*body*/) {
    if (!scheduler) throw Outage("down");
    const HttpResponse response = scheduler->get(target);
    return Reply{response.status, response.body};
  };
  std::function<bool()> pause;
  std::map<std::string, std::string> files;
  int status = -1;

  void play(const std::string& steps) { REQUIRE(CasePlayer(*scheduler).play(steps) == ""); }

  std::string type(const Options& options) {
    std::ostringstream screen;
    status = run(options, {fetch, screen, screen, [this] { return unix_nanos(scheduler->core().now()); }, pause,
                           [this](const std::string& path, const std::string& text) { files[path] = text; }});
    return screen.str();
  }
};

}  // namespace troupe::client
