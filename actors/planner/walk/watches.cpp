#include "actors/planner/walk/watches.hpp"

#include <limits>

#include "actors/planner/draft/draft.hpp"

namespace troupe {
namespace {

void wake_sleepers(const auto& sleepers, Watches::Wake wake) {
  for (const auto& [leaf, tags] : sleepers) wake(leaf, tags);
}

void fire_if(auto& watches, Watches::Wake wake, const auto& fires) {
  absl::erase_if(watches, [&](const auto& each) {
    if (!fires(each.first, each.second)) return false;
    wake_sleepers(each.second.sleepers, wake);
    return true;
  });
}

}  // namespace

void Watches::add(const Trigger& trigger, const Leaf& leaf, std::uint64_t tag) {
  std::visit([&](const auto& each) { sleepers_of(each)[leaf] |= tag; }, trigger);
}

Watches::Sleepers& Watches::sleepers_of(const RoomTrigger& trigger) {
  const auto [known, is_new] =
      rooms_[trigger.label.value_or(no_label)].try_emplace(RoomKey(*trigger.size, trigger.when, trigger.filter_kind));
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
  const auto [known, is_new] = tests_.try_emplace(trigger.key);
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

void Watches::follow_quotas(const ClusterModel& model, Wake wake) {
  const std::uint64_t most = subjects_.empty() ? 0 : std::numeric_limits<std::uint64_t>::max();
  const auto fire_for = [&](auto id) { fire(id, wake); };
  const bool has_queues = model.queues.changes().read(queues_position_, most, fire_for);
  const bool has_limits = model.applications.limit_changes().read(limits_position_, most, fire_for);
  if (has_queues && has_limits) return;
  for (const auto& [subject, sleepers] : subjects_) wake_sleepers(sleepers, wake);
  subjects_.clear();
}

bool Watches::may_pass(const RoomWatch& watch, Draft& draft,
                       absl::FunctionRef<bool(const Ask&, const NodeFilter&)> finds_a_node) {
  const AskPtr ask = watch.ask.lock();
  if (!ask) return true;
  draft.count_ask_visit();
  NodeFilter filter = watch.trigger.flavors.filter_for(*ask, draft);
  if (filter.kind() != watch.trigger.filter_kind) return true;
  if (watch.trigger.when == RoomTrigger::When::Ever && filter.devices() != nullptr) filter = filter.with_devices_free();
  if (finds_a_node(*ask, filter)) return true;
  filter.await();
  return false;
}

void Watches::look_at_node(NodeSlot node, Draft& draft, Wake wake) {
  fire(node, wake);
  if (rooms_.empty() || !draft.nodes().is_open(node)) return;
  const NodeRoom& room = draft.nodes()[node].room;
  const auto suits = [&](const RoomKey& key, const RoomWatch& watch) {
    const auto& [size, when, filter_kind] = key;
    if (when == RoomTrigger::When::Now ? !size.fits_in(room.free) : !room.could_ever_take(size)) return false;
    return filter_kind == 0 ||
           may_pass(watch, draft, [&](const Ask&, const NodeFilter& filter) { return filter.passes(node); });
  };
  const auto look_under = [&](LabelHash label) {
    const auto watches = rooms_.find(label);
    if (watches == rooms_.end()) return;
    fire_if(watches->second, wake, suits);
    if (watches->second.empty()) rooms_.erase(watches);
  };
  look_under(no_label);
  for (const auto& [key, value] : draft.model().constraints[node].traits->labels) look_under(hash_of_label(key, value));
}

void Watches::look_for_eased_rules(Draft& draft, Wake wake) {
  const auto is_eased = [&](const RoomKey& /*key*/, const RoomWatch& watch) {
    const auto finds_a_node = [&](const Ask& ask, const NodeFilter& filter) {
      if (watch.trigger.when == RoomTrigger::When::Ever) return draft.nodes().any_large_enough(ask.shape, filter);
      return draft.nodes().first_with_room(ask.shape, filter).has_value();
    };
    return watch.trigger.depends_on_allocations && may_pass(watch, draft, finds_a_node);
  };
  for (auto& [label, watches] : rooms_) fire_if(watches, wake, is_eased);
}

void Watches::repeat_tests(Draft& draft, Wake wake) {
  fire_if(tests_, wake, [&](const auto& /*key*/, const TestWatch& watch) {
    return watch.trigger.owner.expired() || watch.trigger.passes(draft);
  });
}

void Watches::sweep(Wake wake) {
  if (added_ < next_sweep_) return;
  added_ = 0;
  next_sweep_ = first_sweep;
  for (auto& [label, watches] : rooms_) {
    fire_if(watches, wake, [](const RoomKey& /*key*/, const RoomWatch& watch) {
      return watch.trigger.filter_kind == 0 ? watch.size.expired() : watch.ask.expired();
    });
    next_sweep_ += watches.size();
  }
  absl::erase_if(rooms_, [](const auto& each) { return each.second.empty(); });
}

}  // namespace troupe
