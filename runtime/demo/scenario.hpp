#pragma once

#include <span>
#include <string_view>

#include "messages/time.hpp"

// What the demo's cluster is made of, and what is submitted to it.
namespace troupe::demo {

struct Size {
  int cores = 0;
  int gibibytes = 0;
  int gpus = 0;
};

struct NodePool {
  std::string_view name;
  int count = 0;
  Size size;
};

struct JobKind {
  std::string_view name;
  std::string_view queue;
  std::string_view user;
  int pods = 0;
  Size size;
  Duration start{};         // within each lap
  Duration run_time{};      // of a pod; zero for a job that is submitted once and stays
  Duration gang_timeout{};  // zero unless it is a gang

  bool stays() const { return run_time == Duration(); }
  bool is_gang() const { return gang_timeout != Duration(); }
};

inline constexpr Duration lap_length = std::chrono::seconds(20);
inline constexpr std::string_view job_over_quota = "notebook-churn-study";

std::string_view configuration();
std::span<const NodePool> node_pools();
std::span<const JobKind> timetable();

}  // namespace troupe::demo
