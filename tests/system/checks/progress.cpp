#include <algorithm>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// Whatever Troupe's order is, some work is first in line. So if all work that could ever run fits now, some must start.
class Progress final : public Check {
 public:
  using Check::Check;

  void at_rest(Duration quiet, const std::vector<WaitingWork>& waiting) override {
    if (quiet < long_rest || waiting.empty()) return;
    const auto fits = [](const WaitingWork& work) { return work.has_room == Answer::Yes && work.fits_limits; };
    const auto may_hold_room = [&](const WaitingWork& work) {
      return !fits(work) && work.could_ever_run != Answer::No;
    };
    const auto waits_for_leaving = [](const Pod& pod) {
      return pod.ours() && pod.waits() && !pod.nominated_node.empty();
    };
    if (std::ranges::any_of(waiting, may_hold_room) || any_pod(waits_for_leaving)) return;
    const auto stuck = std::ranges::find_if(waiting, fits);
    require(stuck == waiting.end(), "progress", stuck == waiting.end() ? "" : stuck->job->name,
            "fits, and nothing is ahead of it, but it waits");
  }
};

}  // namespace

CheckPtr check_progress(const Evidence& evidence) { return std::make_unique<Progress>(evidence); }

}  // namespace troupe::system_simulation
