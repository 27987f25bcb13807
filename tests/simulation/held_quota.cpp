#include "tests/simulation/held_quota.hpp"

#include <algorithm>

namespace troupe::simulation {

Resources awaiting_in(const ApplicationView& application) {
  Resources total;
  for (const WaitingAsk& waiting : application.asks) {
    if (waiting.reservation.awaits_victims) total += waiting.ask->charge();
  }
  return total;
}

HeldQuota::HeldQuota(const Moment& moment, const Bound::Account& account) {
  for (const ApplicationViewPtr& application : moment.view.applications) {
    const Resources own = awaiting_in(*application);
    if (own.empty()) continue;
    const Job& job = moment.ledger.jobs.at(application->spec->name);
    if (std::ranges::count(bounds_on(job, moment.ledger), account, &Bound::account) == 0) continue;
    resources += own;
  }
}

}  // namespace troupe::simulation
