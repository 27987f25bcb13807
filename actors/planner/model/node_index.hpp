#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "actors/planner/model/change_log.hpp"
#include "actors/planner/model/constraints/node_filter.hpp"
#include "actors/planner/model/domain_index.hpp"
#include "actors/planner/model/node_cursor.hpp"
#include "actors/planner/model/node_score.hpp"
#include "actors/planner/model/node_tree.hpp"
#include "messages/configuration.hpp"
#include "messages/node.hpp"

namespace troupe {

// In a cluster of up to this many nodes, a look at every node is cheap enough for each plan.
inline constexpr std::size_t small_cluster = 256;

// Whether the ask keeps others away that have no rules of their own.
inline bool repels(const Ask& ask) { return ask.traits && !ask.traits->constraints->anti_affinity.empty(); }

// A partition's nodes, with the room that each last reported, in the order of their scores. A Draft charges its
// decisions here at once, and the nodes' next reports overwrite them.
class NodeIndex {
 public:
  struct Entry {
    NodeRef node;  // null in an unused slot
    NodeRoom room;
  };

  void set_order(const NodeOrder& order);
  const NodeScorer& scorer() const { return scorer_; }

  // The node has no room until it reports.
  NodeRef add(std::string name, Tags attributes);
  // Frees the name at once. The slot stays taken until `forget`, after the node's last answer.
  void remove(const NodeRef& node);
  void forget(const NodeRef& node);

  const Entry* find(std::string_view name) const;
  bool has(const NodeRef& node) const { return entries_[node->slot].node == node; }
  const Entry& operator[](NodeSlot slot) const {
    ++visits_;
    return entries_[slot];
  }
  const std::vector<Entry>& slots() const {
    visits_ += entries_.size();
    return entries_;
  }
  std::size_t slot_count() const { return entries_.size(); }
  // Has every node that has reported or been charged, even if its room is the same.
  const ChangeLog<NodeSlot>& changes() const { return changes_; }
  // How often a node's capacity, or the shared one, has changed.
  std::uint64_t resizes() const { return resizes_; }
  std::uint64_t visits() const { return visits_; }
  std::size_t size() const { return by_name_.size(); }
  const Resources& capacity() const { return capacity_; }
  // What the nodes hold beyond their capacities.
  const Resources& overcommit() const { return overcommit_; }
  const absl::btree_set<NodeSlot>& firmly_reserved() const { return firmly_reserved_; }
  bool any_firm_reservation_repels() const { return repelling_ > 0; }

  // Returns whether the node may now take or hold something that it could not before.
  bool update(NodeSlot slot, NodeRoom room);
  // The devices of the pools that several nodes reach. They count once in `capacity`, not once for each node.
  void set_shared_capacity(Resources devices);
  const Resources& shared_capacity() const { return shared_capacity_; }
  // Lets searches skip the nodes whose flavors a filter rules out.
  void set_flavors(NodeSlot slot, FlavorSet flavors);
  void take_room(NodeSlot slot, const Resources& size);
  void count_permanent(NodeSlot slot, const Resources& size) { entries_[slot].room.permanent += size; }
  void count_leaving(NodeSlot slot, const Resources& size);
  void reserve(NodeSlot slot, Reservation reservation);
  void unreserve(NodeSlot slot, AskId ask);

  // An open node is neither drained nor reserved.
  bool is_open(NodeSlot slot) const { return open_.contains(slot); }
  // None unless the node is open.
  std::optional<double> score_of(NodeSlot slot) const {
    return is_open(slot) ? std::optional(open_.score_of(slot)) : std::nullopt;
  }
  bool goes_before(NodeSlot left, NodeSlot right) const { return open_.goes_before(left, right); }
  std::optional<NodeSlot> first_with_room(const Shape& shape, const NodeFilter& filter = {}) const;
  std::optional<NodeSlot> first_with_room(const Shape& shape, const NodeFilter& filter,
                                          absl::FunctionRef<bool(NodeSlot)> accepts) const;
  // The same within a domain. It remembers no failure, so it may be used while room is taken on trial.
  std::optional<NodeSlot> first_within(const GangDomain& domain, const Resources& size, const NodeFilter& filter,
                                       absl::FunctionRef<bool(NodeSlot)> accepts, double from = lowest_score) const;
  // The node that the policy gives an ask of this size. `first_from` finds the first that the ask can use, of those
  // with at least some score, and `first` is the first of all.
  NodeSlot by_policy(const Resources& size, NodeSlot first,
                     absl::FunctionRef<std::optional<NodeSlot>(double)> first_from) const;
  // Visits the domain's open nodes that have room, best first.
  void visit_with_room(const GangDomain& domain, const Resources& size, absl::FunctionRef<void(NodeSlot)> visit) const;
  // The nodes by their values for these keys. It is valid until the next call with other keys.
  const DomainIndex& domains(const std::vector<std::string>& keys) const;
  // Null if the domain has no node. It is valid as long as `domains` is.
  const DomainIndex::Group* find_domain(const GangDomain& domain) const;
  // A node that has room, but is reserved for an ask that has evicted nobody and could run elsewhere.
  std::optional<NodeSlot> first_reserved_with_room(const Shape& shape, const NodeFilter& filter) const;
  // Whether an open node would have room once all that can end has ended.
  bool any_large_enough(const Shape& shape, const NodeFilter& filter = {}) const;
  // Quick tests: false is certain, but true may be wrong.
  bool may_have_room(const Resources& size) const { return open_.may_have_room(size); }
  bool may_be_large_enough(const Resources& size) const { return !open_.empty() && size.fits_in(largest_capacity()); }
  const Resources& largest_capacity() const;

 private:
  struct Failure {
    std::uint64_t growths = 0;  // how many times a node had grown by then
    std::uint64_t filter_version = 0;
  };
  // The searches that failed, by shape and kind of filter.
  using Failures = absl::flat_hash_map<std::pair<Shape, std::uint64_t>, Failure>;

  template <class Accepts, class Scan>
  std::optional<NodeSlot> search(Failures& failures, const Shape& shape, const NodeFilter& filter,
                                 const Resources& free, const Accepts& accepts, const Scan& scan) const;
  std::optional<NodeSlot> first_by_cursor(const Shape& shape, const NodeFilter& filter) const;
  template <class Accepts>
  std::optional<NodeSlot> first_open(const GangDomain& domain, const Resources& free, const NodeFilter& filter,
                                     const Accepts& accepts, double from = lowest_score) const;
  std::optional<NodeSlot> first_selected(const SelectedNodes& selected, absl::FunctionRef<bool(NodeSlot)> accepts,
                                         double from) const;
  // Returns the filter's domain mask, after updating the tree if the nodes' masks have changed.
  DomainMask mask_of(const NodeFilter& filter) const;
  void relist(NodeSlot slot) const;
  // Adds the node to the totals (`sign` 1), or takes it out of them (-1).
  void count(NodeSlot slot, int sign);
  void note_growth(NodeSlot slot) { grown_[growths_++ % grown_.size()] = slot; }

  NodeScorer scorer_;
  std::vector<Entry> entries_;
  std::vector<FlavorSet> flavors_;  // by slot; empty while there are none
  std::vector<NodeSlot> unused_slots_;
  absl::flat_hash_map<std::string_view, NodeSlot> by_name_;
  Resources capacity_;
  Resources shared_capacity_;
  Resources overcommit_;
  absl::btree_set<NodeSlot> firmly_reserved_;
  std::int64_t repelling_ = 0;
  std::array<NodeSlot, 128> grown_{};  // the latest nodes whose room grew
  std::uint64_t growths_ = 0;
  ChangeLog<NodeSlot> changes_;
  std::uint64_t resizes_ = 0;
  mutable std::uint64_t visits_ = 0;

  // Caches that searches keep up to date. They change no answer.
  mutable NodeTree open_;
  mutable NodeMasks node_masks_;  // the masks with which the nodes are listed in `open_`
  mutable Resources largest_capacity_;
  mutable bool may_have_shrunk_ = false;  // `largest_capacity_` is then only an upper bound
  mutable Failures no_room_;
  mutable Failures no_reserved_room_;
  mutable Failures too_large_;
  mutable absl::flat_hash_map<Failures::key_type, NodeCursor> cursors_;  // for the filters that refuse many nodes
  // By their keys, each with its position in `changes_`.
  mutable std::map<std::vector<std::string>, std::pair<DomainIndex, std::uint64_t>> domains_;
};

}  // namespace troupe
