#include "actors/planner/gangs/pack_now.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include <absl/container/btree_set.h>

#include "actors/planner/gangs/packer.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

class FreeRoomPacker {
 public:
  FreeRoomPacker(Draft& draft, const Gang& gang, const HeldRoom* held, const FlavorQuota& flavors)
      : draft_(draft), gang_(gang), held_(held), flavors_(flavors) {}

  std::optional<Packing> pack() {
    const ApplicationSpec& spec = *gang_.entry.spec;
    std::vector<std::string> required;
    if (!spec.topology.empty()) required.push_back(spec.topology);
    if (draft_.anchor_of(gang_.entry)) {
      for (const GangDomain& domain : draft_.preferred_domains(gang_.entry)) {
        if (auto packing = pack_in(domain)) return packing;
      }
      if (const GangDomain domain = draft_.required_domain(gang_.entry); !domain.empty()) return pack_in(domain);
    } else {
      for (const std::string& preferred : spec.preferred_topology) {
        std::vector<std::string> keys = required;
        keys.push_back(preferred);
        if (auto packing = pack_in_tightest_domain(keys)) return packing;
      }
    }
    return required.empty() ? pack_in({}) : pack_in_tightest_domain(required);
  }

 private:
  using Choice = std::pair<double, const GangDomain*>;  // with the room that the domain has to spare
  enum class NodeChosen : std::uint8_t { Best, First };

  std::optional<Packing> pack_in_tightest_domain(const std::vector<std::string>& keys) {
    const auto later = [](const Choice& left, const Choice& right) {
      return left.first != right.first ? left.first > right.first : *left.second > *right.second;
    };
    std::vector<Choice> heap;
    for (const DomainIndex::Group& group : draft_.nodes().domains(keys).groups()) {
      if (!group.domain.empty() && gang_.total.fits_in(group.free))
        heap.emplace_back(slack_in(group.free, gang_.total), &group.domain);
    }
    std::vector<Choice> others = take_less_preferred(heap);
    for (std::vector<Choice>* choices : {&heap, &others}) {
      for (std::ranges::make_heap(*choices, later); !choices->empty(); choices->pop_back()) {
        std::ranges::pop_heap(*choices, later);
        if (auto packing = pack_in(*choices->back().second)) return packing;
      }
    }
    return std::nullopt;
  }

  // Takes out the domains that have none of the nodes which the largest member prefers most.
  std::vector<Choice> take_less_preferred(std::vector<Choice>& choices) {
    const Ask& ask = *gang_.runs.front().front()->ask;
    if (choices.size() < 2 || !ask.traits || !ask.required_node.empty()) return {};
    const NodeFilter filter = flavors_.filter_for(ask, draft_);
    const std::optional<NodeRater> rater = draft_.rater_for(ask, filter);
    if (!rater) return {};
    const auto any = [](NodeSlot) { return true; };
    const NodeSearch anywhere{ask.size(), filter, filter.domain(), any};
    const NodeRanking ranking(draft_, *rater, anywhere);
    const auto is_among_best = [&](NodeSlot node) { return filter.passes(node) && ranking.is_among_best(node); };
    const auto rest = std::ranges::partition(choices, [&](const Choice& each) {
      return draft_.nodes().first_within(*each.second, ask.size(), {}, is_among_best).has_value();
    });
    std::vector<Choice> others(rest.begin(), rest.end());
    choices.erase(rest.begin(), rest.end());
    return others;
  }

  // Each member on its best node. That must not cost the gang its start, so next comes plain node order and, if the
  // order can matter, best fit.
  std::optional<Packing> pack_in(const GangDomain& domain) {
    Packing packing;
    passed_a_node_ = false;
    if (place_all(domain, NodeChosen::Best, packing)) return packing;
    if (passed_a_node_ && place_all(domain, NodeChosen::First, packing)) return packing;
    if (gang_.runs.size() == 1 || packing.empty()) return std::nullopt;
    return Packer(draft_, gang_, flavors_).pack(spaces_in(domain), Packer::Preference::BestFit);
  }

  bool place_all(const GangDomain& domain, NodeChosen chosen, Packing& packing) {
    const Trial trial(draft_);
    packing.clear();
    taken_.clear();
    flavors_left_ = flavors_;
    std::vector<std::span<const WaitingAsk* const>> rest(gang_.runs.begin(), gang_.runs.end());
    // Repeats while members get placed: each may be the peer that another lacked, or may even out a spread.
    for (bool goes_on = true; goes_on;) {
      const std::size_t before = packing.size();
      for (auto& run : rest) {
        while (!run.empty() && place(*run.front(), domain, chosen, packing)) run = run.subspan(1);
      }
      std::erase_if(rest, [](const auto& run) { return run.empty(); });
      goes_on = !rest.empty() && packing.size() > before && rest.front().front()->ask->traits;
    }
    return rest.empty();
  }

  bool place(const WaitingAsk& member, const GangDomain& domain, NodeChosen chosen, Packing& packing) {
    const Ask& ask = *member.ask;
    const NodeFilter filter = flavors_left_.filter_for(ask, draft_);
    const auto is_spare = [&](NodeSlot node) {
      const Resources* spare = held_ == nullptr ? nullptr : held_->spare_on(node);
      return spare == nullptr || (ask.size().fits_in(*spare) && ask.size().fits_in(*spare - taken_[node]));
    };
    std::optional<NodeSlot> node;
    if (ask.required_node.empty()) {
      const NodeSearch search{ask.size(), filter, domain, is_spare};
      const std::optional<NodeSlot> first = first_node(draft_, search);
      node = first && chosen == NodeChosen::Best ? best_node(draft_, ask, search, *first) : first;
      passed_a_node_ |= node != first;
    } else if (node = required_node_of(ask, domain); node && !(filter.passes(*node) && is_spare(*node))) {
      node.reset();
    }
    if (!node) {
      filter.await();
      return false;
    }
    packing.emplace_back(&member, *node);
    flavors_left_.take(ask, *node, draft_);
    draft_.suppose_granted(ask, *node);
    if (held_ != nullptr && held_->spare_on(*node) != nullptr) taken_[*node] += ask.size();
    return true;
  }

  // None unless that node is in the domain, is not reserved and has room.
  std::optional<NodeSlot> required_node_of(const Ask& ask, const GangDomain& domain) const {
    const NodeIndex::Entry* entry = draft_.nodes().find(ask.required_node);
    const bool fits = entry != nullptr && entry->room.reservations.empty() && ask.size().fits_in(entry->room.free);
    return fits && is_in_domain(domain, *entry->node, entry->room.traits) ? std::optional(entry->node->slot)
                                                                          : std::nullopt;
  }

  // The nodes of the domain that may have room for some member.
  std::vector<NodeSpace> spaces_in(const GangDomain& domain) const {
    absl::btree_set<NodeSlot> nodes;
    Resources smallest = gang_.total;
    for (const Gang::Run& run : gang_.runs) {
      const Ask& ask = *run.front()->ask;
      smallest.lower_to(ask.size());
      if (const auto node = ask.required_node.empty() ? std::nullopt : required_node_of(ask, domain))
        nodes.insert(*node);
    }
    draft_.nodes().visit_with_room(domain, smallest, [&](NodeSlot node) { nodes.insert(node); });
    std::vector<NodeSpace> spaces;
    for (const NodeSlot node : nodes) {
      NodeSpace& space = spaces.emplace_back(NodeSpace{node, draft_.nodes()[node].room.free});
      if (const Resources* spare = held_ == nullptr ? nullptr : held_->spare_on(node)) space.room.lower_to(*spare);
    }
    return spaces;
  }

  Draft& draft_;
  const Gang& gang_;
  const HeldRoom* held_;
  const FlavorQuota& flavors_;
  FlavorQuota flavors_left_;                        // by the members that are placed so far
  absl::flat_hash_map<NodeSlot, Resources> taken_;  // by members, on held nodes
  bool passed_a_node_ = false;                      // some member's best node was not its first
};

// The node index remembers a failed search for one ask, such as for a member that waits for a peer. In a gang of
// several runs, that peer may be another member.
bool may_place_one(Draft& draft, const Gang& gang) {
  const Ask& member = *gang.runs.front().front()->ask;
  if (gang.runs.size() > 1 || !member.traits || !member.required_node.empty()) return true;
  const NodeFilter filter = draft.filter_for(member);
  if (draft.nodes().first_with_room(member.shape, filter)) return true;
  filter.await();
  return false;
}

}  // namespace

std::optional<Packing> pack_now(Draft& draft, const WaitingGang& waiting, const HeldRoom* held,
                                const FlavorQuota& flavors) {
  if (!waiting.may_fit_now(draft, held)) return std::nullopt;
  const Gang& gang = waiting.gang();
  std::optional<Packing> packing =
      may_place_one(draft, gang) ? FreeRoomPacker(draft, gang, held, flavors).pack() : std::nullopt;
  if (!packing) waiting.note_no_room_now();
  return packing;
}

}  // namespace troupe
