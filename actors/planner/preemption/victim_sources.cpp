#include "actors/planner/preemption/victim_sources.hpp"

#include <algorithm>
#include <limits>

#include "actors/planner/preemption/borrowing.hpp"

namespace troupe {
namespace {

using Priorities = std::numeric_limits<std::int32_t>;

// The highest priority in the leaf that `ancestor` sees as at most `most`. None if it sees all as higher.
std::optional<std::int32_t> highest_seen_as(std::int32_t most, const QueueDraft& ancestor, const QueueDraft& leaf) {
  if (priority_at(ancestor, leaf, Priorities::min()) > most) return std::nullopt;
  const auto is_unchanged = [&](std::int32_t priority) { return priority_at(ancestor, leaf, priority) == priority; };
  if (most < Priorities::max() && is_unchanged(most) && is_unchanged(most + 1)) return most;
  std::int64_t low = Priorities::min();
  for (std::int64_t high = Priorities::max(); low < high;) {
    const auto middle = static_cast<std::int32_t>(high - (high - low) / 2);
    if (priority_at(ancestor, leaf, middle) <= most) {
      low = middle;
    } else {
      high = std::int64_t{middle} - 1;
    }
  }
  return static_cast<std::int32_t>(low);
}

// Whether a guarantee on a flavor decides what the holder borrows, which then differs from node to node.
bool is_judged_by_flavor(const QueueDraft& claimant, const QueueDraft& holder, const QueueDraft& common) {
  const FlavorIndex& flavors = holder.flavors();
  if (flavors.empty()) return false;
  for (const QueueDraft* queue = &holder; queue != &common; queue = queue->parent()) {
    if (!flavors.flavored_part(queue->guaranteed()).empty()) return true;
  }
  return !flavors.flavored_part(guarantor_of(claimant)->guaranteed()).empty();
}

// No more than one node's worth matters, and leaving out the rest keeps the lists equal as usage changes.
void bound_by_guarantee(VictimSource& source, const QueueDraft& claimant, const QueueDraft& holder,
                        const QueueDraft& common, const Resources& largest_node) {
  Resources borrowed;
  for (const auto& most : largest_node) {
    const ResourceType type = most.type();
    const QueueDraft* level = guarantor_of(type, holder, &common);
    if (level == nullptr && guarantor_of(claimant)->guaranteed()[type] > 0 && holder.projected_usage(type) > 0) return;
    if (level != nullptr)
      borrowed.set(type, std::min(level->projected_usage(type) - level->guaranteed()[type], most.amount()));
  }
  source.guaranteed = guarantor_of(holder, &common)->guaranteed();
  source.borrowed = borrowed.positive();
}

// The claimant's own leaf is judged like a sibling, so that its list is that of its siblings.
std::optional<VictimSource> as_borrower(const QueueDraft& holder, const Claim& claim, const Draft& draft) {
  const QueueDraft& claimant = claim.leaf();
  const QueueDraft& fence = fence_of(claimant);
  if (!claim.is_within_guarantee() || &fence == &claimant || !holder.is_at_or_below(fence)) return std::nullopt;
  const QueueDraft& common = &holder == &claimant ? *holder.parent() : common_ancestor(claimant, holder);
  const bool has_guarantee = guarantor_of(holder, &common) != nullptr;
  if (!has_guarantee && !borrows_everything(claimant, common)) return std::nullopt;
  const auto highest = highest_seen_as(priority_at(common, claimant, claim.ask().priority), common, holder);
  if (!highest) return std::nullopt;
  VictimSource source{holder.offer().id, *highest, holder.policy().min_runtime};
  if (has_guarantee && !is_judged_by_flavor(claimant, holder, common))
    bound_by_guarantee(source, claimant, holder, common, draft.nodes().largest_capacity());
  return source;
}

}  // namespace

std::vector<VictimSource> victim_sources_of(const Claim& claim, Draft& draft) {
  std::vector<VictimSource> sources;
  for (const QueueEntry* entry : draft.model().queues.all()) {
    if (entry->applications == 0 && (!entry->settings->leaf || entry->settings->dynamic())) continue;
    const QueueDraft& holder = draft.queue(entry->id);
    if (holder.policy().preemption_disabled) continue;
    if (&holder == &claim.leaf() && holder.policy().preempts_within_queue) {
      if (claim.ask().priority > Priorities::min())
        sources.push_back({entry->id, claim.ask().priority - 1, holder.policy().min_runtime});
    } else if (auto source = as_borrower(holder, claim, draft)) {
      sources.push_back(std::move(*source));
    }
  }
  std::ranges::sort(sources, {}, &VictimSource::leaf);
  return sources;
}

}  // namespace troupe
