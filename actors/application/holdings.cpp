#include "actors/application/holdings.hpp"

#include "messages/placed_ask.hpp"

namespace troupe {
namespace {

template <class Item, class Summary, class Order>
void list(SortedChunks<Item, Summary, Order>& items, const Item& item, int sign) {
  if (sign > 0) {
    items.insert(item);
  } else {
    items.erase(item);
  }
}

void list(absl::btree_map<AskId, AllocationEntry*>& entries, AllocationEntry& entry, int sign) {
  if (sign > 0) {
    entries.emplace(entry.ask().id, &entry);
  } else {
    entries.erase(entry.ask().id);
  }
}

void count(std::size_t& counter, int sign) { counter = sign > 0 ? counter + 1 : counter - 1; }

}  // namespace

AllocationEntry* Holdings::find(std::string_view key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : found->get();
}

std::vector<AllocationEntry*> Holdings::all() const {
  std::vector<AllocationEntry*> entries;
  entries.reserve(entries_.size());
  for (const auto& entry : entries_) entries.push_back(entry.get());
  std::sort(entries.begin(), entries.end(),
            [](AllocationEntry* left, AllocationEntry* right) { return left->ask().id < right->ask().id; });
  return entries;
}

AllocationEntry& Holdings::add(AllocationEntry entry) {
  AllocationEntry& added = **entries_.insert(std::make_unique<AllocationEntry>(std::move(entry))).first;
  enter(added);
  tell_nodes({}, added);
  record_reservation(added.ask(), nullptr, added.waiting.reservation.node);
  return added;
}

void Holdings::remove(AllocationEntry& entry) {
  account(entry, -1);
  tell_nodes(entry, {});
  record_reservation(entry.ask(), entry.waiting.reservation.node, nullptr);
  if (entry.ask().placeholder) hold_or_free(group_of(entry));
  entries_.erase(entries_.find(std::string_view(entry.ask().key)));
}

TaskGroup& Holdings::group_of(const AllocationEntry& entry) {
  return groups_.try_emplace(entry.ask().task_group, chunk_size_).first->second;
}

TaskGroup* Holdings::take_changed_group() {
  if (changed_groups_.empty()) return nullptr;
  TaskGroup* group = changed_groups_.back();
  changed_groups_.pop_back();
  group->changed = false;
  return group;
}

void Holdings::set_may_hold(bool may_hold) {
  if (std::exchange(may_hold_, may_hold) == may_hold) return;
  for (auto& [name, group] : groups_) hold_or_free(group);
}

void Holdings::keep_roll() {
  if (roll_) return;
  for (const auto& entry : entries_) account(*entry, -1);
  roll_ = std::make_unique<Roll>();
  for (const auto& entry : entries_) account(*entry, +1);
}

void Holdings::enter(AllocationEntry& entry) {
  if (entry.waits()) {
    entry.waiting.ask = waiting_form_of(std::move(entry.waiting.ask));
    const Ask& ask = entry.ask();
    const bool held = !ask.placeholder && !ask.task_group.empty() && group_of(entry).holding;
    entry.phase = held ? AllocationEntry::Phase::Held : AllocationEntry::Phase::Pending;
  }
  if (entry.phase != AllocationEntry::Phase::Pending) entry.waiting.reservation = {};
  if (entry.stage == Allocation::Stage::Running) entry.eviction = nullptr;
  if (entry.ask().flavored && entry.waits() && !entry.waiting.reservation.awaits_victims)
    entry.waiting.ask = charged_for(std::move(entry.waiting.ask), nullptr);
  account(entry, +1);
  if (entry.ask().placeholder) hold_or_free(group_of(entry));
}

void Holdings::account(AllocationEntry& entry, int sign) {
  TaskGroup* group = entry.ask().task_group.empty() ? nullptr : &group_of(entry);
  if (roll_) roll_->account(entry, sign);
  if (entry.phase == AllocationEntry::Phase::Allocated) {
    account_allocated(entry, group, sign);
  } else {
    count(asks_, sign);
    if (entry.ask().placeholder) count(waiting_placeholders_, sign);
    if (entry.phase == AllocationEntry::Phase::InFlight) count(in_flight_, sign);
    if (entry.node && entry.ask().flavored) list(changing_flavor_, entry, sign);
    if (entry.waits()) account_waiting(entry, group, sign);
  }
  if (group == nullptr) return;
  if (entry.ask().placeholder) group->placeholders += sign;
  if (entry.ask().placeholder || entry.phase == AllocationEntry::Phase::Allocated)
    gang_total_.add(entry.ask().size(), sign);
  if (!std::exchange(group->changed, true)) changed_groups_.push_back(group);
}

void Holdings::account_waiting(AllocationEntry& entry, TaskGroup* group, int sign) {
  const Ask& ask = entry.ask();
  resources_.pending.add(ask.size(), sign);
  priorities_.add(ask.priority, sign);
  list(group != nullptr && entry.phase == AllocationEntry::Phase::Held ? group->held : pending_, entry.waiting, sign);
  if (group != nullptr && !ask.placeholder) list(group->asking, entry, sign);
  if (entry.waiting.reservation.node) list(reserved_, entry.waiting, sign);
  if (entry.waiting.reservation.awaits_victims) resources_.awaiting.add(ask.charge(), sign);
}

void Holdings::account_allocated(AllocationEntry& entry, TaskGroup* group, int sign) {
  const Ask& ask = entry.ask();
  Resources& total = ask.placeholder ? placeholder_total_ : real_total_;
  total.add(ask.charge(), sign);
  if (ask.placeholder) placeholder_size_.add(ask.size(), sign);
  if (sign > 0) peak_.raise_to(total);
  count(ask.placeholder ? placeholders_ : reals_, sign);
  if (entry.noticed()) list(noticed_, entry, sign);
  if (entry.noticed() || entry.stage == Allocation::Stage::Evicting) resources_.preempting.add(ask.charge(), sign);
  const bool leaving = entry.allocation().leaving();
  if (leaving) resources_.leaving.add(ask.charge(), sign);
  if (grouped_ && group != nullptr && !leaving) list(*grouped_, entry, sign);
  if (group == nullptr || !ask.placeholder || !entry.runs()) return;
  list(group->idle, entry, sign);
  if (ask.traits || ask.flavored || roll_)
    list(group->idle_for_planner, IdlePlaceholder{entry.waiting.ask, entry.node}, sign);
}

void Holdings::hold_or_free(TaskGroup& group) {
  if (group.holding == (may_hold_ && group.placeholders > 0)) return;
  group.holding = !group.holding;
  const auto asking = group.asking;
  for (const auto& [id, entry] : asking) change(*entry, [](AllocationEntry&) {});
}

void Holdings::tell_nodes(const AllocationEntry& before, const AllocationEntry& after) {
  if (before.node && before.node != after.node) give_back(before.node, before.ask().id);
  if (after.node && (before.node != after.node || before.allocation() != after.allocation())) {
    node_changes_.push_back({after.node, to_node::Occupy{after.allocation()}});
  }
  const NodeRef& had_reserved = before.waiting.reservation.node;
  const NodeRef& has_reserved = after.waiting.reservation.node;
  if (had_reserved && had_reserved != has_reserved) {
    node_changes_.push_back({had_reserved, to_node::Unreserve{before.ask().id}});
  }
  if (has_reserved && (had_reserved != has_reserved || before.reservation() != after.reservation())) {
    node_changes_.push_back({has_reserved, to_node::Reserve{after.reservation()}});
  }
}

void Holdings::record(const Ask& ask, EventRecord record) {
  const std::string pod = pod_name_of(ask);
  record.name = ask.key;
  record.pod = pod;
  record.placeholder = ask.placeholder;
  event_batch_.add(record, ask.shape);
}

void Holdings::record_reservation(const Ask& ask, const NodeRef& before, const NodeRef& after) {
  if (before == after) return;
  if (before) record(ask, {.kind = EventRecord::Kind::Unreserved, .place = before->name});
  if (after) record(ask, {.kind = EventRecord::Kind::Reserved, .place = after->name});
}

// Its placeholder's quota covers a real ask that moves to another node, but not for that node's other flavors.
Resources Holdings::in_flight_charge() const {
  Resources total;
  for (const auto& [id, real] : changing_flavor_)
    total += (real->ask().charge() - real->partner->ask().charge()).positive();
  return total;
}

void Holdings::fill(ApplicationOffer& offer) {
  offer.resources = resources_;
  offer.resources.allocated = real_total_ + placeholder_total_;
  if (!changing_flavor_.empty()) {
    offer.resources.off_nodes = in_flight_charge();
    offer.resources.allocated += offer.resources.off_nodes;
  }
  offer.real = real_total_;
  offer.allocations = reals_ + placeholders_;
  offer.gang = {placeholders_, waiting_placeholders_, in_flight_};
  if (grouped_ && !roll_ && !grouped_->empty()) offer.gang.anchor = grouped_->begin()->second->node;
  for (const auto& [id, entry] : noticed_) offer.noticed.push_back({entry->waiting.ask, entry->node, entry->eviction});
  offer.priorities = priorities_;
  offer.asks[Step::Reserved] = reserved_.snapshot();
  offer.asks[Step::Ordinary] = pending_.snapshot();
  for (const auto& chunk : offer.asks[Step::Ordinary]) offer.summary.add(chunk->summary);
  for (auto& [name, group] : groups_) {
    if (group.held.empty()) continue;
    offer.groups.push_back({name, group.idle.size(), group.held.snapshot(), group.idle_for_planner.snapshot()});
    const AskChunks& held = offer.groups.back().held;
    // The application pairs asks with idle placeholders where it can. Those still held need the planner to choose.
    AskChunks& relocating = offer.asks[Step::Relocation];
    if (!group.idle.empty()) relocating.insert(relocating.end(), held.begin(), held.end());
  }
}

void Holdings::fill(ApplicationView& view) const {
  view.real = real_total_;
  view.pending = resources_.pending;
  view.peak = peak_;
  view.in_flight_charge = in_flight_charge();
  view.priority = priorities_.highest();
  for (const AllocationEntry* entry : all()) {
    if (entry->waits()) view.asks.push_back(entry->waiting);
    if (entry->phase == AllocationEntry::Phase::InFlight) view.in_flight.push_back({entry->allocation(), entry->node});
    if (entry->phase == AllocationEntry::Phase::Allocated)
      view.allocations.push_back({entry->allocation(), entry->node});
  }
  for (const auto& [name, group] : groups_) {
    if (group.counts.sent > 0) view.placeholders.emplace(name, group.counts);
  }
}

}  // namespace troupe
