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
  ~Evictor() override { spare_from(0); }

  bool make_room(const Ask& ask, Berth& berth) override {
    const std::size_t before = victims_.size();
    Resources lack = ask.size().positive();
    lack.use_up(berth.room);
    bool breaches = false;
    std::vector<Candidate>& candidates = draft_.occupancy()[berth.node].candidates;
    draft_.offer_victims(candidates.begin(), candidates.end(), [&](Candidate& candidate) {
      const bool is_guarded = draft_.breaks_a_budget(*candidate.ask);
      if (!take(candidate, lack)) return true;
      breaches |= is_guarded;
      lack.use_up(candidate.ask->size());
      return lack.any_positive();
    });
    std::vector<Candidate*> chosen(victims_.begin() + static_cast<std::ptrdiff_t>(before), victims_.end());
    spare_from(before);
    if (lack.any_positive()) return false;
    if (breaches) spare_needless_victims(chosen, 0, lack);
    for (Candidate* victim : chosen) {
      mark(*victims_.emplace_back(victim), true);
      berth.room += victim->ask->size();
    }
    return true;
  }

  void start_over() override { spare_from(0); }

  // Adds victims from any node until no queue's maximum is in the way. Returns whether that can be done.
  bool free_headroom() {
    Resources missing = laws_.missing_headroom();
    if (missing.empty()) return true;
    std::vector<Candidate*> anywhere = draft_.occupancy().select([&](const Ask& each) { return laws_.permits(each); });
    std::sort(anywhere.begin(), anywhere.end(),
              [](auto* left, auto* right) { return is_better_victim(*left, *right); });
    draft_.offer_victims(anywhere.begin(), anywhere.end(), [&](Candidate& candidate) {
      if (take(candidate, missing)) missing = laws_.missing_headroom();
      return !missing.empty();
    });
    return missing.empty();
  }

  bool evict_for(const AskPtr& member) {
    const std::vector<Candidate*> victims = victims_;
    spare_from(0);
    for (Candidate* victim : victims) draft_.evict(*victim, "a queue wins back its guarantee", member);
    return !victims.empty();
  }

 private:
  bool take(Candidate& candidate, const Resources& lack) {
    if (candidate.evicted || !candidate.ask->size().overlaps(lack) || !laws_.permits(*candidate.ask)) return false;
    if (keeps_budgets_ && draft_.breaks_a_budget(*candidate.ask)) return false;
    mark(*victims_.emplace_back(&candidate), true);
    return true;
  }

  void spare_from(std::size_t first) {
    for (; victims_.size() > first; victims_.pop_back()) mark(*victims_.back(), false);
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
