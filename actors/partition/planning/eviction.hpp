#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "actors/partition/planning/draft.hpp"

namespace troupe {

// A node for an ask, and those who must go for it to run there.
struct Eviction {
  // How many victims break a disruption budget, whether any opted out, whether any is an originator, and how many there
  // are. Less is better.
  using Cost = std::tuple<std::size_t, bool, bool, std::size_t>;

  NodeSlot node = 0;
  std::vector<Candidate*> victims;
  std::size_t breaches = 0;

  Cost cost() const;
  // The victim stays counted in the draft, so that the next is judged by what its queue and budget have left.
  void add(Draft& draft, Candidate& victim);

  // Adds victims from the candidates, in order, until nothing is lacking, and returns whether it came to that. Those
  // that it adds are counted in the draft only meanwhile.
  template <class Candidates, class MayTake>
  bool make_up(Resources lack, Candidates& candidates, Draft& draft, const MayTake& may_take) {
    if (!lack.any_positive()) return true;
    const std::size_t earlier = victims.size();
    draft.offer_victims(candidates.begin(), candidates.end(), [&](Candidate& next) {
      if (next.evicted || !next.ask->size().overlaps(lack) || !may_take(next)) return true;
      add(draft, next);
      lack.use_up(next.ask->size());
      return lack.any_positive();
    });
    draft.count_evictions(std::span(victims).subspan(earlier), -1);
    if (lack.any_positive()) return false;
    if (breaches > 0) spare_the_needless(earlier, std::move(lack));
    return true;
  }

 private:
  // Once a disruption budget is broken, those who were taken to keep it may no longer have to go. The first `needed`
  // stay victims, and `lack` is what is lacking with all of them gone.
  void spare_the_needless(std::size_t needed, Resources lack);
};

}  // namespace troupe
