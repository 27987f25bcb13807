#include "actors/partition/past_use_desk.hpp"

#include <algorithm>

namespace troupe {
namespace {

bool has_faded(const QueuePast& past, Time now) {
  const auto user_has_faded = [now](const UserPastPtr& user) { return user->use.has_faded(now); };
  return past.own.has_faded(now) && std::ranges::all_of(past.users, [&](const auto& chunk) {
           return std::ranges::all_of(chunk->items, user_has_faded);
         });
}

Time next_ranking_of(const QueueOffer* queue) {
  return queue != nullptr && queue->past ? queue->past->next_ranking : never;
}

}  // namespace

void PastUseDesk::restore(const PastUseTable& table) {
  for (const auto& [path, past] : table) {
    if (const QueueEntry* queue = model_.queues.find(path)) {
      outgoing_.work_for(queue->id).past = past;
    } else {
      dormant_[path] = past;
    }
  }
}

void PastUseDesk::note_added(const QueueEntry& queue) {
  if (auto known = dormant_.extract(queue.settings->path))
    outgoing_.work_for(queue.id).past = std::move(known.mapped());
}

void PastUseDesk::note_removed(const QueueEntry& queue, Time now) {
  if (!queue.offer->past) return;
  rankings_.erase({queue.offer->past->next_ranking, queue.id});
  dormant_[queue.settings->path] = queue.offer->past;
  if (dormant_.size() <= 2 * dormant_after_drop_) return;
  std::erase_if(dormant_, [now](const auto& each) { return has_faded(*each.second, now); });
  dormant_after_drop_ = dormant_.size();
}

void PastUseDesk::note_offer(const QueueOffer* before, const QueueOffer& after) {
  if (const Time due = next_ranking_of(before); due != never) rankings_.erase({due, after.id});
  if (const Time due = next_ranking_of(&after); due != never) rankings_.emplace(due, after.id);
}

void PastUseDesk::wake_aged_leaves(Time now) {
  for (; !rankings_.empty() && rankings_.begin()->first <= now; rankings_.erase(rankings_.begin()))
    outgoing_.work_for(rankings_.begin()->second);
}

PastUseTable PastUseDesk::table() const {
  PastUseTable table = dormant_;
  for (const QueueEntry* queue : model_.queues.all()) {
    if (queue->offer->past) table.emplace(queue->settings->path, queue->offer->past);
  }
  return table;
}

}  // namespace troupe
