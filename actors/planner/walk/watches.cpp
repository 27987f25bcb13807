#include "actors/planner/walk/watches.hpp"

#include <cstdint>

#include "actors/planner/draft/draft.hpp"

namespace troupe {
namespace {

// So many leaves are quicker to wake than to put on standby.
constexpr std::size_t few_leaves = 4;
constexpr std::size_t few_watches = 32;

void wake_sleepers(const auto& sleepers, Watches::Wake wake, const Recheck* recheck = nullptr) {
  for (const auto& [leaf, tags] : sleepers) wake(leaf, tags, recheck);
}

void fire_if(auto& watches, Watches::Wake wake, const auto& fires) {
  absl::erase_if(watches, [&](const auto& each) {
    const auto& [key, watch] = each;
    if (!fires(key, watch)) return false;
    const std::optional<Recheck> recheck =
        watch.sleepers.size() > few_leaves ? std::optional(watch.recheck(key)) : std::nullopt;
    wake_sleepers(watch.sleepers, wake, recheck ? &*recheck : nullptr);
    return true;
  });
}

bool passes(const TestTrigger& test, Draft& draft) { return test.owner.expired() || test.passes(draft); }

}  // namespace

void Watches::add(const Trigger& trigger, const Leaf& leaf, std::uint64_t tag) {
  std::visit([&](const auto& each) { this->sleepers_of(each)[leaf] |= tag; }, trigger);
}

Watches::Sleepers& Watches::sleepers_of(const RoomTrigger& trigger) {
  const Traits* traits = trigger.ask ? trigger.ask->traits.get() : nullptr;
  RoomGroup& group =
      rooms_[trigger.label.value_or(no_label)][traits != nullptr ? Needs(true, traits->constraints->node) : Needs()];
  if (group.watches.empty()) group = {.smallest = *trigger.size};
  group.smallest.lower_to(*trigger.size);
  group.any_for_ever |= trigger.when == RoomTrigger::When::Ever;
  const auto [known, is_new] =
      group.watches.try_emplace(RoomTrigger::Key(*trigger.size, trigger.when, trigger.filter_kind));
  RoomWatch& watch = known->second;
  if (is_new) {
    ++added_;
    watch = {trigger, trigger.ask, trigger.size};
    watch.trigger.ask = nullptr;
    watch.trigger.size = nullptr;
  }
  return watch.sleepers;
}

Watches::Sleepers& Watches::sleepers_of(const TestTrigger& trigger) {
  const auto [known, is_new] = tests_[trigger.queue].try_emplace(trigger.key);
  if (is_new) known->second.trigger = trigger;
  return known->second.sleepers;
}

void Watches::clear() {
  subjects_.clear();
  rooms_.clear();
  tests_.clear();
  added_ = 0;
}

void Watches::fire(const Subject& subject, Wake wake) {
  if (const auto watch = subjects_.extract(subject)) wake_sleepers(watch.mapped(), wake);
}

void Watches::follow_quotas(Draft& draft, Wake wake) {
  const std::uint64_t most = subjects_.empty() && tests_.empty() ? 0 : UINT64_MAX;
  const bool has_queues = draft.model().queues.changes().read(queues_position_, most, [&](QueueId queue) {
    fire(queue, wake);
    repeat_tests_of(queue, draft, wake);
  });
  const bool has_limits = draft.model().applications.limit_changes().read(limits_position_, most,
                                                                          [&](LimitId limit) { fire(limit, wake); });
  if (has_queues && has_limits) return;
  for (const auto& [subject, sleepers] : std::exchange(subjects_, {})) wake_sleepers(sleepers, wake);
  for (const auto& [queue, watches] : std::exchange(tests_, {})) {
    for (const auto& [key, watch] : watches) wake_sleepers(watch.sleepers, wake);
  }
}

bool Watches::RoomWatch::may_pass(Draft& draft, absl::FunctionRef<bool(const NodeFilter&)> finds_a_node) const {
  if (trigger.filter_kind == 0) return finds_a_node({});
  const AskPtr waiting = ask.lock();
  if (!waiting) return true;
  draft.count_ask_visit();
  NodeFilter filter = trigger.flavors.filter_for(*waiting, draft);
  if (filter.kind() != trigger.filter_kind) return true;
  if (trigger.when == RoomTrigger::When::Ever && filter.devices() != nullptr) filter = filter.with_devices_free();
  if (finds_a_node(filter)) return true;
  filter.await();
  return false;
}

bool Watches::RoomWatch::may_find_a_node(const Shape& shape, Draft& draft) const {
  return !shape || may_pass(draft, [&](const NodeFilter& filter) {
    if (trigger.when == RoomTrigger::When::Ever) return draft.nodes().any_large_enough(shape, filter);
    return draft.nodes().first_with_room(shape, filter).has_value();
  });
}

// It keeps the ask alive, as that is likely the first to run and to end.
Recheck Watches::RoomWatch::recheck(const RoomTrigger::Key& key) const {
  RoomWatch own{trigger, ask};
  own.trigger.ask = ask.lock();
  own.trigger.size = std::make_shared<const Resources>(std::get<Resources>(key));
  return {key, [own](Draft& draft) { return own.may_find_a_node(own.trigger.size, draft); }};
}

Recheck Watches::TestWatch::recheck(const TestTrigger::Key& key) const {
  return {key, [test = trigger](Draft& draft) { return passes(test, draft); }};
}

bool Watches::may_suit(const Needs& needs, const RoomGroup& group, NodeSlot node, const Draft& draft) {
  if (!group.any_for_ever && !group.smallest.fits_in(draft.nodes()[node].room.free)) return false;
  const ConstraintNode& entry = draft.model().constraints[node];
  return !needs.first || !first_unmet(needs.second, *entry.traits, entry.node->name);
}

void Watches::look_at_node(NodeSlot node, Draft& draft, Wake wake) {
  fire(node, wake);
  if (rooms_.empty() || !draft.nodes().is_open(node)) return;
  const NodeRoom& room = draft.nodes()[node].room;
  const auto suits = [&](const RoomTrigger::Key& key, const RoomWatch& watch) {
    const auto& [size, when, filter_kind] = key;
    if (when == RoomTrigger::When::Now ? !size.fits_in(room.free) : !room.could_ever_take(size)) return false;
    return watch.may_pass(draft, [&](const NodeFilter& filter) { return filter.passes(node); });
  };
  const auto look_under = [&](LabelHash label) {
    const auto groups = rooms_.find(label);
    if (groups == rooms_.end()) return;
    for (auto& [needs, group] : groups->second) {
      if (may_suit(needs, group, node, draft)) fire_if(group.watches, wake, suits);
    }
  };
  look_under(no_label);
  for (const auto& [key, value] : draft.model().constraints[node].traits->labels) look_under(hash_of_label(key, value));
}

void Watches::look_for_eased_rules(Draft& draft, Wake wake) {
  const auto is_eased = [&](const RoomTrigger::Key& /*key*/, const RoomWatch& watch) {
    return watch.trigger.depends_on_allocations && watch.may_find_a_node(watch.size.lock(), draft);
  };
  // One search spares a large group its own, if its nodes are all full or reserved.
  const auto may_have_a_node = [&](const Needs& needs, const RoomGroup& group) {
    const auto suits = [&](NodeSlot node) { return may_suit(needs, group, node, draft); };
    return group.watches.size() <= few_watches ||
           draft.nodes().first_within({}, group.any_for_ever ? Resources() : group.smallest, {}, suits).has_value();
  };
  for (auto& [label, groups] : rooms_) {
    for (auto& [needs, group] : groups) {
      if (may_have_a_node(needs, group)) fire_if(group.watches, wake, is_eased);
    }
  }
}

void Watches::repeat_tests_of(QueueId queue, Draft& draft, Wake wake) {
  const auto watches = tests_.find(queue);
  if (watches == tests_.end()) return;
  fire_if(watches->second, wake,
          [&](const TestTrigger::Key& /*key*/, const TestWatch& watch) { return passes(watch.trigger, draft); });
  if (watches->second.empty()) tests_.erase(watches);
}

void Watches::sweep(Wake wake) {
  if (added_ < next_sweep_) return;
  added_ = 0;
  next_sweep_ = first_sweep;
  const auto has_gone = [](const RoomTrigger::Key& /*key*/, const RoomWatch& watch) {
    return watch.trigger.filter_kind == 0 ? watch.size.expired() : watch.ask.expired();
  };
  const auto is_empty = [](const auto& each) { return each.second.watches.empty(); };
  for (auto& [label, groups] : rooms_) {
    for (auto& [needs, group] : groups) {
      fire_if(group.watches, wake, has_gone);
      next_sweep_ += group.watches.size();
    }
    absl::erase_if(groups, is_empty);
  }
  absl::erase_if(rooms_, [](const auto& each) { return each.second.empty(); });
}

}  // namespace troupe
