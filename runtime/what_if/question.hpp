#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "messages/configuration.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

namespace troupe::what_if {

// What one question may hold. docs/reference/what-if.md lists these.
inline constexpr std::size_t max_new_nodes = 5000;
inline constexpr std::size_t max_new_pods = 20'000;
inline constexpr std::size_t max_new_pod_bytes = std::size_t{64} << 20;
inline constexpr Duration max_horizon = std::chrono::hours(7 * 24);

struct NewNodes {
  std::size_t count = 0;
  std::string like;
};

// Changes to try together.
struct Question {
  std::string partition{default_partition};
  std::shared_ptr<const Configuration> configuration;  // null: the one in force
  std::vector<std::string> drain;
  std::vector<NewNodes> add_nodes;
  std::vector<std::string> manifests;
  std::string space = "default";   // for manifests that name no namespace
  std::string user;                // who submits them; empty: whom they name
  std::optional<Duration> within;  // none: as far as the queues' delays need
  bool lists_running = false;

  bool changes_anything() const { return configuration || !drain.empty() || !add_nodes.empty() || !manifests.empty(); }
};

// Its message names the cause, for the one who asked.
struct BadQuestion : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Is asked now and then whether the answer is still wanted. If not, the work ends with Abandoned.
using KeepGoing = std::function<bool()>;

struct Abandoned : std::runtime_error {
  Abandoned() : std::runtime_error("the what-if was abandoned") {}
};

}  // namespace troupe::what_if
