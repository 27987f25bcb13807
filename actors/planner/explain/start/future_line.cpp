#include "actors/planner/explain/start/future_line.hpp"

#include <algorithm>

namespace troupe {
namespace {

bool start_alike(const Ask& left, const Ask& right) {
  return left.size() == right.size() && left.traits == right.traits && left.priority == right.priority &&
         left.required_node == right.required_node && left.placeholder == right.placeholder;
}

void rank_anew(Waiter& waiter) {
  const QueueDraft& leaf = waiter.present.leaf();
  if (leaf.policy().fair) waiter.rank.usage = usage_ratios(waiter.application->real, leaf.guaranteed());
  if (const Ask* first = waiter.gang ? nullptr : waiter.first_single_ask()) waiter.rank.priority = first->priority;
}

bool waiter_goes_before(const Waiter* left, const Waiter* right) {
  const QueuePolicy& policy = left->present.leaf().policy();
  return ApplicationOrder{policy.fair, policy.priority_first}(left->rank, right->rank);
}

// A placement can only move an item back.
template <class Item, class Order>
void move_back(std::vector<Item>& items, std::size_t index, const Order& order) {
  const auto moved = items.begin() + static_cast<std::ptrdiff_t>(index);
  std::rotate(moved, moved + 1, std::lower_bound(moved + 1, items.end(), *moved, order));
}

constexpr auto branch_goes_before = [](const auto* left, const auto* right) {
  return left->queue->goes_before(*right->queue);
};

}  // namespace

bool Waiter::is_urgent() const {
  const GangOffer* life = present.offer().gang.life.get();
  return gang && (!gang_nodes.empty() || (life != nullptr && life->goes_first()));
}

const Ask* Waiter::first_single_ask() const {
  const auto run = std::ranges::find_if(runs, [](const Run& each) { return !each.asks.empty(); });
  const Ask* first = run == runs.end() ? nullptr : run->asks.back();
  if (reserved.empty()) return first;
  return first != nullptr && goes_before(*first, *reserved.front().ask) ? first : reserved.front().ask;
}

FutureLine::FutureLine(FutureCluster& cluster, ApplicationId kept) : cluster_(cluster), kept_(kept) {
  add(cluster.draft().root().offer());
}

FutureLine::Branch* FutureLine::add(const QueueOffer& queue) {
  Branch& branch = branches_.emplace_back(Branch{&cluster_.draft().queue(queue.id)});
  for (const QueueOffer* child : queue.waiting_children()) branch.children.push_back(add(*child));
  for (const auto& chunk : queue.applications[Step::Ordinary]) {
    for (const RankedApplication& listed : chunk->items) {
      if (!cluster_.effort().is_spent()) branch.waiters.push_back(add(listed, *branch.queue));
    }
  }
  return &branch;
}

Waiter* FutureLine::add(const RankedApplication& listed, QueueDraft& leaf) {
  constexpr std::size_t steps = 16;
  cluster_.effort().spend(steps);
  Waiter& waiter = waiters_.emplace_back(
      Waiter{&cluster_.application(listed.rank.id), cluster_.draft().application(listed, leaf), listed.rank});
  const GangProgress& gang = listed.offer->gang;
  if (gang.waits_whole(leaf.policy()) && gang.is_ready()) waiter.gang.emplace(gang_of(waiter.present));
  for (const auto& chunk : listed.offer->asks[Step::Ordinary]) {
    cluster_.effort().spend(chunk->items.size());
    for (const WaitingAsk& waiting : chunk->items) add_ask(waiter, waiting);
  }
  for (Waiter::Run& run : waiter.runs) std::ranges::reverse(run.asks);
  has_gangs_ |= waiter.gang.has_value();
  if (waiter.is_urgent()) urgent_.push_back(&waiter);
  return &waiter;
}

void FutureLine::add_ask(Waiter& waiter, const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  ++waiter.application->waiting;
  const bool is_bound_to_gang = waiter.present.is_in_whole_gang(ask);
  if (is_bound_to_gang && !waiter.gang) return;
  const GangOffer* life = waiter.present.offer().gang.with_members();
  const bool is_member = is_bound_to_gang && (life != nullptr ? life->has_member(ask) : ask.placeholder);
  if (const NodeRef& node = waiting.reservation.node) {
    cluster_.count_reservation(node->slot, 1);
    if (waiting.reservation.awaits_victims) cluster_.hold_quota(ask);
    if (is_member) waiter.gang_nodes.push_back(node->slot);
    if (!is_member) waiter.reserved.push_back({&ask, node->slot, waiting.reservation.since});
  } else if (!is_member) {
    const bool goes_on = !waiter.runs.empty() && waiter.runs.back().awaits_gang == is_bound_to_gang &&
                         start_alike(*waiter.runs.back().asks.back(), ask);
    (goes_on ? waiter.runs.back() : waiter.runs.emplace_back(Waiter::Run{{}, is_bound_to_gang})).asks.push_back(&ask);
  }
}

Waiter* FutureLine::find(ApplicationId id) {
  const auto found = std::ranges::find(waiters_, id, [](const Waiter& each) { return each.rank.id; });
  return found == waiters_.end() ? nullptr : &*found;
}

bool FutureLine::pass(Serve serve) {
  branches_.front().is_open = false;
  Outcome outcome = Outcome::Placed;
  while (outcome == Outcome::Placed) outcome = advance(branches_.front(), serve);
  return outcome == Outcome::Passed;
}

void FutureLine::open(Branch& branch) {
  branch.is_open = true;
  branch.next = 0;
  cluster_.effort().spend(branch.children.size() + branch.waiters.size());
  std::erase_if(branch.children, [](const Branch* each) { return each->children.empty() && each->waiters.empty(); });
  for (Branch* child : branch.children) child->is_open = false;
  std::ranges::sort(branch.children, branch_goes_before);
  std::erase_if(branch.waiters, [&](Waiter* waiter) {
    waiter->next_run = waiter->next_reserved = 0;
    waiter->gang_tried = false;
    if (waiter->rank.id == kept_ || !cluster_.has_ended(*waiter->application)) return waiter->application->waiting == 0;
    for (const Waiter::Reserved& each : waiter->reserved) cluster_.count_reservation(each.node, -1);
    waiter->gang.reset();
    return true;
  });
  if (!branch.queue->policy().fair) return;
  for (Waiter* waiter : branch.waiters) rank_anew(*waiter);
  std::ranges::sort(branch.waiters, waiter_goes_before);
}

FutureLine::Outcome FutureLine::advance(Branch& branch, Serve serve) {
  if (!branch.is_open) open(branch);
  for (; branch.next < branch.children.size(); ++branch.next) {
    const Outcome outcome = advance(*branch.children[branch.next], serve);
    if (outcome == Outcome::Placed) move_back(branch.children, branch.next, branch_goes_before);
    if (outcome != Outcome::Passed) return outcome;
  }
  for (; branch.next < branch.waiters.size(); ++branch.next) {
    if (cluster_.effort().is_spent()) return Outcome::Stop;
    const Outcome outcome = serve(*branch.waiters[branch.next]);
    if (outcome == Outcome::Passed) continue;
    rank_anew(*branch.waiters[branch.next]);
    move_back(branch.waiters, branch.next, waiter_goes_before);
    return outcome;
  }
  return Outcome::Passed;
}

}  // namespace troupe
