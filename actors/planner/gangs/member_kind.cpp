#include "actors/planner/gangs/member_kind.hpp"

#include <algorithm>
#include <limits>

namespace troupe {

MemberKind MemberKind::of(const Gang& gang, const Gang::Run& run, const Draft& draft) {
  const Ask& first = *run.front()->ask;
  MemberKind kind{.size = first.size(), .domain = draft.required_domain(gang.entry)};
  if (kind.domain.empty()) kind.topology = gang.entry.spec->topology;
  if (!first.traits) return kind;
  kind.constraints = first.traits->constraints;
  for (const PeerTerm& term : kind.constraints->anti_affinity) {
    if (std::ranges::all_of(run, [&](const WaitingAsk* member) { return matches(term, *member->ask->traits); }))
      kind.apart_by = term.topology;
  }
  return kind;
}

bool MemberKind::is_no_harder_than(const MemberKind& other) const {
  return this == &other || (constraints == other.constraints && size.fits_in(other.size) &&
                            apart_by == other.apart_by && topology == other.topology && domain == other.domain);
}

const NodeFilter& MemberCounter::filter() {
  if (!filter_) filter_ = draft_.filter_within(kind_.domain, member_);
  return *filter_;
}

// The rules that are left out depend on the member's own labels or volumes, or may be met once others are placed.
const std::string* MemberCounter::domain_of(NodeSlot node) {
  const NodeIndex::Entry& entry = draft_.nodes()[node];
  if (!entry.node || entry.room.drained) return nullptr;
  if (const std::optional<NodeRule> rule = filter().first_unmet(node)) {
    met_a_peer_ |= rule == NodeRule::AntiAffinity || rule == NodeRule::DeviceError;
    if (*rule <= NodeRule::HostPort || rule == NodeRule::AntiAffinity) return nullptr;
  }
  return kind_.topology.empty() ? &kind_.topology : topology_value(*entry.node, entry.room.traits, kind_.topology);
}

std::int64_t MemberCounter::count(NodeSlot node, const Resources& room) const {
  const std::int64_t copies = copies_in(room, kind_.size);
  if (copies < 2 || kind_.may_share_a_node()) return copies;
  const NodeTraitsPtr& traits = draft_.nodes()[node].room.traits;
  const bool avoid_each_other = kind_.apart_by && traits && find_label(traits->labels, *kind_.apart_by) != nullptr;
  return avoid_each_other || !kind_.constraints->ports.empty() ? 1 : copies;
}

std::int64_t copies_in(const Resources& room, const Resources& size) {
  Amount copies = std::numeric_limits<std::int32_t>::max();
  for (const auto& wanted : size) {
    if (wanted.amount() <= 0) continue;
    const Amount there = room[wanted.type()];
    if (there < wanted.amount()) return 0;
    copies = std::min(copies, there / wanted.amount());
  }
  return static_cast<std::int64_t>(copies);
}

}  // namespace troupe
