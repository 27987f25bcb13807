#include "actors/planner/draft/draft.hpp"

#include "messages/support/overloaded.hpp"

namespace troupe {

QueueDraft& Draft::queue(QueueId id) {
  if (const auto known = queues_.find(id); known != queues_.end()) return known->second;
  const QueueEntry& entry = model_.queues.at(id);
  QueueDraft* parent = entry.is_root() ? nullptr : &queue(entry.parent);
  QueueDraft& added = queues_.try_emplace(id, *entry.offer, parent, model_.nodes, model_.flavors, now()).first->second;
  if (!holds_quota_) added.forget_awaiting();
  return added;
}

ApplicationDraft Draft::application(const RankedApplication& listed, QueueDraft& leaf) {
  const ApplicationEntry& entry = model_.applications.at(listed.rank.id);
  std::vector<LimitDraft*> limits;
  limits.reserve(entry.charges.limits.size());
  for (const LimitId id : entry.charges.limits) {
    const LimitUsage& usage = model_.applications.limits().at(id);
    const auto [known, is_new] = limits_.try_emplace(id, usage);
    if (is_new && !holds_quota_) known->second.headroom.use_up(Resources() - usage.awaiting);
    limits.push_back(&known->second);
  }
  return {entry, leaf, listed.rank, std::move(limits)};
}

ApplicationDraft Draft::application(const ApplicationEntry& entry) {
  const ApplicationOffer& offer = *entry.offer;
  const ApplicationRank rank{
      .priority = offer.priorities.highest(), .since = offer.since, .id = entry.id, .promoted = offer.promoted()};
  return application({.rank = rank}, queue(entry.queue));
}

bool Draft::is_in_running_gang(const Ask& allocation) const {
  const ApplicationIndex& applications = model_.applications;
  return applications.indivisible_gangs().contains(allocation.owner) &&
         is_part_of_running_gang(allocation, *applications.at(allocation.owner).offer);
}

RunningGang* Draft::running_gang_of(const Ask& allocation) {
  if (!is_in_running_gang(allocation)) return nullptr;
  if (running_gangs_.empty()) {
    absl::flat_hash_map<ApplicationId, std::vector<Evictable*>> parts;
    for (Evictable* part : evictable_anywhere([this](const Ask& ask) { return is_in_running_gang(ask); })) {
      parts[part->ask->owner].push_back(part);
    }
    for (auto& [id, list] : parts) running_gangs_.try_emplace(id, *model_.applications.at(id).offer, std::move(list));
  }
  return &running_gangs_.at(allocation.owner);
}

Draft::Checkpoint Draft::checkpoint() {
  ++open_checkpoints_;
  last_saved_ = nullptr;
  return {undo_log_.size(), plan_.decisions.size(), plan_.node_changes.size(), plan_.quotas_enforced.size(), stopped_};
}

void Draft::rollback(const Checkpoint& checkpoint) {
  for (; undo_log_.size() > checkpoint.changes; undo_log_.pop_back()) take_back(undo_log_.back());
  plan_.decisions.resize(checkpoint.decisions);
  plan_.node_changes.resize(checkpoint.node_changes);
  plan_.quotas_enforced.resize(checkpoint.quotas_enforced);
  stopped_ = checkpoint.stopped || plan_.wants_allocation_lists;
  --open_checkpoints_;
  last_saved_ = nullptr;
}

void Draft::keep() {
  if (--open_checkpoints_ == 0) undo_log_.clear();
}

template <class Value>
void Draft::save(Value& value) {
  if (open_checkpoints_ > 0) undo_log_.emplace_back(undo::Saved<Value>{&value, std::make_unique<Value>(value)});
}

void Draft::save_with_queues(ApplicationDraft& application) {
  if (open_checkpoints_ == 0 || std::exchange(last_saved_, &application) == &application) return;
  save(application);
  for (QueueDraft* queue = &application.leaf(); queue != nullptr; queue = queue->parent()) save(*queue);
  for (LimitDraft* limit : application.limits()) save(*limit);
}

void Draft::save_room(NodeSlot node) {
  if (open_checkpoints_ == 0) return;
  undo_log_.emplace_back(
      undo::Room{node, std::make_unique<NodeRoom>(nodes()[node].room), model_.allocations.fresh(node)});
}

void Draft::save_traits(NodeSlot node, AskId ask) {
  if (open_checkpoints_ > 0) undo_log_.emplace_back(undo::Constraints{node, model_.constraints.find(node, ask)});
}

void Draft::take_back(undo::Entry& entry) {
  std::visit(Overloaded{
                 [this](undo::Victim& undo) { count_eviction(*undo.victim, false); },
                 [this](undo::WholeGang& undo) { count_eviction(*undo.gang, undo.queue, false); },
                 [this](undo::Constraints& undo) { model_.constraints.put_quietly(undo.node, std::move(undo.before)); },
                 [this](undo::Room& undo) {
                   ++room_changes_;
                   model_.nodes.update(undo.node, std::move(*undo.room));
                   model_.allocations.set_fresh(undo.node, undo.list_was_fresh);
                 },
                 [this](undo::Taken& undo) { model_.nodes.take_room(undo.node, Resources() - *undo.size); },
                 [](auto& saved) { *saved.place = std::move(*saved.value); },
             },
             entry);
}

void Draft::suppose_placed(const Ask& ask, NodeSlot node, const AssumedGone& gone) { suppose_form(ask, node, gone); }

void Draft::suppose_granted(const Ask& ask, NodeSlot node) {
  AskPtr placed = suppose_form(ask, node, {});
  const Resources& size = placed ? placed->size() : ask.size();
  undo_log_.emplace_back(undo::Taken{node, &size, std::move(placed)});
  model_.nodes.take_room(node, size);
}

void Draft::suppose_devices_free() {
  save(device_view_);
  device_view_.holders_before = model_.constraints.next_serial();
}

void Draft::suppose_device_ceiling(Resources ceiling) {
  save(device_view_);
  device_view_.ceiling = std::move(ceiling);
}

AskPtr Draft::suppose_form(const Ask& ask, NodeSlot node, const AssumedGone& gone) {
  AskPtr placed = placed_form(ask, node, gone);
  if (placed) {
    undo::Supposed& supposed = supposed_[ask.owner];
    save(supposed);
    supposed.total += has_quota_set_aside(ask) ? placed->size() - ask.size() : placed->size();
    supposed.any_grew |= !placed->size().fits_in(ask.size());
  }
  if (const TraitsPtr& traits = placed ? placed->traits : ask.traits) {
    save_traits(node, ask.id);
    model_.constraints.put_quietly(node, {ask.id, traits});
  }
  return placed;
}

void Draft::suppose_evicted(Evictable& victim) {
  if (open_checkpoints_ > 0) undo_log_.emplace_back(undo::Victim{&victim});
  count_eviction(victim, true);
}

void Draft::suppose_evicted(RunningGang& gang, QueueId leaf) {
  undo_log_.emplace_back(undo::WholeGang{&gang, leaf});
  count_eviction(gang, leaf, true);
}

void Draft::count_eviction(RunningGang& gang, QueueId leaf, bool evicted) {
  gang.set_gone(evicted);
  queue(leaf).count_eviction(gang.size(), evicted ? 1 : -1);
  model_.disruption_budgets.count_evictions(gang.evictions(), evicted ? 1 : -1);
}

void Draft::count_eviction(Evictable& victim, bool evicted) {
  const Ask& ask = *victim.ask;
  if (RunningGang* gang = running_gang_of(ask)) gang->count_eviction(ask, evicted ? 1 : -1);
  victim.evicted = evicted;
  queue(ask.queue).count_eviction(ask.charge(), evicted ? 1 : -1);
  model_.disruption_budgets.count_eviction(ask, evicted ? 1 : -1);
}

void Draft::grant(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node) {
  if (const NodeRef& reserved = waiting.reservation.node) {
    open(reserved->slot, waiting.ask->id);
    // The commit itself ends that reservation, and needs it to pass the node's other ones.
    if (reserved->slot == node) plan_.node_changes.pop_back();
  }
  AskPtr placed = as_placed(waiting.ask, node);
  save_with_queues(application);
  application.allocate(waiting, placed->charge());
  commit(placed, node, Allocation::Stage::Running);
  tell(application.id(), to_application::Grant{std::move(placed), nodes()[node].node});
}

void Draft::relocate(ApplicationDraft& application, const AskPtr& ask, NodeSlot node) {
  const AskPtr placed = as_placed(ask, node);
  save_with_queues(application);
  const IdlePlaceholder* named = application.find_placeholder(*ask, [](const IdlePlaceholder&) { return true; });
  application.take_placeholder(*ask, named);
  if (placed != ask) {
    const Resources covered =
        named == nullptr ? ask->size() : ask->size() + model_.flavors.flavored_part(named->ask->charge());
    application.use_headroom((placed->charge() - covered).positive());
  }
  commit(placed, node, Allocation::Stage::Incoming);
  tell(application.id(),
       to_application::Grant{placed, nodes()[node].node, true, named == nullptr ? AskId{} : named->ask->id});
}

void Draft::replace(ApplicationDraft& application, const AskPtr& ask, const IdlePlaceholder& placeholder) {
  const AskPtr placed = as_placed(ask, placeholder.node->slot, {.asks = {&placeholder.ask->id, 1}});
  save_with_queues(application);
  application.take_placeholder(*ask, &placeholder);
  if (placed != ask) application.use_headroom((placed->charge() - placeholder.ask->charge()).positive());
  put_traits(placeholder.node->slot, {placeholder.ask->id, placed->traits});
  tell(application.id(), to_application::Replace{placed, placeholder.ask});
}

// The vacancy's room and quota come back only with the application's report, so this plan counts them twice.
void Draft::fill(ApplicationDraft& application, const WaitingAsk& waiting, const Vacancy& vacancy) {
  grant(application, waiting, vacancy.node->slot);
  NodeEvent& commit = plan_.node_changes.back().event;
  commit = to_node::Occupy{Allocation(std::get<to_node::Commit>(commit).allocation)};
  tell(application.id(), to_application::EndVacancy{vacancy.ask->id});
}

void Draft::move(ApplicationDraft& application, const Vacancy& vacancy, std::optional<NodeSlot> node) {
  save_with_queues(application);
  const Resources charge = node ? charge_on(*node, vacancy.ask->size()) : vacancy.ask->charge();
  application.use_headroom(vacancy.holds_quota ? (charge - vacancy.ask->charge()).positive() : charge);
  if (node) {
    commit(vacancy.ask, *node, Allocation::Stage::Running);
    plan_.node_changes.back().event = to_node::Occupy{vacancy.allocation()};
  }
  tell(application.id(), to_application::MoveVacancy{vacancy.ask->id, node ? nodes()[*node].node : nullptr});
}

void Draft::give_up_repair(const ApplicationDraft& application) {
  for (const AskPtr& survivor : application.offer().gang.life->survivors) {
    model_.disruption_budgets.count_eviction(*survivor, 1);
  }
  tell(application.id(), to_application::GiveUpRepair{});
}

void Draft::put_traits(NodeSlot node, AllocationTraits allocation) {
  if (!allocation.traits) return;
  save_traits(node, allocation.ask);
  model_.constraints.put(node, std::move(allocation));
  if (model_.constraints.retry_due()) stop();
}

void Draft::commit(const AskPtr& ask, NodeSlot node, Allocation::Stage stage) {
  ++room_changes_;
  save_room(node);
  model_.nodes.take_room(node, ask->size());
  model_.allocations.set_fresh(node, false);
  if (ask->permanent) {
    model_.nodes.count_permanent(node, ask->size());
    // A reservation that can now never be met must end before anything else is placed.
    const NodeRoom& room = nodes()[node].room;
    if (std::ranges::any_of(room.reservations,
                            [&](const Reservation& each) { return !room.could_ever_take(each.ask->size()); }))
      stop();
  }
  put_traits(node, {ask->id, ask->traits});
  if (const ApplicationEntry* gang = gang_with_topology(*ask); gang != nullptr && anchor_of(*gang) == nullptr) {
    save(anchors_[gang->id]);
    anchors_[gang->id] = nodes()[node].node;
  }
  plan_.node_changes.push_back({node, to_node::Commit{{ask, ask->created, now_, stage}}});
}

void Draft::reserve(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node, bool awaits_victims) {
  const ReservedNode& before = waiting.reservation;
  if (before.node && before.node->slot != node && nodes()[before.node->slot].room.is_reserved_for(*waiting.ask)) {
    open(before.node->slot, waiting.ask->id);
    stop();
  }
  save_with_queues(application);
  const AskPtr ask = charged_for(waiting.ask, awaits_victims ? model_.flavors.of(node) : nullptr);
  if (before.awaits_victims) application.count_awaiting(waiting.ask->charge(), -1);
  if (awaits_victims) application.count_awaiting(ask->charge(), 1);
  if (awaits_victims) application.count_as_running();
  // A reservation that becomes firm lets asks that require the node pass, so the node must hear of it before their
  // grants.
  if (awaits_victims && nodes()[node].room.is_reserved_for(*ask))
    plan_.node_changes.push_back({node, to_node::Reserve{{ask, awaits_victims}}});
  save_room(node);
  model_.nodes.reserve(node, {ask, awaits_victims});
  kept_devices_.reset();
  tell(application.id(), to_application::Reserve{ask, nodes()[node].node, awaits_victims});
}

void Draft::end_reservation(const AskPtr& ask, NodeSlot node) {
  tell(ask->owner, to_application::Reserve{ask});
  open(node, ask->id);
  stop();
}

void Draft::open_to(const Ask& ask, NodeSlot node) {
  const NodeRoom& room = nodes()[node].room;
  if (!room.open_to(ask)) end_reservation(AskPtr(room.reservations.front().ask), node);
}

void Draft::displace(const Ask& ask, NodeSlot node) {
  const std::vector<Reservation>& reservations = nodes()[node].room.reservations;
  if (reservations.empty() || reservations.front().is_firm() || reservations.front().ask->id == ask.id) return;
  const AskPtr holder = reservations.front().ask;
  tell(holder->owner, to_application::Reserve{holder});
  open(node, holder->id);
}

// Tells the node directly, not through the application, so that it is open in time for a grant of this plan.
void Draft::open(NodeSlot node, AskId ask) {
  save_room(node);
  model_.nodes.unreserve(node, ask);
  plan_.node_changes.push_back({node, to_node::Unreserve{ask}});
  opened_nodes_.push_back(node);
}

void Draft::evict(Evictable& victim, std::string_view why, AskPtr preemptor) {
  const Ask& ask = *victim.ask;
  suppose_evicted(victim);
  if (AllocationTraits seen = model_.constraints.find(victim.node, ask.id); seen.traits) {
    save_traits(victim.node, ask.id);
    seen.leaving = true;
    model_.constraints.put(victim.node, std::move(seen));
  }
  save_room(victim.node);
  model_.nodes.count_leaving(victim.node, ask.size());
  tell(ask.owner, to_application::Evict{victim.ask, why, std::move(preemptor)});
  note_gang_evicted(victim);
}

// Once a gang goes whole, its waiting members may not be placed alone, and its quota that is on no node is free. Only
// its next offer shows that, so the plan ends.
void Draft::note_gang_evicted(const Evictable& part) {
  const RunningGang* gang = running_gang_of(*part.ask);
  if (gang == nullptr || !gang->is_below_minimum()) return;
  if (!gang->offer().priorities.empty() || !gang->offer().resources.off_nodes.empty()) stop();
}

void Draft::tell(ApplicationId application, ApplicationEvent event) {
  constexpr std::size_t long_plan = 256;
  // Growing by doubling would touch twice the memory.
  if (plan_.decisions.size() == long_plan) {
    plan_.decisions.reserve(model_.batch_sizes.decisions_per_plan);
    plan_.node_changes.reserve(model_.batch_sizes.decisions_per_plan);
  }
  plan_.decisions.push_back({application, std::move(event)});
}

void Draft::note_comebacks(const Ask& preemptor, std::span<Evictable* const> victims) {
  for (const Evictable* victim : victims) {
    const QueueSettings& leaf = *queue(victim->ask->queue).offer().settings;
    const Duration slack = std::max({leaf.policy.preemption_delay, leaf.policy.min_runtime, leaf.policy.notice});
    model_.comebacks.note_eviction(
        {victim->ask->application, leaf.path, queue(preemptor.queue).offer().settings->path, slack}, now_);
  }
  if (!victims.empty()) model_.comebacks.note_preemption(preemptor.application, now_);
}

void Draft::set_first_gang(const FirstGang& first) {
  save(model_.first_gang);
  model_.first_gang = first;
}

void Draft::update_follower() {
  // Each slice costs a message to every queue in it, and only the last is committed after the plan.
  constexpr std::size_t slices_per_plan = 3;
  const std::size_t fresh = plan_.decisions.size() - decisions_followed_;
  if (follower_ == nullptr || fresh * slices_per_plan < model_.batch_sizes.decisions_per_plan) return;
  decisions_followed_ = plan_.decisions.size();
  (*follower_)(plan_.decisions);
}

Plan Draft::finish(Time deadline) {
  plan_.deadline = deadline;
  return std::move(plan_);
}

}  // namespace troupe
