#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/runtime_limit.hpp"
#include "messages/selector.hpp"

// The constraints on where an ask may run, apart from free resources, and its preferences among those nodes.
// NOLINTBEGIN(readability-identifier-naming): AbslHashValue
namespace troupe {

struct DeviceNeeds;
struct DeviceClaims;
struct DevicePicks;

// The kinds of constraint that a node can fail, in the order in which they are checked.
enum class NodeRule : std::uint8_t {
  Cordon,
  Taint,
  NodeSelector,
  NodeAffinity,
  Volume,
  ClaimReach,   // it does not reach the devices that a claim has already
  DeviceError,  // a selector fails on some device, which keeps the ask off every node
  NoDevices,    // its devices would not do even if all were free
  GangDomain,   // the node is outside the topology domain of the members that its gang has placed
  Flavor,       // a quota on one of the node's flavors has too little left
  HostPort,
  AttachLimit,
  DevicesHeld,
  DeviceQuota,  // the devices that it would get there count as more than its quotas allow
  Spread,
  Affinity,
  AntiAffinity,
  OthersAntiAffinity,
};

// A state of a node that the cluster marks with a taint. The gravest comes first.
enum class NodeCondition : std::uint8_t { Unreachable, NotReady, BeingRemoved, Cordoned, UnderPressure };

// Such as `not-ready`.
std::string_view name_of(NodeCondition condition);

// Keeps out every ask that does not tolerate it.
struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  std::optional<NodeCondition> condition;  // none: somebody set it by choice

  bool operator==(const Taint&) const = default;
};

struct Toleration {
  std::string key;                   // empty: any
  std::optional<std::string> value;  // none: any
  std::string effect;                // empty: any

  bool operator==(const Toleration&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Toleration& self) {
    return Hash::combine(std::move(hash), self.key, self.value.value_or(""), self.effect);
  }
};

// A node must match at least one of the selectors.
struct NodeChoice {
  NodeRule rule = NodeRule::NodeSelector;  // or NodeAffinity, Volume or ClaimReach
  std::vector<Selector> any_of;

  bool operator==(const NodeChoice&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const NodeChoice& self) {
    return Hash::combine(std::move(hash), self.rule, self.any_of);
  }
};

// The constraints that depend only on the node, not on what runs there.
struct NodeNeeds {
  std::vector<NodeChoice> choices;  // all must hold
  std::vector<Toleration> tolerations;
  bool tolerates_cordon = false;

  bool operator==(const NodeNeeds&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const NodeNeeds& self) {
    return Hash::combine(std::move(hash), self.choices, self.tolerations, self.tolerates_cordon);
  }
};

struct HostPort {
  std::string protocol;
  std::string address;  // empty: every address
  std::int32_t number = 0;

  bool operator==(const HostPort&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const HostPort& self) {
    return Hash::combine(std::move(hash), self.protocol, self.address, self.number);
  }
};

// A pod affinity term. Its peers are the allocations that it matches. A domain is the set of nodes that share one value
// of the `topology` label.
struct PeerTerm {
  Selector labels;
  // A peer's scope (namespace) is in `scopes` or matches `scope_labels`. With neither, the term matches nothing.
  std::vector<std::string> scopes;
  std::optional<Selector> scope_labels;
  std::string topology;

  bool operator==(const PeerTerm&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const PeerTerm& self) {
    return Hash::combine(std::move(hash), self.labels, self.scopes, self.scope_labels.value_or(Selector()),
                         self.topology);
  }
};

// A topology spread constraint: no domain may get more than `max_skew` peers above the emptiest. Terminating peers do
// not count.
struct Spread {
  PeerTerm peers;
  std::int32_t max_skew = 1;
  std::int32_t min_domains = 1;  // with fewer domains, the emptiest counts as having no peers
  bool honours_choices = true;   // only nodes that pass the node selector and node affinity make up domains
  bool honours_taints = false;   // only nodes whose taints are tolerated make up domains

  bool operator==(const Spread&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Spread& self) {
    return Hash::combine(std::move(hash), self.peers, self.max_skew, self.min_domains, self.honours_choices,
                         self.honours_taints);
  }
};

struct PreferredNodes {
  std::int32_t weight = 0;
  Selector selector;

  bool operator==(const PreferredNodes&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const PreferredNodes& self) {
    return Hash::combine(std::move(hash), self.weight, self.selector);
  }
};

// Each peer adds the weight to the nodes of its domain. Once the ask runs, it draws or repels new peers in the same
// way.
struct PreferredPeers {
  std::int32_t weight = 0;  // negative for anti-affinity
  PeerTerm term;

  bool operator==(const PreferredPeers&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const PreferredPeers& self) {
    return Hash::combine(std::move(hash), self.weight, self.term);
  }
};

// What makes one node better than another. It never rules a node out.
struct Preferences {
  std::vector<PreferredNodes> nodes;
  std::vector<PreferredPeers> peers;
  std::vector<Spread> spreads;  // `min_domains` means nothing here

  bool operator==(const Preferences&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Preferences& self) {
    return Hash::combine(std::move(hash), self.nodes, self.peers, self.spreads);
  }
};

struct Constraints {
  NodeNeeds node;
  Preferences preferred;
  std::vector<HostPort> ports;
  std::vector<PeerTerm> affinity;  // each term's domain must hold a peer that matches all the terms
  std::vector<PeerTerm> anti_affinity;
  std::vector<Spread> spreads;
  std::shared_ptr<const DeviceNeeds> devices;  // null if it has no claim without devices

  bool operator==(const Constraints&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Constraints& self) {
    return Hash::combine(std::move(hash), self.node, self.preferred, self.ports, self.affinity, self.anti_affinity,
                         self.spreads, self.devices);
  }
};

// The planner caches by this address, so equal constraints should share one object.
using ConstraintsPtr = std::shared_ptr<const Constraints>;

// A volume that a driver attaches to the node. Asks that share it need it attached only once.
struct Attachment {
  std::string driver;
  std::string volume;

  auto operator<=>(const Attachment&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Attachment& self) {
    return Hash::combine(std::move(hash), self.driver, self.volume);
  }
};

// An ask's traits are its own constraints, and the labels and other facts that the constraints of others match.
struct Traits {
  ConstraintsPtr constraints;  // never null
  std::string scope;           // such as a namespace
  SharedLabels scope_labels;
  SharedLabels labels;
  bool terminating = false;
  // Nobody counts on its room or evicts it: it should have ended long ago, or the scheduler cannot or may not end it.
  bool overdue = false;
  std::vector<Attachment> attachments;
  std::vector<std::string> disruption_budgets;  // the budgets that its eviction would count against
  Duration deadline = no_limit;                 // its node stops it once it has run for this long
  std::shared_ptr<const DeviceClaims> claims;   // null if it uses none
  std::shared_ptr<const DevicePicks> picks;     // set by the scheduler as it places an ask that needs devices

  bool operator==(const Traits&) const = default;
};

using TraitsPtr = std::shared_ptr<const Traits>;

// How many volumes of one driver a node can attach.
struct AttachLimit {
  std::string driver;
  std::size_t most = 0;
  std::vector<std::string> attached;  // volumes attached already, whether or not an allocation uses them
  std::string migrated_driver;        // an older driver, whose volumes this one attaches on this node

  bool covers(const Attachment& attachment) const {
    return attachment.driver == driver || attachment.driver == migrated_driver;
  }
  bool operator==(const AttachLimit&) const = default;
};

// A node's traits are the facts that constraints match: labels, taints and volume limits.
struct NodeTraits {
  Tags labels;
  std::vector<Taint> taints;
  bool cordoned = false;
  std::vector<AttachLimit> attach_limits;
  std::vector<Taint> soft_taints;  // an ask that does not tolerate one only prefers other nodes
  // The scheduler may not use the node, and knows it only for the pods that run there. It has no capacity.
  bool outside = false;

  bool operator==(const NodeTraits&) const = default;
};

using NodeTraitsPtr = std::shared_ptr<const NodeTraits>;

bool matches(const PeerTerm& term, const Traits& peer);
bool matches(const NodeChoice& choice, const NodeTraits& node, const std::string& name);
bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint);
bool clash(const HostPort& left, const HostPort& right);
std::optional<NodeRule> first_unmet(const NodeNeeds& needs, const NodeTraits& node, const std::string& name);

}  // namespace troupe
// NOLINTEND(readability-identifier-naming)
