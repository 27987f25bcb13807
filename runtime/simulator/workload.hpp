#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/constraints.hpp"
#include "messages/duration_text.hpp"
#include "messages/shape.hpp"
#include "messages/user.hpp"

namespace troupe::simulator {

inline constexpr std::int64_t max_nodes = 200'000;
inline constexpr std::int64_t max_members = 200'000;
// Submit times may be Unix times, so only their span is held to the shorter limit.
inline constexpr std::int64_t max_clock_seconds = 4'000'000'000;
inline constexpr std::int64_t max_span_seconds = std::int64_t{10} * 365 * 86'400;
// GPUs are counted in thousandths, as jobs may share one.
inline constexpr std::int64_t whole_gpu = 1000;

inline constexpr const char* only_task_group = "members";

ResourceType gpu_type();

struct Machine {
  std::string name;
  Shape capacity;
  Tags labels;
};

// A job's pods of one size.
struct TaskGroup {
  std::string name;
  Shape size;
  std::uint32_t pods = 1;
  Duration run{};
};

struct Job {
  std::string name;
  std::string queue;  // empty if it names none
  User user;
  Tags tags;
  Duration submit{};
  std::optional<Duration> limit;
  std::vector<TaskGroup> groups;
  bool is_gang = false;  // its pods start and end together; otherwise each runs by itself
  std::int32_t priority = 0;
  std::string topology;
  TraitsPtr traits;

  std::uint32_t pods() const;
  bool runs_pod_by_pod() const { return !is_gang && pods() > 1; }
  // That of its longest task group.
  Duration run() const;
};

struct Workload {
  std::vector<Machine> machines;
  std::vector<Job> jobs;
  std::vector<std::string> notes;  // what a reader of the results should know about the input

  Resources capacity() const;
};

// These throw csv::Error. The names of the files are for the errors.
Workload parse_swf(std::string_view bytes, const std::string& file);
Workload parse_tables(std::string_view nodes, const std::string& nodes_file, std::string_view jobs,
                      const std::string& jobs_file);

// Orders the jobs by submit time, and counts that from the first, times `scale`.
void arrange_arrivals(Workload& workload, double scale);

}  // namespace troupe::simulator
