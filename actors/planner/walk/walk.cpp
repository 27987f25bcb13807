#include "actors/planner/walk/walk.hpp"

#include "messages/support/prefetch.hpp"

namespace troupe {

Time Walk::run() {
  if (!draft_.model().queues.root().offer->has_asks[step_]) return never;
  AwakeQueues& awake = skip_cache_.queues(step_);
  awake.catch_up(draft_);
  QueueCursor root{&draft_.root()};
  while (advance(root) == Outcome::Placed && !draft_.stopped()) draft_.update_follower();
  return std::min(root.position.retry.at, awake.next_retry());
}

Walk::Outcome Walk::advance(QueueCursor& cursor) {
  return cursor.queue->offer().settings->leaf ? advance_leaf(cursor) : advance_parent(cursor);
}

Walk::Outcome Walk::advance_parent(QueueCursor& parent) {
  const auto served_later = [](const auto& left, const auto& right) { return right->rank < left->rank; };
  const QueueId id = parent.queue->offer().id;
  AwakeQueues& awake = skip_cache_.queues(step_);
  std::optional<QueueRank>& listed = parent.next_child;
  if (!std::exchange(parent.opened, true)) {
    awake.open(*parent.queue, draft_);
    listed = awake.next(id, std::nullopt, draft_);
  }
  for (auto& heap = parent.children;; heap.pop_back()) {
    if (!heap.empty() && (!listed || heap.front()->rank < *listed)) {
      std::pop_heap(heap.begin(), heap.end(), served_later);
    } else if (listed) {
      heap.push_back(std::make_unique<QueueCursor>(QueueCursor{&draft_.queue(listed->id)}));
      listed = awake.next(id, listed, draft_);
    } else {
      return Outcome::Exhausted;
    }
    QueueCursor& child = *heap.back();
    const Outcome outcome = advance(child);
    parent.position.note(child.position.retry);
    if (outcome != Outcome::Exhausted) {
      child.rank = child.queue->rank();
      std::push_heap(heap.begin(), heap.end(), served_later);
      return outcome;
    }
    awake.put_to_sleep(child.queue->offer(), child.position.retry);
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
      draft_.count_ask_visit();
      if (const auto retry = skip_cache_.find(chunk.get(), step_, draft_.now())) {
        position.note(*retry);
        continue;
      }
      position.room_changes_when_judged = draft_.room_changes();
      if (futile(chunk)) continue;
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
  if (futile(chunk)) position.item = chunk->items.size();
}

Retry Walk::retry_on(const std::optional<Triggers>& triggers, const QueueDraft& leaf) {
  if (!triggers) return Retry::on_anything(draft_.take_retry());
  return {.at = draft_.take_retry(), .tags = skip_cache_.watch(*triggers, leaf.offer().id, step_)};
}

bool Walk::note_ruling(bool rules_out, const QueueDraft& leaf, Position& position) {
  position.note(rules_out ? retry_of_last_answer(leaf) : Retry{draft_.take_retry()});
  return rules_out;
}

bool Walk::is_futile(QueueDraft& leaf, const ApplicationChunk& chunk, Position& position) {
  const DemandSummary& asks = chunk->summary;
  if (!checks_limits() || asks.any_application_started || leaf.has_application_slot())
    return note_ruling(handler_.rules_out(leaf, asks) || handler_.rules_out_gangs(leaf, chunk), leaf, position);
  Triggers triggers;
  await_slot(leaf, triggers);
  position.note(retry_on(std::move(triggers), leaf));
  return true;
}

bool Walk::is_futile(ApplicationDraft& application, const DemandSummary& asks, Position& position) {
  QueueDraft& leaf = application.leaf();
  if (!checks_limits() || application.within_limits(*asks.smallest))
    return note_ruling(handler_.rules_out(leaf, asks), leaf, position);
  Triggers triggers;
  await_quota(application, *asks.smallest, {}, triggers);
  position.note(retry_on(std::move(triggers), leaf));
  return true;
}

Walk::Outcome Walk::advance_leaf(QueueCursor& leaf) {
  QueueDraft& queue = *leaf.queue;
  Position& position = leaf.position;
  const ApplicationOrder order{queue.policy().fair, queue.policy().priority_first};
  const auto served_later = [&](const auto& left, const auto& right) {
    return order(right->application.rank(), left->application.rank());
  };
  const auto futile = [&](const ApplicationChunk& chunk) { return is_futile(queue, chunk, position); };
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

bool Walk::passes_over(ApplicationCursor& cursor) {
  const ApplicationDraft& application = cursor.application;
  if (checks_limits() && !application.may_run()) {
    Triggers triggers;
    await_slot(application, triggers);
    cursor.position.note(retry_on(std::move(triggers), application.leaf()));
    return true;
  }
  const bool backs_off = handler_.passes_over(application.offer());
  cursor.position.note(draft_.take_retry());
  return backs_off;
}

Walk::Outcome Walk::advance_gang(ApplicationCursor& cursor) {
  ApplicationDraft& application = cursor.application;
  const GangProgress& gang = application.offer().gang;
  if (!gang.waits_whole(application.leaf().policy()) || !gang.is_ready() ||
      std::exchange(cursor.gang_considered, true)) {
    return Outcome::Exhausted;
  }
  const StepHandler::Verdict verdict = handler_.consider_gang(application);
  cursor.position.note(retry_of_last_answer(application.leaf()));
  if (verdict == StepHandler::Verdict::Placed) return Outcome::Placed;
  return draft_.stopped() || handler_.is_done() ? Outcome::Stopped : Outcome::Exhausted;
}

Walk::Outcome Walk::advance(ApplicationCursor& cursor) {
  ApplicationDraft& application = cursor.application;
  QueueDraft& leaf = application.leaf();
  Position& position = cursor.position;
  if (passes_over(cursor)) return Outcome::Exhausted;
  if (const Outcome outcome = advance_gang(cursor); outcome != Outcome::Exhausted) return outcome;
  if (step_ == Step::WholeGang || !handler_.wants_asks_of(application)) return Outcome::Exhausted;

  // The back-off counts the asks that fit their quotas but found no node. Some of those may no longer fit their quotas.
  const std::uint64_t backoff_asks = leaf.policy().backoff_asks;
  if (backoff_asks > 0) position.note_skip();
  std::erase_if(cursor.unplaced,
                [&](const Resources* size) { return !application.within_limits(*size) || !leaf.has_headroom(*size); });
  const auto futile = [&](const AskChunks::value_type& chunk) {
    return is_futile(application, chunk->summary, position);
  };
  const AskChunks& asks = application.offer().asks[step_];
  // With a back-off count, idle placeholders or a gang that awaits victims, a chunk's outcome depends on more than the
  // chunk, so it is not cached.
  const bool remember = backoff_asks == 0 && step_ != Step::Relocation &&
                        (step_ != Step::Reserved || !application.offer().gang.waits_whole(leaf.policy()));
  while (backoff_asks == 0 || cursor.unplaced.size() < backoff_asks) {
    const WaitingAsk* waiting = next(asks, position, remember, futile);
    if (waiting == nullptr) return Outcome::Exhausted;
    ++position.item;
    draft_.count_ask_visit();
    const StepHandler::Verdict verdict = handler_.consider(application, *waiting);
    position.note(retry_of_last_answer(leaf));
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
