#include "actors/planner/gangs/waiting_gangs.hpp"

#include <algorithm>

namespace troupe {

bool WaitingGangs::includes(const ApplicationOffer& offer, const QueuePolicy& policy) {
  return offer.gang.waits_whole(policy) || (offer.gang.life && !offer.gang.life->started());
}

std::shared_ptr<WaitingGang> WaitingGangs::of(const ApplicationDraft& application, const Draft& draft) {
  std::shared_ptr<WaitingGang>& known = gangs_[application.id()];
  if (known && known->is_of(application, draft)) return known;
  sweep();
  return known = std::make_shared<WaitingGang>(application, draft, [&](MemberKind kind, const AskPtr& member) {
           std::shared_ptr<RoomCount>& count = counts_[kind];
           if (!count) count = std::make_shared<RoomCount>(std::move(kind), member);
           return count;
         });
}

bool WaitingGangs::all_fail(Step step, const ApplicationChunk& chunk, QueueDraft& leaf, Draft& draft, Test test,
                            Triggers& triggers) {
  auto known = summaries_.find(chunk.get());
  if (known == summaries_.end()) {
    const auto is_gang = [&](const RankedApplication& each) { return includes(*each.offer, leaf.policy()); };
    if (!std::ranges::all_of(chunk->items, is_gang)) return false;
    sweep();
    known = summaries_.emplace(chunk.get(), summarise(step, chunk, leaf, draft)).first;
  }
  const Summary& summary = known->second;
  return !summary.has_other_work && std::ranges::none_of(summary.to_test, [&](std::size_t place) {
    const ApplicationDraft application = draft.application(chunk->items[place], leaf);
    if (application.may_run()) return test(application, *of(application, draft));
    await_slot(application, triggers);
    return false;
  });
}

WaitingGangs::Summary WaitingGangs::summarise(Step step, const ApplicationChunk& chunk, QueueDraft& leaf,
                                              Draft& draft) {
  // Bounds the comparisons in a chunk whose gangs are all unlike.
  constexpr std::size_t max_compared = 32;
  Summary summary{chunk};
  std::vector<const WaitingGang*> compared;
  for (std::size_t place = 0; place < chunk->items.size(); ++place) {
    const WaitingGang& gang = *of(draft.application(chunk->items[place], leaf), draft);
    if (step == Step::Ordinary) {
      summary.has_other_work |= gang.has_single_asks();
      if (!gang.can_start()) continue;
    }
    if (std::ranges::any_of(compared, [&](const WaitingGang* each) { return each->stands_for(gang); })) continue;
    summary.to_test.push_back(place);
    if (compared.size() < max_compared) compared.push_back(&gang);
  }
  return summary;
}

void WaitingGangs::sweep() {
  if (summaries_.size() + counts_.size() < next_sweep_) return;
  absl::erase_if(summaries_, [](const auto& entry) { return entry.second.chunk.expired(); });
  absl::erase_if(counts_, [](const auto& entry) { return entry.second.use_count() == 1; });
  next_sweep_ = 2 * (summaries_.size() + counts_.size()) + 64;
}

std::shared_ptr<WaitingGang> WaitingGangs::forget(ApplicationId application) {
  auto known = gangs_.extract(application);
  return known ? std::move(known.mapped()) : nullptr;
}

void WaitingGangs::clear() {
  gangs_.clear();
  summaries_.clear();
}

}  // namespace troupe
