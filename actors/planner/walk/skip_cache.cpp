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
  if (entry.wakes_with_any) return true;
  for (std::uint64_t rules = entry.retry.rules; rules != 0; rules &= rules - 1) {
    if (rules_woken_.at(std::countr_zero(rules)) > entry.added) return true;
  }
  return false;
}

void SkipCache::add(const std::shared_ptr<const void>& part, Step step, Retry retry) {
  put(step, {part, retry, retry.on != Retry::On::TheirNodes, clock_}, part.get());
}

void SkipCache::add_queue(const QueueOfferPtr& queue, Step step, Retry retry) {
  put(step, {queue, retry, retry.on == Retry::On::Anything, clock_}, queue.get());
}

void SkipCache::put(Step step, Entry entry, const void* part) {
  if (parts_.size() >= next_sweep_) {
    absl::erase_if(parts_, [](const auto& each) { return each.second.part.expired(); });
    next_sweep_ = 2 * parts_.size() + first_sweep;
  }
  parts_[std::pair(part, step)] = std::move(entry);
}

std::uint64_t SkipCache::watch(const ConstraintsPtr& constraints) {
  Watch& known = watches_[constraints.get()];
  if (known.constraints.expired()) known = {constraints, next_bit_++ % bits};
  return std::uint64_t{1} << known.bit;
}

// The asks that are woken are watched again if they still wait.
void SkipCache::wake_for(const NodeTraits& node, const std::string& name) {
  wake();
  absl::erase_if(watches_, [&](const auto& each) {
    const ConstraintsPtr constraints = each.second.constraints.lock();
    if (constraints && first_unmet(constraints->node, node, name)) return false;
    if (constraints) rules_woken_.at(each.second.bit) = clock_;
    return true;
  });
}

void SkipCache::clear() {
  parts_.clear();
  watches_.clear();
}

}  // namespace troupe
