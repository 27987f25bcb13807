#include "runtime/client/subcommands.hpp"

#include <cstdlib>
#include <ostream>

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "messages/names.hpp"
#include "runtime/client/events_command.hpp"
#include "runtime/client/history_commands.hpp"
#include "runtime/client/pod_names.hpp"
#include "runtime/client/printers.hpp"
#include "runtime/client/rest_reader.hpp"
#include "runtime/client/shadow_command.hpp"
#include "runtime/client/successor.hpp"
#include "runtime/client/what_if_command.hpp"

namespace troupe::client {
namespace {

// One run of a command: what it fetches, and which view shows it.
class Invocation {
 public:
  Invocation(const Options& options, const Environment& environment)
      : options_(options), environment_(environment), api_(environment.fetch, options) {}

  void run() {
    try {
      note_refused_config();
      if (options_.command != Command::Events) options_ = with_application_of_pod(options_, api_, environment_);
      switch (options_.command) {
        case Command::Queues:
          queues();
          break;
        case Command::Apps:
          apps();
          break;
        case Command::Nodes:
          nodes();
          break;
        case Command::Devices:
          devices();
          break;
        case Command::Why:
          why();
          break;
        case Command::Runs:
          history_.runs();
          break;
        case Command::Usage:
          history_.usage();
          break;
        case Command::Export:
          history_.export_workload();
          break;
        case Command::Events:
          events(options_, environment_, api_);
          break;
        case Command::WhatIf:
          what_if(options_, environment_, api_);
          break;
        case Command::Shadow:
          shadow(options_, environment_, api_);
          break;
      }
    } catch (const Json::exception&) {
      throw api_.not_troupe();
    }
  }

 private:
  void note(const std::string& text) const { print_line(text, environment_.err); }

  // Warns if the scheduler has refused its latest configuration. Errors are ignored, as the command's own request will
  // report them.
  void note_refused_config() const {
    const Reply reply = environment_.fetch("/troupe/v1/config/refusals", {});
    const Json refusals = Json::parse(reply.body, nullptr, false);
    if (reply.status != 200 || !refusals.is_array()) return;
    for (const Json& refusal : refusals) {
      note(fmt::format("warning: the latest configuration from the {} is refused, and not in force: {}",
                       refusal.at("source").get<std::string>(), refusal.at("reason").get<std::string>()));
    }
  }

  void queues() const {
    const Json queues = api_.get_in_partition("/queues");
    if (!queues.is_array()) throw api_.not_troupe();
    if (options_.json) {
      environment_.out << json_text(queues, 2);
    } else {
      print_queues(queues, environment_.out);
    }
  }

  Query paged(Query query) const {
    query.insert({{"search", options_.search},
                  {"limit", std::to_string(options_.limit)},
                  {"offset", std::to_string(options_.offset)}});
    return query;
  }

  Json page_of(const std::string& path, Query query) const {
    return api_.get_in_partition(path, paged(std::move(query)));
  }

  void show_page(const Json& page, const std::string& noun, const std::string& if_none,
                 const std::function<void(const Json&)>& print) const {
    const Json& items = page.at("items");
    const std::int64_t total = page.at("total");
    if (options_.json) {
      environment_.out << json_text(page, 2);
    } else if (total == 0) {
      note(if_none);
    } else if (!items.empty()) {
      print(items);
    }
    if (std::cmp_less(items.size(), total)) {
      note(fmt::format("Showing {} of {}. See the others with --limit or --offset.", items.size(),
                       counted(total, noun)));
    }
  }

  void require_queue() const {
    for (const Json& queue : api_.get_in_partition("/queues")) {
      if (queue.at("queueName").get<std::string>() == lower_case(options_.queue)) return;
    }
    throw Failure(fmt::format("There is no queue {}. Give a full path, such as root.team; `troupe queues` shows them.",
                              options_.queue));
  }

  void apps() const {
    const bool only_live = options_.status.empty();
    const Json page = page_of("/applications", {{"status", lower_case(options_.status) == "all" ? "" : options_.status},
                                                {"ended", only_live ? "false" : ""},
                                                {"waiting", options_.waiting ? "true" : ""},
                                                {"queue", options_.queue},
                                                {"user", options_.user},
                                                {"namespace", options_.cluster.space},
                                                {"sort", options_.sort}});
    if (page.at("total") == 0 && !options_.queue.empty()) require_queue();
    show_page(page, "application",
              only_live ? "No live application matches. With --state all, ended ones are listed too."
                        : "No application matches.",
              [this](const Json& items) { print_applications(items, environment_.now(), environment_.out); });
  }

  void nodes() const {
    show_page(page_of("/nodes", {}), "node", options_.search.empty() ? "There are no nodes." : "No node matches.",
              [this](const Json& items) { print_nodes(items, environment_.out); });
  }

  void devices() const {
    const auto page = api_.find_in_partition(
        "/devices", paged({{"node", options_.node}, {"application", options_.object}, {"state", options_.status}}));
    if (!page) {
      const bool lacks_application = !options_.object.empty() && !api_.find_application(options_.object, "/why");
      if (!lacks_application && options_.node.empty()) throw api_.not_troupe();
      throw Failure(lacks_application
                        ? fmt::format("There is no live application {}. `troupe apps` lists them.", options_.object)
                        : fmt::format("There is no node {}. `troupe nodes` lists them.", options_.node));
    }
    show_page(*page, "device", "No device matches. Only devices that ResourceSlices publish are listed.",
              [this](const Json& items) { print_devices(items, environment_.out); });
  }

  void why() {
    const bool names_one_run = names_pod_ || !options_.run.empty();
    if (const auto successor = names_one_run ? std::nullopt : successor_of(options_.object, api_)) {
      note(fmt::format(
          "The run named {0} is over, so this is its successor. `troupe runs --app {0}` lists the earlier runs.",
          options_.object));
      options_.object = *successor;
    }
    history_.why();
  }

  Options options_;
  bool names_pod_ = pod_named_by(options_).has_value();
  const Environment& environment_;
  RestReader api_;
  HistoryCommands history_{options_, environment_, api_};
};

}  // namespace

int run(const Options& options, const Environment& environment) {
  try {
    Invocation(options, environment).run();
    if (!environment.out.flush()) throw Failure("The output could not be written.");
    return EXIT_SUCCESS;
  } catch (const MultilineFailure& failure) {
    environment.err << "troupe: ";
    for (const absl::string_view line : absl::StrSplit(failure.what(), '\n'))
      print_line(std::string(line), environment.err);
    return EXIT_FAILURE;
  } catch (const Failure& failure) {
    environment.err << "troupe: " << escape_for_terminal(failure.what()) << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace troupe::client
