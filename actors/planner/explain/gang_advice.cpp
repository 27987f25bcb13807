#include "actors/planner/explain/gang_advice.hpp"

#include <algorithm>

#include "actors/planner/gangs/packer.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_listed_sizes = 8;

std::vector<NodeSpace> emptied_spaces(const NodeIndex& nodes) {
  std::vector<NodeSpace> spaces;
  for (const auto& [node, room] : nodes.slots()) {
    if (node) spaces.push_back({node->slot, room.capacity});
  }
  return spaces;
}

// Whether placing one member may rule a node out for the next, other than by its room.
bool depends_on_peers(const Gang::Run& run) {
  const TraitsPtr& traits = run.front()->ask->traits;
  if (!traits) return false;
  const Constraints& rules = *traits->constraints;
  return !rules.ports.empty() || !rules.affinity.empty() || !rules.anti_affinity.empty() || !rules.spreads.empty();
}

// Whether the ask may use the node, ignoring its room and what runs there.
bool may_use(const Ask& ask, const NodeIndex::Entry& entry) {
  const auto& [node, room] = entry;
  if (ask.required_node.empty() ? room.drained : ask.required_node != node->name) return false;
  return !ask.traits || !room.traits || !first_unmet(ask.traits->constraints->node, *room.traits, node->name);
}

// An upper bound on the gang's room: the capacity of each node that a waiting member may use, plus what is in use on
// the other nodes, where its placed members may be.
Resources most_room_for(const Gang& gang, const NodeIndex& nodes) {
  Resources most;
  for (const NodeIndex::Entry& entry : nodes.slots()) {
    if (!entry.node) continue;
    const auto fits_there = [&](const Gang::Run& run) { return may_use(*run.front()->ask, entry); };
    most += entry.room.capacity;
    if (std::none_of(gang.runs.begin(), gang.runs.end(), fits_there)) most -= entry.room.free;
  }
  return most;
}

// Takes room for up to `count` copies of the ask from the spaces, and returns how many find none.
std::size_t fill_spaces(std::vector<NodeSpace>& spaces, const Ask& ask, std::size_t count, const NodeIndex& nodes) {
  for (NodeSpace& space : spaces) {
    if (!may_use(ask, nodes[space.node])) continue;
    for (; count > 0 && ask.size().fits_in(space.room); --count) space.room -= ask.size();
  }
  return count;
}

// The packer sees only the waiting placeholders, but those that are placed keep their room too.
bool has_room_with_the_placed(const Gang& gang, std::vector<NodeSpace> spaces, const ClusterModel& model) {
  const NodeIndex& nodes = model.nodes;
  const ApplicationOffer& offer = *gang.entry.offer;
  if (offer.gang.with_members() != nullptr && offer.gang.placed == 0) return true;
  const Resources placed = model.flavors.plain_part(offer.resources.allocated - offer.real);
  if (!(gang.total + placed).fits_in(most_room_for(gang, nodes))) return false;
  const Ask& member = *gang.runs.front().front()->ask;
  Resources if_alike;
  if_alike.add(member.size(), static_cast<int>(offer.gang.placed));
  if (gang.runs.size() > 1 || placed != if_alike || !member.required_node.empty()) return true;
  return fill_spaces(spaces, member, offer.gang.placed + gang.runs.front().size(), nodes) == 0;
}

// The members that find no room, by size. If room alone does not show which they are, all members are listed.
std::vector<GangAdvice::Unplaced> unplaced_of(const Gang& gang, const NodeIndex& nodes) {
  std::vector<GangAdvice::Unplaced> unplaced;
  if (gang.runs.size() > max_listed_sizes) return unplaced;
  const auto add = [&](const Ask& member, std::size_t count) {
    if (count == 0) return;
    const auto known =
        std::find_if(unplaced.begin(), unplaced.end(), [&](const auto& each) { return *each.size == member.size(); });
    (known == unplaced.end() ? unplaced.emplace_back(GangAdvice::Unplaced{member.shape}) : *known).count += count;
  };
  if (gang.entry.spec->topology.empty() && std::none_of(gang.runs.begin(), gang.runs.end(), depends_on_peers)) {
    std::vector<NodeSpace> spaces = free_spaces(nodes);
    for (const Gang::Run& run : gang.runs) {
      const Ask& member = *run.front()->ask;
      add(member, fill_spaces(spaces, member, run.size(), nodes));
    }
  }
  if (!unplaced.empty()) return unplaced;
  for (const Gang::Run& run : gang.runs) add(*run.front()->ask, run.size());
  return unplaced;
}

}  // namespace

std::optional<GangAdvice> advise_on_gang(const ApplicationDraft& application, const FlavorQuota& flavors,
                                         Draft& draft) {
  const Gang gang = gang_of(application);
  Packer packer(draft, gang, flavors);
  if (packer.pack(free_spaces(draft.nodes()), Packer::Preference::NodeOrder)) return std::nullopt;
  packer.suppose_devices_free();
  const std::vector<NodeSpace> emptied = emptied_spaces(draft.nodes());
  const GangProgress& progress = application.offer().gang;
  return GangAdvice{.waiting = progress.with_members() != nullptr ? progress.life->members.size() : progress.waiting,
                    .unplaced = unplaced_of(gang, draft.nodes()),
                    .topology = gang.entry.spec->topology,
                    .fits_empty_nodes = has_room_with_the_placed(gang, emptied, draft.model()) &&
                                        packer.pack(emptied, Packer::Preference::NodeOrder)};
}

}  // namespace troupe
