#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// A cluster, its workload and what then happens to it. The types are independent of the scheduler's own.
namespace troupe::reference {

inline constexpr std::array type_names{"vcore", "memory", "gpu"};
inline constexpr std::size_t type_count = type_names.size();
inline constexpr std::size_t gpu = 2;

using Amounts = std::array<std::int64_t, type_count>;

// In a maximum, guarantee or limit, zero is a value like any other, so a type that is left out needs a mark.
inline constexpr std::int64_t unnamed = -1;
inline constexpr Amounts none_named{unnamed, unnamed, unnamed};

struct Limit {
  bool for_group = false;
  std::string name;
  Amounts resources = none_named;
  int applications = 0;

  bool operator==(const Limit&) const = default;
};

struct Queue {
  std::string name;
  std::optional<std::size_t> parent;
  Amounts max = none_named;
  Amounts guaranteed = none_named;
  int max_applications = 0;
  std::int32_t offset = 0;
  bool priority_fence = false;
  std::string preemption_policy;
  std::vector<Limit> limits;

  // Inherited when empty.
  std::optional<bool> sorts_by_priority;
  std::optional<bool> fair;
  std::optional<int> backoff_after;

  bool operator==(const Queue&) const = default;
};

enum class NodePolicy : std::uint8_t { Fair, Binpacking, Compact };

struct Configuration {
  std::vector<Queue> queues;  // the root first, and siblings as they are written
  NodePolicy node_policy = NodePolicy::Fair;
  Amounts weights = none_named;
  int backoff_seconds = 1;
};

struct Node {
  std::string name;
  Amounts capacity{};
  bool drained = false;
};

struct Ask {
  std::string key;
  Amounts size{};
  std::int32_t priority = 0;
  int created = 0;  // seconds from the start, so zero or less
  std::string required_node;
  std::string node;  // empty while it waits
  int lot = 0;       // a release takes all the asks of one lot
  bool may_preempt = false;
};

struct Application {
  std::string name;
  std::size_t queue = 0;
  std::string user;
  std::vector<std::string> groups;
  std::vector<Ask> asks;
};

// One request, or a pause.
struct Wave {
  enum class Kind : std::uint8_t {
    Nodes,
    Release,     // of the allocations in a lot
    Withdrawal,  // of its waiting asks too
    Pause,
  };

  Kind kind = Kind::Nodes;
  std::vector<Node> added;
  std::vector<std::string> toggled;  // drained if open, opened if drained
  int lot = 0;
  int seconds = 0;
};

struct Scenario {
  std::uint64_t delivery_seed = 1;
  Configuration configuration;
  std::vector<Node> first_nodes;  // all drained, so that nothing is placed until every ask has arrived
  std::vector<Ask> foreign;
  std::vector<Application> applications;
  std::vector<Wave> waves;
};

inline void add_to(Amounts& sum, const Amounts& more) {
  for (std::size_t type = 0; type < type_count; ++type) sum[type] += more[type];
}

inline bool any_positive(const Amounts& amounts) { return amounts[0] > 0 || amounts[1] > 0 || amounts[2] > 0; }

inline Amounts unless_all_zero(const Amounts& bound) { return any_positive(bound) ? bound : none_named; }

inline bool fits(const Amounts& size, const Amounts& room) {
  for (std::size_t type = 0; type < type_count; ++type) {
    if (size[type] > 0 && size[type] > room[type]) return false;
  }
  return true;
}

// From `queue` up to the root.
inline std::vector<std::size_t> lineage(const std::vector<Queue>& queues, std::size_t queue) {
  std::vector<std::size_t> path{queue};
  while (const auto parent = queues[path.back()].parent) path.push_back(*parent);
  return path;
}

inline std::vector<std::size_t> children_of(const std::vector<Queue>& queues, std::size_t queue) {
  std::vector<std::size_t> children;
  for (std::size_t child = 0; child < queues.size(); ++child) {
    if (queues[child].parent == queue) children.push_back(child);
  }
  return children;
}

}  // namespace troupe::reference
