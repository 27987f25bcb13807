#include "actors/planner/preemption/winnable_room.hpp"

#include <algorithm>

#include <absl/container/inlined_vector.h>

#include "actors/planner/preemption/coming_room.hpp"

namespace troupe {
namespace {

// One source's candidates on a node, of which only so many go before it has stopped borrowing.
struct Loans {
  const VictimSource* source = nullptr;
  Resources smallest;
  Resources largest;
  Resources total;

  Resources most_that_goes() const {
    Amount victims = 0;
    for (const auto& borrowed : source->borrowed) {
      const Amount each = smallest[borrowed.type()];
      if (each <= 0) return total;
      victims = std::max(victims, (borrowed.amount() + each - 1) / each);
    }
    Resources most = total;
    for (const auto& each : largest) {
      if (each.amount() > 0 && victims <= total[each.type()] / each.amount())
        most.set(each.type(), victims * each.amount());
    }
    return most;
  }
};

// Adds up what the candidates on one node could free.
class Tally {
 public:
  void add(const Ask& ask, const VictimSource& source, bool is_in_gang) {
    const bool needs_a_loan = ask.size().overlaps(source.guaranteed);
    if (needs_a_loan && source.borrowed.empty()) return;
    has_vacancy_ |= ask.vacancy;
    if (ask.vacancy || (ask.may_be_preempted && !ask.originator && !is_in_gang)) largest_ordinary_.raise_to(ask.size());
    if (!needs_a_loan || is_in_gang) {
      unbounded_ += ask.size();
      return;
    }
    auto* known = std::ranges::find(loans_, &source, &Loans::source);
    if (known == loans_.end()) known = &loans_.emplace_back(Loans{&source, ask.size()});
    known->smallest.lower_to(ask.size());
    known->largest.raise_to(ask.size());
    known->total += ask.size();
  }

  Resources total() const {
    Resources total = unbounded_;
    for (const Loans& each : loans_) total += each.most_that_goes();
    return total;
  }
  const Resources& largest_ordinary() const { return largest_ordinary_; }
  bool has_vacancy() const { return has_vacancy_; }

 private:
  Resources unbounded_;
  absl::InlinedVector<Loans, 2> loans_;
  Resources largest_ordinary_;
  bool has_vacancy_ = false;
};

}  // namespace

bool WinnableRoom::amend(std::vector<VictimSource>& sources) {
  constexpr std::size_t max_amended = 16;
  if (sources.empty() || sources_.empty()) return false;
  std::vector<QueueId> differing;
  for (auto own = sources_.begin(), other = sources.begin(); own != sources_.end() || other != sources.end();) {
    const bool is_own_next = own != sources_.end() && (other == sources.end() || own->leaf <= other->leaf);
    const bool is_other_next = other != sources.end() && (own == sources_.end() || other->leaf <= own->leaf);
    if (!is_own_next || !is_other_next || *own != *other) differing.push_back(is_own_next ? own->leaf : other->leaf);
    if (differing.size() > max_amended) return false;
    if (is_own_next) ++own;
    if (is_other_next) ++other;
  }
  sources_ = std::move(sources);
  amended_.insert(amended_.end(), differing.begin(), differing.end());
  return true;
}

void WinnableRoom::refresh(Draft& draft) {
  nodes_.resize(draft.nodes().slot_count());
  visit_changed(draft.nodes().changes(), position_, nodes_.size(), [&](NodeSlot slot) { refresh(slot, draft); });
  for (NodeSlot slot = 0; !amended_.empty() && slot < nodes_.size(); ++slot) {
    const std::vector<QueueId>& leaves = nodes_[slot].leaves;
    if (std::ranges::find_first_of(leaves, amended_) != leaves.end()) refresh(slot, draft);
  }
  amended_.clear();
  while (next_growth() <= draft.now()) refresh(growing_.begin()->second, draft);
}

void WinnableRoom::refresh(NodeSlot slot, Draft& draft) {
  const auto& [node, room] = draft.nodes()[slot];
  OfNode& known = nodes_[slot];
  with_any_.erase(slot);
  with_one_.erase(slot);
  growing_.erase({known.grows, slot});
  known.node = node;
  known.most.clear();
  known.leaves.clear();
  known.grows = never;
  const std::optional<Resources> coming = node && !room.drained ? unclaimed_room(room) : std::nullopt;
  if (!coming) return;

  Tally tally;
  for (const Evictable& each : sources_.empty() ? std::span<Evictable>() : draft.evictable_on(slot)) {
    if (known.leaves.empty() || known.leaves.back() != each.ask->queue) known.leaves.push_back(each.ask->queue);
    const VictimSource* source = each.evicted ? nullptr : source_of(*each.ask);
    if (source == nullptr) continue;
    const bool is_shielded = source->min_runtime > Duration() && !each.ask->vacancy;
    if (const Time ripe = later(each.started, source->min_runtime); is_shielded && ripe > draft.now()) {
      known.grows = std::min(known.grows, ripe);
    } else {
      tally.add(*each.ask, *source, draft.is_in_running_gang(*each.ask));
    }
  }
  if (known.grows != never) growing_.emplace(known.grows, slot);
  known.most = *coming + tally.total();
  const bool goes_first = sources_.empty() ? room.leaving.empty() : tally.has_vacancy();
  const double score = goes_first ? 0 : 1;
  with_any_.set_name(slot, node->name);
  with_any_.insert(slot, score, known.most, all_domains);
  if (tally.largest_ordinary().empty()) return;
  with_one_.set_name(slot, node->name);
  with_one_.insert(slot, score, *coming + tally.largest_ordinary(), all_domains);
}

const VictimSource* WinnableRoom::source_of(const Ask& ask) const {
  const auto found = std::ranges::lower_bound(sources_, ask.queue, {}, &VictimSource::leaf);
  return found != sources_.end() && found->leaf == ask.queue && ask.priority <= found->highest_priority ? &*found
                                                                                                        : nullptr;
}

std::shared_ptr<WinnableRoom> WinnableRooms::with(std::vector<VictimSource> sources) {
  auto known = std::ranges::find_if(kept_, [&](const auto& each) { return each->sources() == sources; });
  // A queue near its guarantee changes its entry with each pod. One that this plan uses must stay as it is.
  if (known == kept_.end())
    known =
        std::ranges::find_if(kept_, [&](const auto& each) { return each.use_count() == 1 && each->amend(sources); });
  if (known != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, known);
    return kept_.front();
  }
  if (kept_.size() == max_kept) kept_.pop_back();
  return kept_.emplace_front(std::make_shared<WinnableRoom>(std::move(sources)));
}

}  // namespace troupe
