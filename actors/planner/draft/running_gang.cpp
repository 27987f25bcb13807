#include "actors/planner/draft/running_gang.hpp"

#include <algorithm>

namespace troupe {
namespace {

// The total of the smallest parts that make up the minimum.
Resources smallest_minimum(std::vector<Evictable*> parts, const GangMinimum& minimum) {
  std::ranges::sort(parts, {}, [](const Evictable* part) { return std::pair(part->ask->size().sum(), part->ask->id); });
  Shortfall lack = minimum.lack_with({});
  Resources total;
  for (const Evictable* part : parts) {
    if (lack.take(part->ask->task_group)) total += part->ask->size();
  }
  return total;
}

}  // namespace

bool is_part_of_running_gang(const Ask& ask, const ApplicationOffer& owner) {
  const auto& life = owner.gang.life;
  if (!life || !life->started() || !life->rules->indivisible) return false;
  if (!ask.placeholder && ask.traits && ask.traits->terminating) return false;
  return ask.vacancy || (!ask.outside_gang && life->rules->minimum.counts(ask.task_group));
}

RunningGang::RunningGang(const ApplicationOffer& offer, std::vector<Evictable*> parts)
    : offer_(&offer),
      parts_(std::move(parts)),
      present_(offer.gang.life->present),
      size_(offer.resources.off_nodes),
      smallest_size_(smallest_minimum(parts_, minimum()) + offer.resources.off_nodes) {
  for (const Evictable* part : parts_) {
    add_to_totals(*part->ask, 1);
    highest_priority_ = std::max(highest_priority_, part->ask->priority);
    if (!part->ask->vacancy) latest_start_ = std::max(latest_start_, part->started);
  }
  pods_ += static_cast<std::int64_t>(offer.gang.swapping);
  std::int64_t members = 0;
  for (const auto& [group, count] : present_) members += minimum().counts(group) ? count : 0;
  pinned_ = pods_ < members;
}

std::span<Evictable* const> RunningGang::parts_on(NodeSlot node) const {
  const auto found = std::ranges::equal_range(parts_, node, {}, &Evictable::node);
  return {found.begin(), found.end()};
}

bool RunningGang::can_spare(const Ask& part) const {
  if (part.vacancy) return true;
  Headcount others = present_;
  others.add(part.task_group, -1);
  return minimum().lack_with(others).empty();
}

void RunningGang::count_eviction(const Ask& part, int sign) {
  add_to_totals(part, -sign);
  if (!part.vacancy) present_.add(part.task_group, -sign);
}

void RunningGang::add_to_totals(const Ask& part, int sign) {
  size_.add(part.charge(), sign);
  if (part.vacancy) return;
  pods_ += sign;
  if (!part.may_be_preempted) opted_out_ += sign;
  for (const std::string& budget : DisruptionBudgets::covering(part)) evictions_[budget] += sign;
}

}  // namespace troupe
