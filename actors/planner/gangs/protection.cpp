#include "actors/planner/gangs/protection.hpp"

#include "actors/planner/preemption/guarantee_policy.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

const QueueDraft& branch_apart_from(const QueueDraft& leaf, const QueueDraft& other) {
  const QueueDraft* branch = &leaf;
  while (!other.is_at_or_below(*branch->parent())) branch = branch->parent();
  return *branch;
}

}  // namespace

Protection::Protection(Draft& draft, const ApplicationDraft& gang, const Resources& total, FutureRoom future,
                       Time since)
    : draft_(draft),
      leaf_(gang.leaf()),
      rank_(gang.rank()),
      since_(since),
      was_starting_(gang.offer().gang.life && gang.offer().gang.life->rules->was_starting),
      terms_{rank_.id, future.time},
      quotas_(std::move(future.quotas)) {
  for (const auto& [member, node] : future.packing) terms_.spare[node] -= member->ask->size();
  for (const NodeSpace& space : future.spaces) {
    if (const auto held = terms_.spare.find(space.node); held != terms_.spare.end()) held->second += space.room;
  }
  for (SharedQuota& quota : quotas_) {
    quota.headroom.use_up(total);
    terms_.spare_quota.push_back(quota.headroom);
  }
}

// An ask that is only ahead in order goes first if it was waiting when the gang became first. Newer ones do not, so a
// stream of them cannot starve the gang.
bool Protection::goes_first(const ApplicationDraft& application, const Ask& ask) const {
  const QueueDraft& leaf = application.leaf();
  if (application.entry().id == gang() || !ask.required_node.empty()) return true;
  if (was_starting_) return false;
  if (!outranks(leaf_, rank_.priority, leaf, ask.priority)) return true;
  if (ask.created > since_) return false;
  if (&leaf != &leaf_) return branch_apart_from(leaf, leaf_).goes_before(branch_apart_from(leaf_, leaf));
  return ApplicationOrder{leaf.policy().fair, leaf.policy().priority_first}(application.rank(), rank_);
}

Protection::Access Protection::access_for(const ApplicationDraft& application, const Ask& ask,
                                          const Resources& size) const {
  if (goes_first(application, ask)) return Access::Full;
  const ApplicationEntry& entry = application.entry();
  const Duration limit = entry.spec->max_runtime;
  const Time ends = entry.offer->ends != never || limit <= Duration() ? entry.offer->ends : later(draft_.now(), limit);
  const bool is_short = terms_.start != never && ends > draft_.now() && ends <= terms_.start;
  for (const SharedQuota& quota : quotas_) {
    if (!quota.applies_to(entry, draft_.model().queues)) continue;
    const bool needs_slot = !quota.has_started(*entry.offer) && !started_.contains(entry.id);
    if (quota.lacks_slot && needs_slot && quota.free_slots < 2) return Access::None;
    if (!is_short && !size.within(quota.headroom)) return Access::None;
  }
  return is_short ? Access::Loan : Access::Spare;
}

std::optional<NodeSlot> Protection::choose_spare_node(const Ask& ask, const NodeFilter& filter) {
  const Shape& shape = ask.shape;
  if (without_room_.contains({shape, filter.kind()})) return std::nullopt;
  const auto node = choose_node(draft_, ask, filter, [&](NodeSlot slot) {
    const auto held = terms_.spare.find(slot);
    return held == terms_.spare.end() || shape->fits_in(held->second);
  });
  if (!node) without_room_.emplace(shape, filter.kind());
  return node;
}

void Protection::keep_to_spare_room(std::vector<NodeSpace>& spaces) const {
  for (NodeSpace& space : spaces) {
    if (const auto held = terms_.spare.find(space.node); held != terms_.spare.end()) space.room.lower_to(held->second);
  }
}

void Protection::charge(const ApplicationDraft& application, const Resources& size, NodeSlot node, Access access) {
  const ApplicationEntry& entry = application.entry();
  const bool is_first = started_.insert(entry.id).second;
  for (SharedQuota& quota : quotas_) {
    if (!quota.applies_to(entry, draft_.model().queues)) continue;
    if (is_first && !quota.has_started(*entry.offer)) --quota.free_slots;
    if (access != Access::Loan) quota.headroom.use_up(size);
  }
  const auto held = terms_.spare.find(node);
  if (access != Access::Loan && held != terms_.spare.end()) held->second -= size;
  if (access == Access::Loan && is_first) draft_.tell(entry.id, to_application::Backfill{});
}

}  // namespace troupe
