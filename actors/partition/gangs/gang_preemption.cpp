#include "actors/partition/gangs/gang_preemption.hpp"

#include <algorithm>

#include "actors/partition/planning/queue_preemption.hpp"

namespace troupe {
namespace {

// Victims are counted in the draft as they are chosen, so that the laws see what their queues have left.
class Evictor final : public RoomMaker {
 public:
  Evictor(Draft& draft, const VictimLaws& laws, bool keeps_budgets)
      : draft_(draft), laws_(laws), keeps_budgets_(keeps_budgets) {}
  ~Evictor() override { spare_all(); }

  bool make_room(const Ask& ask, Berth& berth) override {
    Resources lack = ask.size().positive();
    lack.use_up(berth.room);
    Eviction eviction;
    const auto may_take = [this](const Candidate& candidate) { return permits(*candidate.ask); };
    if (!eviction.make_up(std::move(lack), draft_.occupancy()[berth.node].candidates, draft_, may_take)) return false;
    for (Candidate* victim : eviction.victims) {
      mark(*victims_.emplace_back(victim), true);
      berth.room += victim->ask->size();
    }
    return true;
  }

  void start_over() override { spare_all(); }

  // Adds victims from any node until no queue's maximum is in the way. Returns whether that can be done.
  bool free_headroom() {
    Resources missing = laws_.missing_headroom();
    if (missing.empty()) return true;
    std::vector<Candidate*> anywhere = draft_.occupancy().select([&](const Ask& each) { return laws_.permits(each); });
    std::sort(anywhere.begin(), anywhere.end(),
              [](auto* left, auto* right) { return is_better_victim(*left, *right); });
    draft_.offer_victims(anywhere.begin(), anywhere.end(), [&](Candidate& candidate) {
      if (candidate.evicted || !candidate.ask->size().overlaps(missing) || !permits(*candidate.ask)) return true;
      mark(*victims_.emplace_back(&candidate), true);
      missing = laws_.missing_headroom();
      return !missing.empty();
    });
    return missing.empty();
  }

  bool evict_for(const AskPtr& member) {
    const std::vector<Candidate*> victims = victims_;
    spare_all();
    for (Candidate* victim : victims) draft_.evict(*victim, "a queue wins back its guarantee", member);
    return !victims.empty();
  }

 private:
  bool permits(const Ask& victim) const {
    return laws_.permits(victim) && (!keeps_budgets_ || !draft_.breaks_a_budget(victim));
  }

  void spare_all() {
    for (; !victims_.empty(); victims_.pop_back()) mark(*victims_.back(), false);
  }

  void mark(Candidate& victim, bool evicted) {
    victim.evicted = evicted;
    draft_.count_eviction(*victim.ask, evicted ? 1 : -1);
  }

  Draft& draft_;
  const VictimLaws& laws_;
  bool keeps_budgets_;
  std::vector<Candidate*> victims_;
};

// The gang as one ask: as young, as unimportant and as meek as any member.
Ask as_one_ask(const WholeGang& gang) {
  Ask whole = *gang.runs.front().front()->ask;
  whole.shape = std::make_shared<const Resources>(gang.total);
  for (const WholeGang::Run& run : gang.runs) {
    for (const WaitingAsk* member : run) {
      whole.created = std::max(whole.created, member->ask->created);
      whole.priority = std::min(whole.priority, member->ask->priority);
      whole.may_preempt &= member->ask->may_preempt;
    }
  }
  return whole;
}

// Nodes whose first victim opted out or is an originator are tried last, and otherwise those with the newest.
void sort_by_victims(std::vector<Berth>& berths, Occupancy& occupancy) {
  std::sort(berths.begin(), berths.end(), [&](const Berth& left, const Berth& right) {
    const std::vector<Candidate>& first = occupancy[left.node].candidates;
    const std::vector<Candidate>& second = occupancy[right.node].candidates;
    if (first.empty() || second.empty())
      return std::pair(first.empty(), left.node) < std::pair(second.empty(), right.node);
    return is_better_victim(first.front(), second.front());
  });
}

}  // namespace

bool preempt_for(const WholeGang& gang, ApplicationDraft& application, const std::vector<Berth>& ready, Draft& draft) {
  QueueDraft& leaf = application.leaf();
  const Ask whole = as_one_ask(gang);
  if (!whole.may_preempt || !application.within_limits(gang.total) ||
      !may_win_back(draft, leaf, gang.total, whole.created)) {
    return false;
  }
  const VictimLaws laws(draft, leaf, whole);
  std::vector<Berth> berths = ready;
  sort_by_victims(berths, draft.occupancy());
  const auto attempt = [&](bool keeps_budgets) -> std::optional<bool> {
    Evictor evictor(draft, laws, keeps_budgets);
    if (!Packer(draft.directory(), gang, &evictor).pack(berths, Packer::Preference::BestFit) ||
        !evictor.free_headroom()) {
      return std::nullopt;
    }
    return evictor.evict_for(gang.runs.front().front()->ask);
  };
  if (const auto evicted = attempt(true)) return *evicted;
  return !draft.directory().disruption_budgets.empty() && attempt(false).value_or(false);
}

}  // namespace troupe
