#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "messages/configuration.hpp"
#include "runtime/config/error_list.hpp"

// A queue configuration as it was written, with line numbers. The checks work on this form, and it is what the REST
// API shows. Resource types are still names here, so that a refused text leaves nothing in the process's type table.
namespace troupe::config {

struct Quantity {
  std::string text;
  std::int64_t stored = 0;
  int line = 0;
  bool is_vcore = false;  // it is written as `cpu` or `cpu@FLAVOR`, and stored in thousandths

  bool operator==(const Quantity& other) const { return stored == other.stored; }
};

using Quantities = std::map<std::string, Quantity, std::less<>>;  // by resource type

bool all_zero(const Quantities& quantities);

using Lines = std::map<std::string, int, std::less<>>;  // of a map's keys

struct WrittenQuota {
  Quantities max;
  Quantities guaranteed;
  std::optional<std::uint64_t> max_applications = 0;  // empty if unreadable, which has been reported
  int max_applications_line = 0;
  bool max_applications_given = false;
};

struct WrittenLimit {
  int line = 0;
  bool readable = true;  // if not, it may lack what it was meant to hold
  std::string description;
  std::vector<std::string> users;
  std::vector<std::string> groups;
  Quantities max_resources;
  std::uint64_t max_applications = 0;
};

struct WrittenTemplate {
  int line = 0;  // 0 if there is none, or an empty one
  WrittenQuota quota;
  Properties properties;
  Lines property_lines;
};

struct WrittenQueue {
  int line = 0;
  std::string name;
  bool parent = false;        // by its flag, by having children, or by being the root
  bool kind_unknown = false;  // it depends on a flag that could not be read, which has been reported
  WrittenQuota quota;
  Properties properties;
  Lines property_lines;
  std::string submit_acl;
  int submit_acl_line = 0;
  std::string admin_acl;
  int admin_acl_line = 0;
  int overruled_leaf_line = 0;     // of `parent: false` on a queue that is a parent all the same
  WrittenTemplate child_template;  // on a leaf, only its line
  std::vector<WrittenLimit> limits;
  std::vector<WrittenQueue> children;
};

struct WrittenRule {
  int line = 0;
  std::string name;
  std::optional<PlacementRule::Kind> kind;  // empty if the name is unknown, which has been reported
  std::string value;
  bool create = false;
  std::string filter_type;
  PlacementFilter filter;
  std::unique_ptr<WrittenRule> parent;
};

struct WrittenFlavor {
  int line = 0;
  std::string name;
  Properties node_selector;
};

struct WrittenPartition {
  int line = 0;
  std::string name;   // with the default filled in
  WrittenQueue root;  // supplied if the text has none; without limits of its own it has the partition's
  std::vector<WrittenRule> rules;
  std::vector<WrittenLimit> limits;
  std::optional<bool> queue_preemption;
  std::optional<bool> quota_preemption;
  int quota_preemption_line = 0;
  std::string node_sort_policy;
  NodePolicy node_policy = NodePolicy::Fair;  // the one that it names, or the platform's default
  std::map<std::string, double> weights;
  Lines weight_lines;
  std::optional<std::vector<std::string>> accelerators;
  Lines accelerator_lines;
  int accelerators_line = 0;
  std::string resolver;
  int resolver_line = 0;
  std::vector<WrittenFlavor> flavors;
};

struct Document {
  std::string_view text;  // the one that was read, or the built-in one that stands for it
  std::vector<WrittenPartition> partitions;
  std::set<std::string, std::less<>> resource_types;
};

// Reports what is wrong with the YAML, the schema, or a single value. Whatever could be read is returned.
Document read_document(std::string_view text, Platform platform, ErrorList& errors);

// Visits the tree from the top down, with each queue's full path.
using QueueVisit = std::function<void(const WrittenQueue& queue, const std::string& path)>;
void for_each_queue(const WrittenQueue& root, const QueueVisit& visit);

}  // namespace troupe::config
