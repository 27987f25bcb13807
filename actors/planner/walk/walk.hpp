#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/walk/skip_cache.hpp"

namespace troupe {

using ApplicationChunk = ApplicationChunks::value_type;

// What one Step does with each ask when its turn comes. The Walk supplies the order.
class StepHandler {
 public:
  enum class Verdict : std::uint8_t {
    Passed,
    Unplaced,  // it fits its quotas but found no node, which counts towards the back-off
    Placed,    // it waits no more, so the order may have changed
  };

  StepHandler() = default;
  StepHandler(const StepHandler&) = delete;
  StepHandler& operator=(const StepHandler&) = delete;
  virtual ~StepHandler() = default;

  virtual Verdict consider(ApplicationDraft& application, const WaitingAsk& waiting) = 0;
  // Called before the asks of an application whose placeholders are ready to be placed together.
  virtual Verdict consider_gang(ApplicationDraft& /*application*/) { return Verdict::Passed; }
  virtual bool is_done() const { return false; }
  // Whether considering any of the summarised asks would be in vain.
  virtual bool rules_out(QueueDraft& /*leaf*/, const DemandSummary& /*asks*/) { return false; }
  // Whether the chunk holds only gangs that it would be in vain to consider.
  virtual bool rules_out_gangs(QueueDraft& /*leaf*/, const ApplicationChunk& /*chunk*/) { return false; }
  // Whether to consider the application's asks one by one too.
  virtual bool wants_asks_of(const ApplicationDraft& /*application*/) { return true; }
  virtual bool passes_over(const ApplicationOffer& /*application*/) { return false; }
  // Called when so many of the application's asks have found no node that the rest are not tried.
  virtual void give_up_on(ApplicationDraft& /*application*/) {}

  // What could change the last answer of `consider`, `consider_gang`, `rules_out` or `rules_out_gangs`, besides the
  // time and a new offer of the application. None if the handler cannot tell.
  std::optional<Triggers> take_triggers() { return std::exchange(triggers_, std::nullopt); }

 protected:
  void set_triggers(std::optional<Triggers> triggers) { triggers_ = std::move(triggers); }

 private:
  std::optional<Triggers> triggers_;
};

// Hands a step's asks to its handler in queue, application and ask order, re-ranking after each placement.
//
// The result is the same as starting from the top after each decision. Room and quota only shrink within a plan, so a
// skipped ask would be skipped again, and the walk can go on from where it was.
class Walk {
 public:
  Walk(Draft& draft, Step step, StepHandler& handler, SkipCache& skip_cache)
      : draft_(draft), step_(step), handler_(handler), skip_cache_(skip_cache) {}

  // Returns the earliest time at which a skipped ask may get another answer.
  Time run();

 private:
  enum class Outcome : std::uint8_t { Placed, Exhausted, Stopped };

  // A place in a list of chunks.
  struct Position {
    std::size_t chunk = 0;
    std::size_t item = 0;
    Retry chunk_retry;
    bool chunk_changes = false;
    std::size_t room_changes_when_judged = 0;  // Draft::room_changes() when this chunk was last found worth walking
    Retry retry;

    void note(const Retry& more) {
      chunk_retry.add(more);
      retry.add(more);
    }
    void note(Time time) { note(Retry{time}); }
    // Asks are passed over for a cause that has no triggers.
    void note_skip() { note(Retry::on_anything()); }
  };

  struct ApplicationCursor {
    ApplicationDraft application;
    Position position;
    std::vector<const Resources*> unplaced;
    bool gang_considered = false;
  };

  struct QueueCursor {
    QueueDraft* queue = nullptr;
    QueueRank rank;
    bool opened = false;
    Position position;
    std::optional<QueueRank> next_child;  // in the list of those that are awake
    // Heaps with the next to be served on top. The children taken from that list and re-ranked since.
    std::vector<std::unique_ptr<QueueCursor>> children;
    // The applications taken from the leaf's list and re-ranked since.
    std::vector<std::unique_ptr<ApplicationCursor>> served;
  };

  Outcome advance(QueueCursor& cursor);
  Outcome advance_parent(QueueCursor& parent);
  Outcome advance_leaf(QueueCursor& leaf);
  Outcome advance(ApplicationCursor& cursor);
  Outcome advance_gang(ApplicationCursor& cursor);
  bool passes_over(ApplicationCursor& cursor);
  Retry retry_on(const std::optional<Triggers>& triggers, const QueueDraft& leaf);
  Retry retry_of_last_answer(const QueueDraft& leaf) { return retry_on(handler_.take_triggers(), leaf); }
  // Whether `maxapplications` and user and group limits skip asks in this step. The other steps must see every ask: a
  // reservation may expire, and a replacement needs no quota.
  bool checks_limits() const { return step_ == Step::Ordinary || step_ == Step::WholeGang; }
  bool is_futile(QueueDraft& leaf, const ApplicationChunk& chunk, Position& position);
  bool is_futile(ApplicationDraft& application, const DemandSummary& asks, Position& position);
  // Notes what could change the handler's answer, and returns that answer.
  bool note_ruling(bool rules_out, const QueueDraft& leaf, Position& position);
  template <class Item, class Futile>
  const Item* next(const ChunkList<Item, DemandSummary>& list, Position& position, bool remember, const Futile& futile);
  template <class Item, class Futile>
  void skip_rest_if_futile(const ChunkList<Item, DemandSummary>& list, Position& position, const Futile& futile);

  Draft& draft_;
  Step step_;
  StepHandler& handler_;
  SkipCache& skip_cache_;
};

}  // namespace troupe
