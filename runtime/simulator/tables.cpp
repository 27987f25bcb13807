#include <limits>
#include <map>
#include <set>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/base/csv/cells.hpp"
#include "runtime/base/csv/table.hpp"
#include "runtime/simulator/workload.hpp"

namespace troupe::simulator {
namespace {

constexpr std::int64_t largest_amount = 1'000'000'000;
constexpr std::size_t max_task_groups = 100;
constexpr std::int64_t mib = 1 << 20;

std::string text_or(const csv::Row& row, std::string_view column, const char* otherwise = "") {
  return row.has(column) ? csv::unguarded(row.text(column)) : otherwise;
}

std::int64_t number_or(const csv::Row& row, std::string_view column, std::int64_t largest, std::int64_t otherwise) {
  return row.has(column) ? row.whole_number(column, largest) : otherwise;
}

Duration seconds_in(const csv::Row& row, std::string_view column, std::int64_t largest) {
  return std::chrono::seconds(row.whole_number(column, largest));
}

Duration run_time_of(const csv::Row& row) {
  const auto& columns = row.header().positions;
  if (!columns.contains("run_s") && !columns.contains("deletion_time")) {
    throw csv::Error(fmt::format("{}: the header lacks run_s|deletion_time", row.header().file));
  }
  if (row.has("run_s") || !columns.contains("deletion_time")) return seconds_in(row, "run_s", max_span_seconds);
  const std::int64_t start =
      row.whole_number(row.has("scheduled_time") ? "scheduled_time" : "submit_s", max_clock_seconds);
  return std::chrono::seconds(row.whole_number("deletion_time", start + max_span_seconds, start) - start);
}

User user_of(const csv::Row& row) {
  User user{text_or(row, "user", "nobody")};
  if (!is_user_name(user.name)) row.reject("user", excerpt(user.name) + " is not a valid user name");
  if (row.has("group")) user.groups.push_back(row.text("group"));
  if (row.has("group") && !is_group_name(row.text("group"))) {
    row.reject("group", excerpt(row.text("group")) + " is not a valid group name");
  }
  return user;
}

// Reads the tables of nodes and jobs. Equal sizes and equal constraints share one object, because the planner caches
// its answers by address.
class TableReader {
 public:
  Machine machine_of(const csv::Row& row) {
    std::map<std::string, std::string> labels;
    for (const std::size_t position : row.header().others) {
      if (!row.cell(position).empty()) labels.emplace(lower_case(row.header().names[position]), row.cell(position));
    }
    for (const auto& [key, value] : labels) label_keys_.insert(key);
    return {row.text("name"), shape_of(row, number_or(row, "gpu", largest_amount, 0) * whole_gpu),
            Tags(labels.begin(), labels.end())};
  }

  Job job_of(const csv::Row& row) {
    using Priority = std::numeric_limits<std::int32_t>;
    Job job{.name = csv::unguarded(row.text("name")),
            .queue = text_or(row, "queue"),
            .user = user_of(row),
            .submit = seconds_in(row, "submit_s", max_clock_seconds),
            .groups = {group_of(row)},
            .is_gang = row.has("members"),
            .topology = lower_case(text_or(row, "topology"))};
    if (!job.is_gang && !job.topology.empty()) row.reject("topology", "only a gang has one; fill in members");
    if (row.has("topology") && !label_keys_.contains(job.topology)) {
      row.reject("topology", "no node has the label " + excerpt(job.topology));
    }
    if (row.has("limit_s")) job.limit = std::chrono::seconds(row.whole_number("limit_s", max_span_seconds, 1));
    if (row.has("priority")) {
      job.priority = static_cast<std::int32_t>(row.whole_number("priority", Priority::max(), Priority::min()));
    }
    if (row.has("gpu_spec")) job.traits = traits_for(row.text("gpu_spec"));
    for (const char* tag : {"group", "namespace", "qos"}) {
      if (row.has(tag)) job.tags.emplace_back(tag, text_or(row, tag));
    }
    return job;
  }

  // Adds a later row of the same name. What is the whole job's may be left empty, or must be the same.
  void add_group(const csv::Row& row, const csv::Row& first, Job& job) {
    for (const csv::Row* each : {&first, &row}) {
      if (!each->has("task_group")) each->reject("task_group", "each row of a job with several rows needs one");
    }
    for (const char* column :
         {"submit_s", "limit_s", "queue", "user", "group", "priority", "topology", "namespace", "qos", "gpu_spec"}) {
      if (row.has(column) && (!first.has(column) || row.text(column) != first.text(column)))
        row.reject(column, fmt::format("it differs from the job's first row, on line {}", first.line()));
    }
    if (row.has("members") != job.is_gang) row.reject("members", "fill it in for all rows of a job, or for none");
    job.groups.push_back(group_of(row));
    if (job.groups.size() > max_task_groups || job.pods() > max_members)
      row.reject("task_group",
                 fmt::format("a job has at most {} task groups and {} pods", max_task_groups, max_members));
  }

 private:
  TaskGroup group_of(const csv::Row& row) {
    if (row.has("members") && row.has("pods"))
      row.reject("pods", "fill in members for a gang, or pods for any other job");
    const char* count = row.has("members") ? "members" : "pods";
    TaskGroup group{
        text_or(row, "task_group", only_task_group),
        shape_of(row, number_or(row, "gpu", largest_amount, 0) * number_or(row, "gpu_milli", whole_gpu, whole_gpu)),
        static_cast<std::uint32_t>(row.has(count) ? row.whole_number(count, max_members, 1) : 1), run_time_of(row)};
    if (group.size->empty()) row.reject("cpu_milli", "the job asks for no CPU, memory or GPU");
    return group;
  }

  Shape shape_of(const csv::Row& row, std::int64_t gpu) {
    Resources size;
    size.set(ResourceType::Vcore, row.whole_number("cpu_milli", largest_amount));
    size.set(ResourceType::Memory, Amount{row.whole_number("memory_mib", largest_amount)} * mib);
    size.set(gpu_type(), gpu);
    Shape& shape = shapes_[size];
    if (!shape) shape = std::make_shared<const Resources>(size.positive());
    return shape;
  }

  TraitsPtr traits_for(const std::string& models) {
    TraitsPtr& traits = traits_[models];
    if (traits) return traits;
    Constraints constraints;
    constraints.node.choices.push_back({.any_of = {{{.key = "model", .values = absl::StrSplit(models, '|')}}}});
    return traits = std::make_shared<const Traits>(Traits{std::make_shared<const Constraints>(std::move(constraints))});
  }

  std::set<std::string> label_keys_;
  absl::flat_hash_map<Resources, Shape> shapes_;
  absl::flat_hash_map<std::string, TraitsPtr> traits_;
};

}  // namespace

Workload parse_tables(std::string_view nodes, const std::string& nodes_file, std::string_view jobs,
                      const std::string& jobs_file) {
  Workload workload;
  TableReader reader;
  std::vector<csv::Row> rows =
      csv::parse_table(nodes, nodes_file, {"name|sn", "cpu_milli", "memory_mib"}, {"gpu|num_gpu"});
  csv::check_names(rows, nodes_file, "name");
  if (std::ssize(rows) > max_nodes)
    throw csv::Error(fmt::format("{}: over the limit of {} nodes", nodes_file, max_nodes));
  for (const csv::Row& row : rows) workload.machines.push_back(reader.machine_of(row));

  rows = csv::parse_table(
      jobs, jobs_file, {"name", "submit_s|creation_time", "cpu_milli", "memory_mib"},
      {"run_s", "deletion_time", "scheduled_time", "gpu|num_gpu", "gpu_milli", "gpu_spec", "members", "pods",
       "task_group", "limit_s", "queue", "user", "group", "priority", "topology", "namespace", "qos"});
  csv::check_names(rows, jobs_file, "name", "task_group");
  absl::flat_hash_map<std::string_view, std::pair<const csv::Row*, std::size_t>> first_rows;
  for (const csv::Row& row : rows) {
    const auto [first, is_new] = first_rows.try_emplace(row.text("name"), &row, workload.jobs.size());
    if (is_new) {
      workload.jobs.push_back(reader.job_of(row));
    } else {
      reader.add_group(row, *first->second.first, workload.jobs[first->second.second]);
    }
  }
  const csv::Header& header = rows.front().header();
  for (const std::size_t position : header.others) {
    workload.notes.push_back(
        fmt::format("The jobs' column {} is not used.", excerpt(lower_case(header.names[position]))));
  }
  return workload;
}

}  // namespace troupe::simulator
