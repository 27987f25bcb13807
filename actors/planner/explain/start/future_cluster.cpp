#include "actors/planner/explain/start/future_cluster.hpp"

#include <algorithm>
#include <limits>

#include "actors/planner/gangs/node_space.hpp"

namespace troupe {
namespace {

FutureQuota future_quota(const Resources& max, const Resources& usage, std::uint64_t slots, std::uint64_t running,
                         bool of_queue) {
  constexpr std::int64_t plenty = std::numeric_limits<std::int32_t>::max();
  FutureQuota quota{max, max, slots == 0 ? plenty : std::min(saturated(Amount{slots} - running), plenty), of_queue};
  quota.headroom.use_up(usage);
  return quota;
}

// A limit that has passed says nothing more about the end.
Time unless_passed(Time end, Time now) { return end > now ? end : never; }

void hold_slots(FutureApplication& application, bool holds) {
  for (FutureQuota* quota : application.quotas) {
    if (application.holds_slot_in(*quota) != holds) quota->free_slots += holds ? -1 : 1;
  }
  application.holds_queue_slot = application.holds_user_slot = holds;
}

}  // namespace

bool FutureApplication::may_run() const {
  return std::ranges::all_of(quotas,
                             [&](const FutureQuota* each) { return each->free_slots > 0 || holds_slot_in(*each); });
}

bool FutureApplication::fits_quotas(const Resources& size) const {
  return std::ranges::all_of(quotas, [&](const FutureQuota* each) {
    if (held.empty()) return size.within(each->headroom);
    Resources with_own = each->headroom;
    with_own.use_up(Resources() - held);
    return size.within(with_own);
  });
}

FutureCluster::FutureCluster(ClusterModel& model, Time now, Effort& effort)
    : model_(model),
      draft_(model, now),
      effort_(effort),
      now_(now),
      free_(model.nodes.slot_count()),
      lasting_(free_.size()),
      reservations_(free_.size()) {
  draft_.suppose_devices_free();  // their counts are followed as room
  for (NodeSlot node = 0; node < free_.size(); ++node) {
    if (model.nodes[node].node) take_in(node);
  }
  for (const ApplicationId id : model.applications.indivisible_gangs())
    take_in_vacancies(*model.applications.at(id).offer);
}

FutureCluster::~FutureCluster() {  // NOLINT(bugprone-exception-escape)
  for (; !peers_before_.empty(); peers_before_.pop_back())
    model_.constraints.put_quietly(peers_before_.back().first, std::move(peers_before_.back().second));
}

void FutureCluster::take_in(NodeSlot node) {
  const AllocationLists::OfNode& list = model_.allocations[node];
  change_room(node, model_.nodes[node].room.free, 1);
  lasting_[node] = free_[node];
  for (const Allocation& leaving : list.leaving) {
    lasting_[node] += leaving.ask->size();
    const bool is_under_notice = leaving.stage == Allocation::Stage::Noticed;
    add({leaving.ask.get(), node}, is_under_notice ? std::max(leaving.eviction->due, now_) : now_);
  }
  for (const AskPtr& ask : list.may_end) {
    if (ask->permanent || (ask->traits && ask->traits->overdue)) continue;
    lasting_[node] += ask->size();
    if (ask->vacancy) continue;
    const Time limit = model_.applications.at(ask->owner).offer->ends;
    const Time deadline = list.deadline_of(*ask);
    add({ask.get(), node, std::min(limit, deadline) <= now_},
        std::min(unless_passed(limit, now_), unless_passed(deadline, now_)));
  }
}

// Replacements go before all other work, so what is held for those that wait may as well be free.
void FutureCluster::take_in_vacancies(const ApplicationOffer& offer) {
  for (const Vacancy& vacancy : offer.gang.life->vacancies) {
    if (!vacancy.node && !vacancy.holds_quota) continue;
    add({vacancy.ask.get(), vacancy.node ? std::optional(vacancy.node->slot) : std::nullopt},
        offer.gang.life->members.empty() ? std::max(vacancy.until, now_) : now_);
  }
}

void FutureCluster::add(FutureAllocation allocation, Time end) {
  if (end == never) {
    unending_.push_back(allocation);
  } else {
    ends_.emplace(end, allocation);
  }
}

FutureApplication& FutureCluster::application(ApplicationId id) {
  const auto [known, is_new] = applications_.try_emplace(id);
  FutureApplication& application = known->second;
  if (!is_new) return application;
  const ApplicationEntry& entry = model_.applications.at(id);
  const ApplicationOffer& offer = *entry.offer;
  // A gang that has lost all its members begins a new run.
  application = {.entry = &entry,
                 .real = offer.real,
                 .ends = offer.gang.life && offer.allocations == 0 ? never : offer.ends,
                 .allocations = static_cast<std::int64_t>(offer.allocations),
                 .holds_queue_slot = offer.holds_queue_slot,
                 .holds_user_slot = offer.holds_user_slot};
  const auto join = [&](QueueId queue, LimitId limit, const FutureQuota& quota) {
    application.quotas.push_back(&quotas_.try_emplace({queue, limit}, quota).first->second);
  };
  for (const QueueEntry* queue = &model_.queue_of(entry); queue != nullptr; queue = model_.queues.parent_of(*queue)) {
    const QueueOffer& own = *queue->offer;
    if (own.quota.max.empty() && own.quota.max_applications == 0) continue;
    join(queue->id, {},
         future_quota(own.quota.max, own.resources.allocated, own.quota.max_applications, own.running, true));
  }
  for (const LimitId each : entry.charges.limits) {
    const LimitUsage& limit = model_.applications.limits().at(each);
    join({}, each, future_quota(limit.max_resources, limit.usage, limit.max_applications, limit.applications, false));
  }
  return application;
}

Time FutureCluster::end_if_started(const FutureApplication& application, Duration deadline) const {
  const Time limit =
      application.ends != never ? application.ends : end_of(now_, application.entry->offer->runtime_limit);
  return std::min(unless_passed(limit, now_), end_of(now_, deadline));
}

bool FutureCluster::suits(const Ask& ask, const NodeFilter& filter, NodeSlot node) const {
  const NodeIndex::Entry& entry = model_.nodes[node];
  return entry.node && admits(entry, ask) &&
         filter.first_unmet(node).value_or(NodeRule::GangDomain) >= NodeRule::GangDomain;
}

// After the first call for a kind of ask, only the nodes that had room or have gained some are looked at.
std::span<const NodeSlot> FutureCluster::with_room_for(const Ask& ask) {
  const auto [known, is_new] =
      candidates_.try_emplace({ask.shape, ask.traits ? ask.traits->constraints.get() : nullptr, ask.required_node});
  auto& [nodes, position] = known->second;
  const auto lacks_room = [&](NodeSlot node) { return !ask.size().fits_in(free_[node]); };
  effort_.spend(nodes.size() + (is_new ? free_.size() : grown_.size() - position));
  std::erase_if(nodes, lacks_room);
  if (!is_new && position == grown_.size()) return nodes;
  const NodeFilter filter = draft_.filter_for(ask);
  const auto look_at = [&](NodeSlot node) {
    if (lacks_room(node) || !suits(ask, filter, node)) return;
    const auto place = std::ranges::lower_bound(nodes, node);
    if (place == nodes.end() || *place != node) nodes.insert(place, node);
  };
  for (NodeSlot node = 0; is_new && node < free_.size(); ++node) look_at(node);
  for (; !is_new && position < grown_.size(); ++position) look_at(grown_[position]);
  position = grown_.size();
  return nodes;
}

void FutureCluster::hold_quota(const Ask& ask) {
  FutureApplication& owner = application(ask.owner);
  holding_quota_.insert(ask.id);
  owner.held += ask.size();
  for (FutureQuota* quota : owner.quotas) quota->headroom.use_up(ask.size());
}

void FutureCluster::count_reservation(NodeSlot node, int sign) {
  if (!is_reserved(node)) ++reserved_nodes_;
  reservations_[node] += sign;
  if (!is_reserved(node)) --reserved_nodes_;
  ++reservation_changes_;
}

void FutureCluster::start(const Ask& ask, NodeSlot node) {
  FutureApplication& owner = application(ask.owner);
  if (owner.ends == never) owner.ends = end_of(now_, owner.entry->offer->runtime_limit);
  hold_slots(owner, true);
  ++owner.allocations;
  --owner.waiting;
  if (!ask.placeholder) owner.real += ask.size();
  if (holding_quota_.erase(ask.id) > 0) {
    owner.held -= ask.size();
  } else {
    for (FutureQuota* quota : owner.quotas) quota->headroom.use_up(ask.size());
  }
  draft_.queue(ask.queue).allocate(ask.size());
  draft_.queue(ask.queue).stop_waiting(ask);
  change_room(node, ask.size(), -1);
  if (ask.traits) set_peer(node, {ask.id, ask.traits});
  if (ask.permanent || !ask.required_node.empty()) {
    lasting_[node] -= ask.size();
  } else {
    add({&ask, node, owner.ends <= now_}, end_if_started(owner, ask.deadline()));
  }
}

void FutureCluster::advance_to(Time time) {
  now_ = time;
  while (!ends_.empty() && ends_.begin()->first <= time && !effort_.is_spent())
    release(ends_.extract(ends_.begin()).mapped());
}

void FutureCluster::release(const FutureAllocation& allocation) {
  constexpr std::size_t steps = 8;
  effort_.spend(steps);
  const Ask& ask = *allocation.ask;
  if (allocation.node) {
    change_room(*allocation.node, ask.size(), 1);
    grown_.push_back(*allocation.node);
    if (ask.traits) set_peer(*allocation.node, {ask.id});
  }
  if (ask.foreign) return;
  FutureApplication& owner = application(ask.owner);
  const Resources freed = Resources() - ask.size();
  for (FutureQuota* quota : owner.quotas) quota->headroom.use_up(freed);
  draft_.queue(owner.entry->queue).allocate(freed);
  if (ask.vacancy) return;
  if (!ask.placeholder) owner.real += freed;
  if (--owner.allocations <= 0 && (owner.waiting == 0 || has_ended(owner))) hold_slots(owner, false);
}

void FutureCluster::change_room(NodeSlot node, const Resources& size, int sign) {
  total_free_ -= free_[node].positive();
  free_[node].add(size, sign);
  total_free_ += free_[node].positive();
}

void FutureCluster::set_peer(NodeSlot node, AllocationTraits peer) {
  peers_before_.emplace_back(node, model_.constraints.find(node, peer.ask));
  model_.constraints.put_quietly(node, std::move(peer));
}

}  // namespace troupe
