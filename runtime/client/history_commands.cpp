#include "runtime/client/history_commands.hpp"

#include <limits>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/base/url_coding.hpp"
#include "runtime/client/export.hpp"
#include "runtime/client/history_printers.hpp"
#include "runtime/client/printers.hpp"

namespace troupe::client {
namespace {

constexpr std::int64_t any_start = std::numeric_limits<std::int64_t>::max();

}  // namespace

void HistoryCommands::note_history(const Json& answer, std::int64_t wanted) const {
  for (const std::string& text : notes_on_history(answer.at("history"), wanted)) print_line(text, environment_.err);
}

std::optional<Json> HistoryCommands::find_run() const {
  const Query query{{"limit", std::to_string(options_.limit)}};
  if (options_.run.empty()) return api_.find_application(options_.object, "/run", query);
  auto run = api_.find_in_partition("/run/" + url_escaped(options_.run), query);
  if (run && run->at("applicationID") == options_.object) return run;
  throw Failure(fmt::format("{} has no run {}. `troupe runs --app ID` lists them.", options_.object, options_.run));
}

void HistoryCommands::why_of_run(const Json& run) const {
  if (options_.json) {
    environment_.out << json_text({{"applicationID", run.at("applicationID")},
                                   {"queueName", run.at("queueName")},
                                   {"status", run.at("timeline").back().at("status")},
                                   {"reasons", Json::array()},
                                   {"run", run}},
                                  2);
  } else {
    print_run(run, environment_.now(), environment_.out);
  }
  note_history(run, any_start);
}

void HistoryCommands::why() const {
  if (!options_.run.empty()) {
    why_of_run(find_run().value());
    return;
  }
  // The explanation is fetched first, so that an application that ends between the two requests is shown as ended.
  const auto explanation = api_.find_application(options_.object, "/why");
  const auto application = api_.find_application(options_.object);
  std::optional<Json> run;
  try {
    run = find_run();
  } catch (const Outage& outage) {
    if (!application) throw;
    print_line(outage.what(), environment_.err);
  }
  if (!application && !run) {
    note_history(api_.get_in_partition("/runs", {{"limit", "1"}}), 0);
    throw Failure(
        fmt::format("There is no application {}. Look for it with `troupe runs --search TEXT`.", options_.object));
  }
  const bool is_live = application && !application->contains("finishedTime");
  if (!application || (!is_live && run && !options_.json)) {
    why_of_run(*run);
    return;
  }
  Json why = explanation && is_live ? *explanation : Json{{"reasons", Json::array()}};
  if (!options_.json) {
    print_why(*application, why, environment_.now(), environment_.out);
    if (run) print_past(*run, environment_.now(), environment_.out);
    return;
  }
  for (const char* field : {"applicationID", "queueName", "status"}) why[field] = application->at(field);
  if (application->contains("rejectedMessage")) why["rejectedMessage"] = application->at("rejectedMessage");
  if (run) why["run"] = *run;
  environment_.out << json_text(why, 2);
}

void HistoryCommands::runs() const {
  const Json page = api_.get_in_partition("/runs", {{"application", options_.object},
                                                    {"outcome", options_.status},
                                                    {"evicted", options_.evicted ? "true" : ""},
                                                    {"queue", options_.queue},
                                                    {"user", options_.user},
                                                    {"namespace", options_.cluster.space},
                                                    {"search", options_.search},
                                                    {"since", options_.since},
                                                    {"limit", std::to_string(options_.limit)},
                                                    {"offset", std::to_string(options_.offset)}});
  const Json& items = page.at("items");
  const std::int64_t total = page.at("total");
  if (total == 0) api_.require_partition();
  if (options_.json) {
    environment_.out << json_text(page, 2);
  } else if (!items.empty()) {
    print_runs(items, environment_.now(), environment_.out);
  }
  if (total == 0) print_line("No run matches.", environment_.err);
  if (std::ssize(items) < total) {
    print_line(fmt::format("Showing {} of {}{}. See the others with --limit or --offset.", items.size(),
                           page.at("more") ? "more than " : "", counted(total, "run")),
               environment_.err);
  }
  note_history(page, total == 0 ? 0 : any_start);
}

void HistoryCommands::usage() const {
  Json usage = api_.get_in_partition("/usage", {{"since", options_.since},
                                                {"until", options_.until},
                                                {"by", options_.by},
                                                {"queue", options_.queue},
                                                {"user", options_.user},
                                                {"namespace", options_.cluster.space}});
  Json& rows = usage.at("items");
  if (rows.empty()) api_.require_partition();
  const std::int64_t wanted = usage.at("since");
  const std::int64_t until = usage.at("until");
  usage["since"] = std::min(std::max(wanted, usage.at("history").at("since").get<std::int64_t>()), until);
  if (options_.json) {
    for (Json& row : rows) row.update({{"since", usage.at("since")}, {"until", until}});
    environment_.out << json_text(rows, 2);
  } else if (options_.csv) {
    environment_.out << usage_csv(usage, options_.by);
  } else {
    environment_.out << fmt::format("{} from {} to {}.\n", rows.empty() ? "Nothing was used" : "Usage",
                                    utc_text(usage.at("since")), utc_text(until));
    if (!rows.empty()) print_usage(usage, options_.by, environment_.out);
  }
  note_history(usage, wanted);
}

void HistoryCommands::export_workload() const {
  api_.require_partition();
  Export tables;
  Json page;
  for (std::string before;; before = page.at("items").back().at("id").dump()) {
    page = api_.get_in_partition("/runs", {{"since", options_.since.empty() ? "30d" : options_.since},
                                           {"queue", options_.queue},
                                           {"namespace", options_.cluster.space},
                                           {"ended", "true"},
                                           {"sizes", "true"},
                                           {"limit", "5000"},
                                           {"before", before}});
    if (page.at("items").empty()) break;
    tables.add_runs(page.at("items"));
  }
  note_history(page, 0);
  for (const std::string& text : tables.notes()) print_line(text, environment_.err);
  if (tables.jobs() == 0) throw Failure("No job has run and ended in that time, so there is nothing to export.");
  const std::string nodes = options_.folder + "/nodes.csv";
  const std::string jobs = options_.folder + "/jobs.csv";
  environment_.write_file(nodes, tables.nodes_csv(api_.get_all_nodes()));
  environment_.write_file(jobs, tables.jobs_csv());
  print_line(fmt::format("Wrote {} to {} and {} to {}. Give them to `troupe simulate` as --nodes and --jobs.",
                         counted(static_cast<std::int64_t>(tables.nodes()), "node"), nodes,
                         counted(static_cast<std::int64_t>(tables.jobs()), "job"), jobs),
             environment_.out);
}

}  // namespace troupe::client
