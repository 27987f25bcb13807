#include "runtime/client/shadow_command.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/client/printers.hpp"

namespace troupe::client {
namespace {

struct DifferenceKind {
  const char* name;
  const char* title;
};

// What would hurt most after a move comes first.
constexpr auto difference_kinds = std::to_array<DifferenceKind>({
    {"evict", "Pods that Troupe would evict"},
    {"admission", "Pods that only one of the two admits"},
    {"queue", "Queues that differ"},
    {"usage", "Usage that differs"},
    {"start", "Pods that Troupe would have started"},
    {"spare", "Victims that Troupe would have spared"},
    {"setting", "Settings that Troupe ignores or reads otherwise"},
});

bool still_holds(const Json& difference) { return !difference.contains("until"); }

std::string shadow_summary(const Json& report, std::int64_t now) {
  std::int64_t total = 0;
  for (const Json& count : report.at("totals")) total += count.get<std::int64_t>();
  if (total == 0 && report.at("looked") == 0) return "Troupe has not looked at the cluster yet.";
  const std::string span = time_between(report.at("since"), now);
  if (total == 0) return fmt::format("No difference from the scheduler in charge in the last {}.", span);
  const Json& listed = report.at("differences");
  const auto holding = std::count_if(listed.begin(), listed.end(), still_holds);
  return fmt::format("{} from the scheduler in charge in the last {}; {}{} still {}.", counted(total, "difference"),
                     span, std::cmp_less(listed.size(), total) ? "at least " : "", holding,
                     holding == 1 ? "holds" : "hold");
}

void print_differences(const Json& report, const DifferenceKind& kind, std::int64_t now, std::ostream& out) {
  const std::int64_t total = report.at("totals").value(kind.name, std::int64_t{0});
  if (total == 0) return;
  std::vector<const Json*> listed;
  for (const Json& difference : report.at("differences")) {
    if (difference.at("kind") == kind.name) listed.push_back(&difference);
  }
  std::ranges::stable_partition(listed, [](const Json* difference) { return still_holds(*difference); });

  const auto ago = [now](const Json& time) { return time_between(time, now) + " ago"; };
  Table table({{"SUBJECT"}, {"SINCE"}, {"UNTIL"}, {"DIFFERENCE"}}, "  ");
  for (const Json* difference : listed) {
    table.add({difference->at("subject"), ago(difference->at("since")),
               still_holds(*difference) ? "now" : ago(difference->at("until")), difference->at("text")});
  }
  out << '\n' << kind.title << ":\n";
  if (!listed.empty()) table.print(out);
  if (std::cmp_less(listed.size(), total)) out << fmt::format("  The report lists {} of {}.\n", listed.size(), total);
}

// Says what the comparison covers, so that a short list is not taken for agreement.
void print_comparison(const Json& report, std::int64_t now, std::ostream& out) {
  if (const std::int64_t looked = report.at("looked"); looked != 0) {
    out << fmt::format("The latest look, {} ago, covered {}.\n", time_between(looked, now),
                       counted(report.at("pods"), "pod"));
  }
  const std::string scheduler = report.at("scheduler");
  const std::string problem = report.at("schedulerProblem");
  if (scheduler.empty()) {
    out << "Queues and usage are not compared with the scheduler in charge. To compare them, give its REST address to "
           "`troupe kube` with --shadow-of URL.\n";
  } else if (!problem.empty()) {
    print_line(fmt::format("Queues and usage are not compared while {} cannot be read: {}", scheduler, problem), out);
  } else {
    print_line(fmt::format("Queues and usage are compared with {}.", scheduler), out);
  }
}

}  // namespace

void shadow(const Options& options, const Environment& environment, const RestReader& api) {
  const std::optional<Json> report = api.find("/troupe/v1/shadow", {});
  if (!report) {
    api.get("/ws/v1/partitions");  // fails if the server is no scheduler at all
    throw Failure(
        "This scheduler is not a shadow. Start one with `troupe kube --shadow`, or give its address with --server.");
  }
  std::ostream& out = environment.out;
  if (options.json) {
    out << json_text(*report, 2);
    return;
  }
  const std::int64_t now = environment.now();
  print_line(shadow_summary(*report, now), out);
  for (const DifferenceKind& kind : difference_kinds) print_differences(*report, kind, now, out);
  out << '\n';
  print_comparison(*report, now, out);
}

}  // namespace troupe::client
