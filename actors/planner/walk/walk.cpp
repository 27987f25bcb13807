#include "actors/planner/walk/walk.hpp"

#include "messages/support/prefetch.hpp"

namespace troupe {

Time Walk::run() {
  QueueCursor root{.offer = &draft_.model().queues.root().offer};
  if (!(*root.offer)->has_asks[step_]) return never;
  root.queue = &draft_.root();
  while (advance(root) == Outcome::Placed && !draft_.stopped()) draft_.update_follower();
  return root.position.retry.at;
}

Walk::Outcome Walk::advance(QueueCursor& cursor) {
  return cursor.queue->offer().settings->leaf ? advance_leaf(cursor) : advance_parent(cursor);
}

Walk::Outcome Walk::advance_parent(QueueCursor& parent) {
  const auto served_later = [](const auto& left, const auto& right) { return right->queue->goes_before(*left->queue); };
  auto& heap = parent.children;
  if (!std::exchange(parent.opened, true)) {
    open(parent);
    std::make_heap(heap.begin(), heap.end(), served_later);
  }
  for (; !heap.empty(); heap.pop_back()) {
    std::pop_heap(heap.begin(), heap.end(), served_later);
    QueueCursor& child = *heap.back();
    const Outcome outcome = advance(child);
    parent.position.note(child.position.retry);
    if (outcome != Outcome::Exhausted) {
      std::push_heap(heap.begin(), heap.end(), served_later);
      return outcome;
    }
    skip_cache_.add_queue(*child.offer, step_, child.position.retry);
  }
  return Outcome::Exhausted;
}

void Walk::open(QueueCursor& parent) {
  for (const QueueOfferPtr& child : parent.queue->offer().children) {
    if (!child->has_asks[step_]) continue;
    skip_cache_.count_visit();
    if (const auto retry = skip_cache_.find(child.get(), step_, draft_.now())) {
      parent.position.note(*retry);
    } else {
      parent.children.push_back(std::make_unique<QueueCursor>(QueueCursor{&child, &draft_.queue(child->id)}));
    }
  }
}

// The item at `position`, after moving past the chunks that are in the skip cache or futile. Null at the end of the
// list.
template <class Item, class Futile>
const Item* Walk::next(const ChunkList<Item, DemandSummary>& list, Position& position, bool remember,
                       const Futile& futile) {
  for (; position.chunk < list.size(); position = {.chunk = position.chunk + 1, .retry = position.retry}) {
    const auto& chunk = list[position.chunk];
    if (position.item == 0) {
      if (const auto retry = skip_cache_.find(chunk.get(), step_, draft_.now())) {
        position.note(*retry);
        continue;
      }
      position.room_changes_when_judged = draft_.room_changes();
      if (futile(chunk)) {
        position.note_skip();
        continue;
      }
    }
    if (position.item < chunk->items.size()) return &chunk->items[position.item];
    if (remember && !position.chunk_changes && chunk->items.size() >= draft_.model().batch_sizes.remembered_chunk) {
      skip_cache_.add(chunk, step_, position.chunk_retry);
    }
  }
  return nullptr;
}

// Called after an item got nothing. Grants since the chunk was last checked may have made the rest of it futile too.
template <class Item, class Futile>
void Walk::skip_rest_if_futile(const ChunkList<Item, DemandSummary>& list, Position& position, const Futile& futile) {
  if (position.item == 0 ||
      std::exchange(position.room_changes_when_judged, draft_.room_changes()) == draft_.room_changes())
    return;
  const auto& chunk = list[position.chunk];
  if (!futile(chunk)) return;
  position.note_skip();
  position.item = chunk->items.size();
}

bool Walk::is_futile(QueueDraft& leaf, const DemandSummary& asks, Position& position) {
  const bool futile = handler_.rules_out(leaf, asks);
  position.note(draft_.take_retry());
  return futile;
}

Walk::Outcome Walk::advance_leaf(QueueCursor& leaf) {
  QueueDraft& queue = *leaf.queue;
  Position& position = leaf.position;
  const ApplicationOrder order{queue.policy().fair, queue.policy().priority_first};
  const auto served_later = [&](const auto& left, const auto& right) {
    return order(right->application.rank(), left->application.rank());
  };
  const auto futile = [&](const ApplicationChunk& chunk) {
    const DemandSummary& asks = chunk->summary;
    if (checks_limits() && !asks.any_application_started && !queue.has_application_slot()) return true;
    const bool rules_out = handler_.rules_out(queue, asks) || handler_.rules_out_gangs(queue, chunk);
    position.note(draft_.take_retry());
    return rules_out;
  };
  const auto& applications = queue.offer().applications[step_];
  // A placement can only move an application back, so the best is at the head of the list or on top of the heap.
  for (auto& heap = leaf.served;; heap.pop_back()) {
    const RankedApplication* listed = next(applications, position, true, futile);
    if (!heap.empty() && (listed == nullptr || order(heap.front()->application.rank(), listed->rank))) {
      std::pop_heap(heap.begin(), heap.end(), served_later);
    } else if (listed != nullptr) {
      ++position.item;
      heap.push_back(std::make_unique<ApplicationCursor>(ApplicationCursor{draft_.application(*listed, queue)}));
    } else {
      return Outcome::Exhausted;
    }
    const Outcome outcome = advance(*heap.back());
    position.note(heap.back()->position.retry);
    if (outcome != Outcome::Exhausted) {
      position.chunk_changes = true;
      std::push_heap(heap.begin(), heap.end(), served_later);
      return outcome;
    }
    skip_rest_if_futile(applications, position, futile);
  }
}

Retry Walk::retry_of_last_ask() {
  const auto [ask, on] = handler_.take_confinement();
  return {draft_.take_retry(), on, on == Retry::On::Anything ? 0 : skip_cache_.watch(ask->traits->constraints)};
}

Walk::Outcome Walk::advance_gang(ApplicationCursor& cursor) {
  ApplicationDraft& application = cursor.application;
  const GangProgress& gang = application.offer().gang;
  if (!gang.waits_whole(application.leaf().policy()) || !gang.is_ready() ||
      std::exchange(cursor.gang_considered, true)) {
    return Outcome::Exhausted;
  }
  const StepHandler::Verdict verdict = handler_.consider_gang(application);
  cursor.position.note(draft_.take_retry());
  if (verdict == StepHandler::Verdict::Placed) return Outcome::Placed;
  return draft_.stopped() || handler_.is_done() ? Outcome::Stopped : Outcome::Exhausted;
}

Walk::Outcome Walk::advance(ApplicationCursor& cursor) {
  ApplicationDraft& application = cursor.application;
  QueueDraft& leaf = application.leaf();
  Position& position = cursor.position;
  const bool passed_over = (checks_limits() && !application.may_run()) || handler_.passes_over(application.offer());
  position.note(draft_.take_retry());
  if (passed_over || application.offer().gang.waits_whole(leaf.policy()) || leaf.policy().backoff_asks > 0)
    position.note_skip();
  if (passed_over) return Outcome::Exhausted;
  if (const Outcome outcome = advance_gang(cursor); outcome != Outcome::Exhausted) return outcome;
  if (step_ == Step::WholeGang || !handler_.wants_asks_of(application)) {
    position.note_skip();
    return Outcome::Exhausted;
  }

  // The back-off counts the asks that fit their quotas but found no node. Some of those may no longer fit their quotas.
  const std::uint64_t backoff_asks = leaf.policy().backoff_asks;
  std::erase_if(cursor.unplaced,
                [&](const Resources* size) { return !application.within_limits(*size) || !leaf.has_headroom(*size); });
  const auto futile = [&](const AskChunks::value_type& chunk) {
    const DemandSummary& asks = chunk->summary;
    return (checks_limits() && !application.within_limits(*asks.smallest)) || is_futile(leaf, asks, position);
  };
  const AskChunks& asks = application.offer().asks[step_];
  // With a back-off count or idle placeholders, a chunk's outcome depends on more than the chunk, so it is not cached.
  const bool remember = backoff_asks == 0 && step_ != Step::Relocation;
  while (backoff_asks == 0 || cursor.unplaced.size() < backoff_asks) {
    const WaitingAsk* waiting = next(asks, position, remember, futile);
    if (waiting == nullptr) return Outcome::Exhausted;
    ++position.item;
    skip_cache_.count_visit();
    const StepHandler::Verdict verdict = handler_.consider(application, *waiting);
    position.note(retry_of_last_ask());
    if (verdict == StepHandler::Verdict::Placed) {
      position.chunk_changes = true;
      // Other queues have their turns before this application's next.
      if (const auto& items = asks[position.chunk]->items; position.item < items.size())
        prefetch(items[position.item].ask.get());
      return Outcome::Placed;
    }
    if (draft_.stopped()) return Outcome::Stopped;
    if (verdict == StepHandler::Verdict::Unplaced && backoff_asks > 0) cursor.unplaced.push_back(&waiting->ask->size());
    skip_rest_if_futile(asks, position, futile);
  }
  const bool asks_remain = position.chunk + 1 < asks.size() || position.item < asks[position.chunk]->items.size();
  if (asks_remain) handler_.give_up_on(application);
  return Outcome::Exhausted;
}

}  // namespace troupe
