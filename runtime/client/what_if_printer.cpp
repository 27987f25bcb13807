#include <algorithm>
#include <map>
#include <ostream>
#include <set>
#include <sstream>

#include <absl/time/time.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/client/printers.hpp"
#include "runtime/client/what_if_command.hpp"

namespace troupe::client {
namespace {

constexpr std::size_t most_names_in_cell = 3;
constexpr std::size_t most_victims_named = 32;

using JsonPath = Json::json_pointer;

// Pods of one application with the same outcome. Never empty.
using PodGroup = std::vector<const Json*>;

std::string text_at(const Json& pod, const char* path) { return pod.value(JsonPath(path), ""); }

// The pods of a group also agree in the text at each of `paths`. Submitted pods come first, as they were asked about.
std::vector<PodGroup> groups_of(const Json& pods, const std::vector<const char*>& paths) {
  std::vector<PodGroup> groups;
  std::map<Json, std::size_t> places;
  for (const Json& pod : pods) {
    Json key = Json::array({pod.at("application"), pod.at("queue"), pod.value("submitted", false),
                            pod.value("afterSeconds", 0.0) > 0, pod.contains("replacement")});
    for (const char* path : paths) key.push_back(text_at(pod, path));
    const auto [place, is_new] = places.try_emplace(std::move(key), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&pod);
  }
  std::ranges::stable_partition(groups, [](const PodGroup& group) { return group.front()->value("submitted", false); });
  return groups;
}

// Such as `n1`, `n1, n2 and n3`, or `n1 and 40 more` if there are more than `most`.
std::string some_names(const PodGroup& group, const char* path, std::size_t most = most_names_in_cell) {
  std::set<std::string> seen{""};
  std::vector<std::string> names;
  for (const Json* pod : group) {
    if (std::string name = text_at(*pod, path); seen.insert(name).second) names.push_back(std::move(name));
  }
  if (names.size() < 2) return names.empty() ? "" : names.front();
  if (names.size() > most) return fmt::format("{} and {} more", names.front(), names.size() - 1);
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string seconds_text(double seconds) {
  return absl::FormatDuration(absl::Ceil(absl::Seconds(seconds), absl::Seconds(1)));
}

// Such as `at once`, `after 30s` or `after 30s to 1m`.
std::string delays_text(const PodGroup& group, const char* path = "/afterSeconds") {
  std::set<double> delays;
  for (const Json* pod : group) delays.insert(pod->at(JsonPath(path)).get<double>());
  if (*delays.rbegin() <= 0) return "at once";
  const std::string least = seconds_text(*delays.begin());
  const std::string most = seconds_text(*delays.rbegin());
  return least == most ? "after " + most : fmt::format("after {} to {}", least, most);
}

// A table whose rows begin with the group's application, queue and pods.
class GroupTable {
 public:
  explicit GroupTable(const std::vector<Table::Column>& further) : table_(columns_with(further), "  ") {}

  // `sentences` are too long for columns, and go below the row.
  void add(const PodGroup& group, const std::vector<std::string>& further, std::vector<std::string> sentences = {}) {
    const Json& first = *group.front();
    const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
    std::vector<std::string> row{
        or_dash(first.at("application")) + (first.value("submitted", false) ? " (submitted)" : ""),
        or_dash(first.at("queue")), some_names(group, "/pod")};
    row.insert(row.end(), further.begin(), further.end());
    table_.add(row);
    sentences_.push_back(std::move(sentences));
  }

  void print(std::ostream& out) {
    std::stringstream rows;
    table_.print(rows);
    for (const std::vector<std::string>& sentences : sentences_) {
      std::string row;
      std::getline(rows, row);
      out << row << '\n';
      for (const std::string& sentence : sentences) print_line("      " + sentence, out);
    }
  }

 private:
  static std::vector<Table::Column> columns_with(const std::vector<Table::Column>& further) {
    std::vector<Table::Column> columns{{"APPLICATION"}, {"QUEUE"}, {"PODS"}};
    columns.insert(columns.end(), further.begin(), further.end());
    return columns;
  }

  Table table_;
  std::vector<std::vector<std::string>> sentences_{1};  // for each row, from the titles on
};

GroupTable started_table(const Json& pods) {
  GroupTable table({{"WHEN"}, {"NODES"}});
  for (const PodGroup& group : groups_of(pods, {})) table.add(group, {delays_text(group), some_names(group, "/node")});
  return table;
}

GroupTable waiting_table(const Json& pods) {
  GroupTable table(std::vector<Table::Column>{{"WHY"}});
  for (const PodGroup& group : groups_of(pods, {"/why"})) table.add(group, {text_at(*group.front(), "/why")});
  return table;
}

GroupTable failed_table(const Json& pods) {
  GroupTable table({{"WHEN"}, {"WHY"}});
  for (const PodGroup& group : groups_of(pods, {"/why"})) {
    table.add(group, {delays_text(group), text_at(*group.front(), "/why")});
  }
  return table;
}

// A gang's placeholder has no name, so its application stands for it.
std::string preemptor_text(const PodGroup& group) {
  const std::string pods = some_names(group, "/for/pod");
  return pods.empty() ? text_at(*group.front(), "/for/application") : pods;
}

std::string replacement_text(const PodGroup& group) {
  const Json& first = *group.front();
  if (!first.contains("replacement")) return "none; no controller creates one";
  if (first.at("replacement").contains("why")) return "waits. " + text_at(first, "/replacement/why");
  return fmt::format("starts on {} {}", some_names(group, "/replacement/node"),
                     delays_text(group, "/replacement/afterSeconds"));
}

GroupTable evicted_table(const Json& pods) {
  GroupTable table({{"WHEN"}, {"NODES"}});
  for (const PodGroup& group : groups_of(pods, {"/why", "/for/application", "/replacement/why"})) {
    std::vector<std::string> sentences;
    if (group.size() > most_names_in_cell && group.size() <= most_victims_named) {
      sentences.push_back("Pods: " + some_names(group, "/pod", most_victims_named));
    }
    sentences.push_back("Why: " + text_at(*group.front(), "/why"));
    if (group.front()->contains("for")) sentences.push_back("For: " + preemptor_text(group));
    sentences.push_back("Replacement: " + replacement_text(group));
    table.add(group, {delays_text(group), some_names(group, "/node")}, std::move(sentences));
  }
  return table;
}

std::string forecast_summary(const Json& forecast) {
  const Json& totals = forecast.at("totals");
  const auto total = [&totals](const char* list) { return totals.at(list).get<std::int64_t>(); };
  const std::string failed = total("failed") == 0 ? "" : fmt::format(", {} would fail", total("failed"));
  return fmt::format("Within {}, {} would start, {} would be evicted{} and {} would still wait.",
                     seconds_text(forecast.at("withinSeconds")), counted(total("started"), "pod"), total("evicted"),
                     failed, total("waiting"));
}

}  // namespace

void print_forecast(const Json& forecast, std::ostream& out) {
  print_line(forecast_summary(forecast), out);
  const auto print_list = [&](const char* list, const char* title, GroupTable (*table_of)(const Json&)) {
    const std::int64_t total = forecast.at("totals").at(list);
    if (total == 0) return;
    const Json& pods = forecast.at(list);
    out << '\n' << title << ":\n";
    table_of(pods).print(out);
    if (std::cmp_less(pods.size(), total)) {
      out << fmt::format("  Showing {} of {}. A higher --limit shows more.\n", pods.size(), counted(total, "pod"));
    }
  };
  print_list("evicted", "Would be evicted", evicted_table);
  print_list("failed", "Would fail", failed_table);
  print_list("started", "Would start", started_table);
  print_list("waiting", "Would still wait", waiting_table);
  out << '\n';
  for (const Json& note : forecast.at("notes")) print_line("Note: " + note.get<std::string>(), out);
  out << "Nothing was changed. This assumes that no running pod ends by itself.\n";
}

}  // namespace troupe::client
