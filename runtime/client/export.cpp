#include "runtime/client/export.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "messages/resource_type.hpp"
#include "runtime/base/csv/cells.hpp"
#include "runtime/client/printers.hpp"

namespace troupe::client {
namespace {

constexpr std::int64_t nanos_a_second = 1'000'000'000;
constexpr std::size_t most_sizes = 32;  // that the history keeps of a run

std::string name_cell(const Json& object, const char* field) { return csv::guarded(object.value(field, "")); }

// The label of a node, or over gRPC its attribute.
std::string label_of(const Json& node, const std::string& key) {
  for (const char* field : {"labels", "attributes"}) {
    if (node.contains(field) && node.at(field).contains(key)) return node.at(field).at(key);
  }
  return "";
}

}  // namespace

std::vector<std::string> Export::amount_cells(const Json& resources, bool rounds_up) {
  constexpr std::int64_t mebibyte = 1 << 20;
  std::int64_t accelerators = 0;
  for (const auto& each : resources.items()) {
    const std::string& type = each.key();
    // A device may count under its class and under an extended resource.
    if (names_an_accelerator(type)) {
      accelerators = std::max(accelerators, each.value().get<std::int64_t>());
    } else if (type != "vcore" && type != "memory" && type != "pods" && rounds_up) {
      other_types_.insert(type);
    }
  }
  const std::int64_t bytes = resources.value("memory", std::int64_t{0});
  const std::int64_t memory = bytes / mebibyte + (rounds_up && bytes % mebibyte > 0 ? 1 : 0);
  const std::int64_t cpu = resources.value("vcore", std::int64_t{0});
  if (cpu <= 0 && memory <= 0 && accelerators <= 0) return {};
  return {std::to_string(cpu), std::to_string(memory), std::to_string(accelerators)};
}

std::string Export::nodes_csv(const Json& nodes) {
  std::vector<std::string> cells{"name", "cpu_milli", "memory_mib", "gpu"};
  for (const std::string& key : topologies_) cells.push_back(csv::guarded(key));
  std::string text = csv::line_of(cells);
  for (const Json& node : nodes) {
    // Other schedulers' pods are no jobs, so their room is left out.
    Json room = node.value("capacity", Json::object());
    for (const Json occupied = node.value("occupied", Json::object()); const auto& each : occupied.items())
      room[each.key()] =
          std::max<std::int64_t>(room.value(each.key(), std::int64_t{0}) - each.value().get<std::int64_t>(), 0);
    cells = amount_cells(room, false);
    if (cells.empty()) continue;
    cells.insert(cells.begin(), name_cell(node, "nodeID"));
    for (const std::string& key : topologies_) cells.push_back(csv::guarded(label_of(node, key)));
    text += csv::line_of(cells);
    ++nodes_;
  }
  return text;
}

std::string Export::unique_name(const Json& run) {
  const std::string name = run.at("applicationID");
  return csv::guarded(names_.insert(name).second ? name : fmt::format("{}#{}", name, run.at("id").dump()));
}

std::string Export::job_line(const Json& run, const std::string& name, const std::string& group, const Json& part,
                             bool is_member) {
  const std::int64_t pods = part.at("peak");
  const std::vector<std::string> amounts = amount_cells(part.at("size"), true);
  if (pods == 0 || amounts.empty()) return "";
  const std::string topology = is_member ? run.value("topology", "") : "";
  if (!topology.empty()) topologies_.insert(topology);
  const std::int64_t limit = run.value("maxRuntime", std::int64_t{0}) / nanos_a_second;
  const std::string count = std::to_string(pods);
  const double seconds = part.at("seconds").get<double>() / static_cast<double>(pods);
  return csv::line_of(
      {name, csv::guarded(group), std::to_string(run.at("submissionTime").get<std::int64_t>() / nanos_a_second),
       std::to_string(std::max(std::llround(seconds), 1LL)), is_member ? count : "", is_member ? "" : count, amounts[0],
       amounts[1], amounts[2], name_cell(run, "queueName"), name_cell(run, "user"), name_cell(run, "namespace"),
       run.at("priority").dump(), limit > 0 ? std::to_string(limit) : "", csv::guarded(topology)});
}

// Only a task group's first size must start with its gang. The gang's other pods become a job of their own.
void Export::add_run(const Json& run) {
  const Json& parts = run.at("sizes");
  const bool is_gang = run.at("gang");
  const bool has_groups =
      std::ranges::any_of(parts, [](const Json& each) { return !each.value("taskGroup", "").empty(); });
  const std::string name = unique_name(run);
  std::set<std::string> groups;
  std::string members;
  std::string others;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    std::string group = parts[place].at("taskGroup");
    const bool opens_group = !group.empty() && groups.insert(group).second;
    if (!opens_group) group = fmt::format("size#{}", place + 1);
    if (is_gang && (opens_group || !has_groups)) {
      members += job_line(run, name, group, parts[place], true);
    } else {
      others += job_line(run, is_gang ? fmt::format("{}#{}#others", name, run.at("id").dump()) : name, group,
                         parts[place], false);
    }
  }
  if (members.empty() && others.empty()) {
    ++left_out_;
    return;
  }
  if (run.at("outcome") == "preempted") ++cut_short_;
  if (parts.size() >= most_sizes) ++merged_;
  if (!others.empty()) jobs_.push_back(std::move(others));
  if (!members.empty()) jobs_.push_back(std::move(members));
}

void Export::add_runs(const Json& runs) {
  for (const Json& run : runs) add_run(run);
}

std::string Export::jobs_csv() const {
  std::string text =
      csv::line_of({"name", "task_group", "submit_s", "run_s", "members", "pods", "cpu_milli", "memory_mib", "gpu",
                    "queue", "user", "namespace", "priority", "limit_s", "topology"});
  return text + fmt::format("{}", fmt::join(jobs_.rbegin(), jobs_.rend(), ""));
}

std::vector<std::string> Export::notes() const {
  std::vector<std::string> notes;
  if (left_out_ > 0)
    notes.push_back(fmt::format("Left out, for never running or asking for no CPU, memory or GPU: {}.",
                                counted(static_cast<std::int64_t>(left_out_), "run")));
  if (cut_short_ > 0)
    notes.push_back(fmt::format("Preempted, and so shorter than they would have been: {}.",
                                counted(static_cast<std::int64_t>(cut_short_), "job")));
  if (merged_ > 0)
    notes.push_back(fmt::format("With {} pod sizes or more, of which the last stands for the rest: {}.", most_sizes,
                                counted(static_cast<std::int64_t>(merged_), "job")));
  if (!other_types_.empty())
    notes.push_back(fmt::format("The simulator does not know {}.", fmt::join(other_types_, ", ")));
  return notes;
}

}  // namespace troupe::client
