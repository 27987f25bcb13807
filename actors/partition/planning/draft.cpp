#include "actors/partition/planning/draft.hpp"

#include "messages/prefetch.hpp"

namespace troupe {

QueueDraft& Draft::queue(QueueId id) {
  if (const auto known = queues_.find(id); known != queues_.end()) return known->second;
  const QueueEntry& entry = directory_.queues.at(id);
  QueueDraft* parent = entry.parent == nullptr ? nullptr : &queue(entry.parent->id);
  return queues_.try_emplace(id, *entry.offer, parent, directory_.nodes.capacity()).first->second;
}

ApplicationDraft Draft::application(const RankedApplication& listed, QueueDraft& leaf) {
  const ApplicationEntry& entry = directory_.applications.at(listed.rank.id);
  std::vector<AllowanceDraft*> allowances;
  allowances.reserve(entry.charges.allowances.size());
  for (const Allowance* each : entry.charges.allowances) {
    allowances.push_back(&allowances_.try_emplace(each, *each).first->second);
  }
  return {entry, leaf, listed.rank, std::move(allowances)};
}

void Draft::grant(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node) {
  prefetch(nodes()[node].node.get());
  if (const NodeRef& reserved = waiting.reservation.node) open(reserved->slot, waiting.ask->id);
  application.allocate(waiting);
  commit(waiting.ask, node, Occupant::Stage::Running);
  tell(application, to_application::Grant{waiting.ask, nodes()[node].node});
}

void Draft::relocate(ApplicationDraft& application, const AskPtr& ask, NodeSlot node) {
  const IdlePlaceholder* named = application.set_placeholder_aside(*ask, [](const IdlePlaceholder&) { return true; });
  application.take_idle_placeholder(*ask);
  commit(ask, node, Occupant::Stage::Incoming);
  tell(application, to_application::Grant{ask, nodes()[node].node, true, named == nullptr ? AskId{} : named->ask->id});
}

void Draft::replace(ApplicationDraft& application, const AskPtr& ask, const IdlePlaceholder& placeholder) {
  application.take_idle_placeholder(*ask);
  settle_in(placeholder.node->slot, {placeholder.ask->id, ask->traits});
  tell(application, to_application::Replace{ask, placeholder.ask});
}

void Draft::settle_in(NodeSlot node, Resident resident) {
  if (!resident.traits) return;
  directory_.neighbourhood.put(node, std::move(resident));
  if (directory_.neighbourhood.loosened()) stop();
}

void Draft::commit(const AskPtr& ask, NodeSlot node, Occupant::Stage stage) {
  ++grants_;
  nodes().take_room(node, ask->size());
  settle_in(node, {ask->id, ask->traits});
  occupancy_.invalidate(node);
  plan_.node_changes.push_back({node, to_node::Commit{{ask, ask->created, now_, stage}}});
}

void Draft::reserve(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node,
                    const std::vector<Candidate*>& victims, std::string_view why) {
  const Reservation& before = waiting.reservation;
  const bool evicts = !victims.empty();
  if (before.node && before.node->slot != node) {
    open(before.node->slot, waiting.ask->id);
    stop();
  }
  for (Candidate* victim : victims) evict(*victim, why, waiting.ask);
  if (evicts && !before.awaits_victims) application.leaf().count_awaiting(waiting.ask->size(), 1);
  nodes().reserve(node, {waiting.ask, waiting.caused_preemption || evicts});
  tell(application, to_application::Reserve{waiting.ask, nodes()[node].node, evicts});
}

void Draft::end_reservation(const AskPtr& ask, NodeSlot node) {
  tell_owner(*ask, to_application::Reserve{ask});
  open(node, ask->id);
  stop();
}

void Draft::open_to(const Ask& ask, NodeSlot node) {
  const NodeRoom& room = nodes()[node].room;
  if (!room.open_to(ask)) end_reservation(AskPtr(room.reservations.front().ask), node);
}

// The node hears of it ahead of the application, in time for any grant of this plan that needs it open.
void Draft::open(NodeSlot node, AskId ask) {
  nodes().unreserve(node, ask);
  plan_.node_changes.push_back({node, to_node::Unreserve{ask}});
  opened_a_node_ = true;
}

void Draft::evict(Candidate& victim, std::string_view why, AskPtr preemptor) {
  victim.evicted = true;
  directory_.neighbourhood.mark_leaving(victim.node, victim.ask->id);
  occupancy_[victim.node].leaving += victim.ask->size();
  count_eviction(*victim.ask, 1);
  tell_owner(*victim.ask, to_application::Evict{victim.ask, why, std::move(preemptor)});
}

void Draft::count_eviction(const Ask& victim, int sign) {
  queue(victim.queue).count_eviction(victim.size(), sign);
  directory_.disruption_budgets.count_eviction(victim, sign);
}

void Draft::tell(const ApplicationEntry& application, ApplicationEvent event) {
  plan_.decisions.push_back({&application, std::move(event)});
}

void Draft::tell_owner(const Ask& ask, ApplicationEvent event) {
  tell(directory_.applications.at(ask.owner), std::move(event));
}

Plan Draft::finish(Time deadline) {
  plan_.deadline = deadline;
  return std::move(plan_);
}

}  // namespace troupe
