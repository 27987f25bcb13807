#include "actors/planner/gangs/protection.hpp"

#include "actors/planner/preemption/borrowing.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

constexpr std::size_t few_held_nodes = 128;

const QueueDraft& branch_apart_from(const QueueDraft& leaf, const QueueDraft& other) {
  const QueueDraft* branch = &leaf;
  while (!other.is_at_or_below(*branch->parent())) branch = branch->parent();
  return *branch;
}

}  // namespace

Protection::Protection(Draft& draft, const ApplicationDraft& gang, Due due, HeldRoom& held, Time since)
    : draft_(draft),
      leaf_(gang.leaf()),
      rank_(gang.rank()),
      since_(since),
      was_starting_(gang.offer().gang.life && gang.offer().gang.life->rules->was_starting),
      gang_fits_now_(due.fits_now),
      held_(held),
      terms_{rank_.id, due.start, held.changes().end(), rank_.priority},
      quotas_(std::move(due.quotas)),
      rival_{gang.entry().queue, rank_.priority, due.total} {
  for (SharedQuota& quota : quotas_) {
    quota.headroom.use_up(due.total);
    terms_.spare_quota.push_back(quota.headroom);
  }
}

// An ask that is only ahead in order goes first if it was waiting when the gang became first. Newer ones do not, so a
// stream of them cannot starve the gang.
bool Protection::goes_first(const ApplicationDraft& application, const Ask& ask) const {
  const QueueDraft& leaf = application.leaf();
  if (application.entry().id == gang() || !ask.required_node.empty()) return true;
  if (was_starting_) return false;
  const Time promoted = application.rank().promoted;
  if (&leaf == &leaf_ && promoted != rank_.promoted && since_ != Time::min()) return promoted > rank_.promoted;
  if (!outranks(leaf_, rank_.priority, leaf, ask.priority)) return true;
  if (ask.created > since_) return false;
  if (&leaf != &leaf_) return branch_apart_from(leaf, leaf_).goes_before(branch_apart_from(leaf_, leaf));
  return ApplicationOrder{leaf.policy().fair, leaf.policy().priority_first}(application.rank(), rank_);
}

Protection::Access Protection::access_for(const ApplicationDraft& application, const Ask& ask, const Resources& size,
                                          std::optional<Duration> deadline) const {
  if (goes_first(application, ask)) return Access::Full;
  const ApplicationEntry& entry = application.entry();
  const bool is_short =
      ends_in_time(*entry.offer) || ends_in_time(end_of(draft_.now(), deadline.value_or(ask.deadline())));
  for (const SharedQuota& quota : quotas_) {
    if (!quota.applies_to(entry, draft_.model().queues)) continue;
    const bool needs_slot = !quota.has_started(*entry.offer) && !started_.contains(entry.id);
    if (quota.lacks_slot && needs_slot && quota.free_slots < 2) return Access::None;
    if (!is_short && !size.within(quota.headroom)) return Access::None;
  }
  return is_short ? Access::Loan : Access::Spare;
}

FlavorQuota Protection::spare_flavor_quota(const ApplicationDraft& application) const {
  FlavorQuota flavors(application);
  if (flavors.limits_nothing()) return flavors;
  for (const SharedQuota& quota : quotas_) {
    if (quota.applies_to(application.entry(), draft_.model().queues)) flavors.limit_to(quota.headroom);
  }
  return flavors;
}

std::optional<NodeSlot> Protection::choose_spare_node(const Ask& ask, const NodeFilter& filter) {
  const Shape& shape = ask.shape;
  if (without_room_.contains({shape, filter.kind()})) return std::nullopt;
  const auto is_spare = [&](NodeSlot slot) {
    const Resources* spare = held_.spare_on(slot);
    return spare == nullptr || shape->fits_in(*spare);
  };
  std::optional<NodeSlot> node = choose_node(draft_, ask, filter);
  if (node && !is_spare(*node)) {
    // The node index tries the held nodes one by one, which is cheap while they are few. Only it can skip domains,
    // and weigh preferences.
    const bool uses_node_index = held_.size() <= few_held_nodes || filter.mask() != all_domains ||
                                 draft_.gang_with_topology(ask) != nullptr || draft_.rater_for(ask, filter);
    node = uses_node_index ? choose_node(draft_, ask, filter, is_spare)
                           : held_.first_with_spare_room(draft_.nodes(), *shape, filter);
  }
  if (!node) without_room_.emplace(shape, filter.kind());
  return node;
}

void Protection::charge(const ApplicationDraft& application, const Resources& size, NodeSlot node, Access access) {
  const ApplicationEntry& entry = application.entry();
  const bool is_first = started_.insert(entry.id).second;
  for (SharedQuota& quota : quotas_) {
    if (!quota.applies_to(entry, draft_.model().queues)) continue;
    if (is_first && !quota.has_started(*entry.offer)) --quota.free_slots;
    if (access != Access::Loan) quota.headroom.use_up(draft_.charge_on(node, size));
  }
  if (access != Access::Loan) held_.charge(node, size);
  // A pod that is lent room for its own deadline is stopped by its node, so its application owes nothing.
  if (access == Access::Loan && is_first && ends_in_time(*entry.offer))
    draft_.tell(entry.id, to_application::Backfill{});
}

}  // namespace troupe
