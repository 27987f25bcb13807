#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/acl.hpp"
#include "messages/flavor.hpp"
#include "messages/queue_policy.hpp"
#include "messages/resources.hpp"

namespace re2 {
class RE2;
}

// A validated queue configuration. Actors share it as an immutable snapshot.
namespace troupe {

// A queue's maximum and guarantee. Empty resources and a count of 0 mean "not set".
struct Quota {
  Resources max;
  Resources guaranteed;
  std::uint64_t max_applications = 0;

  bool operator==(const Quota&) const = default;
};

// What each of the named users and groups may use below a queue.
struct Limit {
  std::vector<std::string> users;  // names, or `*`
  std::vector<std::string> groups;
  Resources max_resources;
  std::uint64_t max_applications = 0;

  bool operator==(const Limit&) const = default;
};

// The settings given to dynamic queues, which placement rules create on demand.
struct QueueTemplate {
  Quota quota;
  Properties properties;
};

struct QueueConfig {
  std::string name;  // one level, in lower case
  bool leaf = true;
  Quota quota;
  Properties properties;  // as written, without the inherited ones
  Acl submit_acl;
  Acl admin_acl;
  std::optional<QueueTemplate> child_template;  // only a non-empty one, and only on a parent
  std::vector<Limit> limits;                    // the root's include the partition's
  std::vector<QueueConfig> children;
};

// The users or the groups of a filter: a list of names, or one regular expression.
struct NameMatcher {
  std::vector<std::string> names;
  std::shared_ptr<const re2::RE2> pattern;
};

struct PlacementFilter {
  bool allow = true;
  NameMatcher users;
  NameMatcher groups;
};

// A rule that chooses an application's queue. It has nothing to do with the choice of a node.
struct PlacementRule {
  enum class Kind : std::uint8_t { Provided, User, Fixed, Tag };

  Kind kind = Kind::Provided;
  std::string value;
  bool create = false;
  std::optional<PlacementFilter> filter;
  std::shared_ptr<const PlacementRule> parent;
};

enum class NodePolicy : std::uint8_t {
  Fair,        // the emptiest node first
  Binpacking,  // the fullest node first
  Compact,     // accelerators are packed, and kept usable; other nodes as for Fair
};

// As the configuration writes them, in the order of NodePolicy.
inline constexpr auto node_policy_names = std::to_array<std::string_view>({"fair", "binpacking", "compact"});

inline std::string_view name_of(NodePolicy policy) { return node_policy_names.at(static_cast<std::size_t>(policy)); }

// The `nodesortpolicy`, with each type's weight in a node's usage.
struct NodeOrder {
  NodePolicy policy = NodePolicy::Fair;
  std::map<ResourceType, double> weights{{ResourceType::Vcore, 1}, {ResourceType::Memory, 1}};
  std::optional<std::vector<ResourceType>> accelerators;  // none: the types whose names are those of accelerators

  bool operator==(const NodeOrder&) const = default;
};

struct PartitionConfig {
  std::string name;
  QueueConfig root;
  std::vector<PlacementRule> rules;  // never empty
  bool queue_preemption = true;
  bool quota_preemption = false;
  NodeOrder node_order;
  std::vector<Flavor> flavors;
};

// Where the groups of a user come from, if an application names none.
enum class GroupResolver : std::uint8_t { None, Os, Ldap };

struct Configuration {
  std::vector<PartitionConfig> partitions;
  GroupResolver group_resolver = GroupResolver::None;
  std::string text;  // as received; for an empty one, the built-in document
  std::string checksum;
};

}  // namespace troupe
