#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "actors/partition/constraints/node_filter.hpp"
#include "actors/partition/constraints/tallies.hpp"

namespace troupe {

// The nodes' traits and residents, as each node last reported them. Like the node index, it takes the planner's
// decisions at once, so that constraints hold within a batch.
class Neighbourhood {
 public:
  // Asks that count as residents only while it lasts. It wakes nobody.
  class Trial {
   public:
    explicit Trial(Neighbourhood& neighbourhood) : neighbourhood_(neighbourhood), loosened_(neighbourhood.loosened_) {
      neighbourhood.tallies_.set_waking(false);
    }
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial();

    void put(NodeSlot slot, const Ask& ask);

   private:
    Neighbourhood& neighbourhood_;
    bool loosened_;
    std::vector<std::pair<NodeSlot, AskId>> residents_;
  };

  void put_node(const NodeRef& node, const NodeTraitsPtr& traits);
  void remove_node(NodeSlot slot);
  // Adds, updates or, with no traits, removes.
  void put(NodeSlot slot, Resident resident);
  void mark_leaving(NodeSlot slot, AskId ask);

  const Host& operator[](NodeSlot slot) const { return hosts_[slot]; }
  NodeFilter filter_for(const Ask& ask) { return ask.traits ? filter_for(*ask.traits) : NodeFilter(); }

  // Whether an ask that has found no node may find one now.
  bool loosened() const { return loosened_; }
  bool take_loosened() { return std::exchange(loosened_, false); }

 private:
  static constexpr std::size_t max_remembered_needs = 256;
  static constexpr std::size_t max_remembered_kinds = 1U << 16U;

  // What is kept for one object of constraints while some ask has it.
  struct Prepared {
    std::weak_ptr<const Constraints> constraints;
    std::uint64_t id = 0;
    std::vector<std::shared_ptr<Tally>> tallies;
  };

  NodeFilter filter_for(const Traits& traits);
  const Prepared& prepare(const ConstraintsPtr& constraints);
  std::shared_ptr<NodeAnswers> answers_for(const NodeNeeds& needs);
  std::uint64_t kind_of(const Prepared& prepared, const NodeFilter& filter);
  void change_node(NodeSlot slot, NodeRef node, NodeTraitsPtr traits);

  Hosts hosts_;
  Tallies tallies_{hosts_};
  absl::flat_hash_map<const Constraints*, Prepared> prepared_;
  std::size_t next_sweep_ = 0;
  absl::flat_hash_map<NodeNeeds, std::shared_ptr<NodeAnswers>> answers_;
  absl::flat_hash_map<std::vector<std::uint64_t>, std::uint64_t> kinds_;
  std::uint64_t last_kind_ = 0;
  std::uint64_t node_changes_ = 0;
  std::uint64_t places_freed_ = 0;
  bool loosened_ = false;
};

}  // namespace troupe
