#include "actors/planner/walk/skip_cache.hpp"

#include <bit>

namespace troupe {

std::optional<Retry> SkipCache::find(const void* part, Step step, Time now) const {
  const auto known = parts_.find(std::pair(part, step));
  if (known == parts_.end() || known->second.retry.at <= now || is_woken(known->second)) return std::nullopt;
  return known->second.retry;
}

bool SkipCache::is_woken(const Entry& entry) const {
  if (entry.added == clock_) return false;
  if (entry.retry.on_any_change) return true;
  for (std::uint64_t tags = entry.retry.tags; tags != 0; tags &= tags - 1) {
    if (tags_woken_.at(std::countr_zero(tags)) > entry.added) return true;
  }
  return false;
}

void SkipCache::add(const std::shared_ptr<const void>& part, Step step, Retry retry) {
  if (parts_.size() >= next_sweep_) {
    absl::erase_if(parts_, [](const auto& each) { return each.second.part.expired(); });
    next_sweep_ = 2 * parts_.size() + first_sweep;
  }
  parts_[std::pair(part.get(), step)] = {part, retry, clock_};
  tag_ = (tag_ + 1) % tag_bits;
}

std::uint64_t SkipCache::watch(const Triggers& triggers, QueueId leaf, Step step) {
  const std::uint64_t tag = std::uint64_t{1} << tag_;
  for (const Trigger& trigger : triggers) {
    watches_.add(trigger, {leaf, step}, tag);
    const auto* room = std::get_if<RoomTrigger>(&trigger);
    if (room == nullptr || step != Step::Reserved) continue;
    if (!smallest_reserved_) smallest_reserved_ = *room->size;
    smallest_reserved_->lower_to(*room->size);
  }
  return triggers.empty() ? 0 : tag;
}

void SkipCache::wake(std::span<const NodeSlot> nodes, Draft& draft) {
  note_any_change();
  const auto wake = [this](const auto&... sleeper) { wake_leaf(sleeper...); };
  watches_.follow_quotas(draft, wake);
  for (const NodeSlot node : nodes) watches_.look_at_node(node, draft, wake);
  watches_.repeat_tests(draft, wake);
  watches_.sweep(wake);
}

void SkipCache::wake(Happening happening, Draft& draft) {
  note_any_change();
  const auto wake = [this](const auto&... sleeper) { wake_leaf(sleeper...); };
  watches_.fire(happening, wake);
  if (happening == Happening::ConstraintsEased) watches_.look_for_eased_rules(draft, wake);
}

void SkipCache::note_any_change() {
  ++clock_;
  for (AwakeQueues& each : queues_) each.note_any_change();
}

void SkipCache::wake_leaf(const Watches::Leaf& leaf, std::uint64_t tags, const Recheck* recheck) {
  if (recheck == nullptr) {
    queues(leaf.second).wake(leaf.first);
  } else {
    queues(leaf.second).put_on_standby(leaf.first, *recheck);
  }
  for (; tags != 0; tags &= tags - 1) tags_woken_.at(std::countr_zero(tags)) = clock_;
}

void SkipCache::clear() {
  for (AwakeQueues& each : queues_) each.wake_all();
  parts_.clear();
  watches_.clear();
  smallest_reserved_.reset();
}

}  // namespace troupe
