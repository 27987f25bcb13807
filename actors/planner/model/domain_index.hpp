#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/planner/model/constraints/gang_domain.hpp"
#include "actors/planner/model/node_tree.hpp"

namespace troupe {

// Groups the nodes by their values for some topology keys, so that a search within one domain sees no other node.
class DomainIndex {
 public:
  struct Group {
    // The first open node that may have `room`, has a score of at least `from`, and that `accepts` takes.
    template <class Accepts>
    std::optional<NodeSlot> first(const Resources& room, const Accepts& accepts, double from = lowest_score) const {
      const auto place = open.first(room, all_domains, [&](NodeSlot each) { return accepts(slots[each]); }, from);
      return place ? std::optional(slots[*place]) : std::nullopt;
    }

    GangDomain domain;  // empty in an unused group
    Resources free;     // on its nodes that are not reserved
    // The tree knows a node by its place in `slots`.
    NodeTree open;
    std::vector<NodeSlot> slots;
    std::vector<std::uint32_t> unused_places;
  };

  explicit DomainIndex(std::vector<std::string> keys) : keys_(std::move(keys)) {}

  // `node` is null for an unused slot. Only an open node has a score.
  void update(NodeSlot slot, const NodeRef& node, const NodeRoom& room, std::optional<double> score);
  // The steps of `update`, for a caller that groups the nodes by something other than the keys. A node is searched
  // again only once it has been listed.
  bool is_assigned(NodeSlot slot, const NodeRef& node, const NodeTraitsPtr& traits) const;
  void assign(NodeSlot slot, const NodeRef& node, const NodeTraitsPtr& traits, std::optional<GangDomain> domain);
  void list(NodeSlot slot, const NodeRoom& room, std::optional<double> score);

  const std::vector<Group>& groups() const { return groups_; }
  // Null if the domain has no node.
  const Group* find(const GangDomain& domain) const;

 private:
  struct Listed {
    NodeRef node;  // keeps alive the name that the tree refers to
    NodeTraitsPtr traits;
    std::optional<std::uint32_t> group;
    std::uint32_t place = 0;
    Resources free;
  };

  std::optional<GangDomain> domain_of(const NodeRef& node, const NodeTraitsPtr& traits) const;
  void unlist(Listed& listed);
  void join(NodeSlot slot, Listed& listed, GangDomain domain);
  void leave(Listed& listed);

  std::vector<std::string> keys_;
  std::vector<Listed> nodes_;  // by slot
  std::vector<Group> groups_;
  std::vector<std::uint32_t> unused_groups_;
  absl::flat_hash_map<GangDomain, std::uint32_t> by_domain_;
};

}  // namespace troupe
