#include <algorithm>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// Troupe binds a pod only to a node that it may use and that has room, as far as Troupe can know.
class Nodes final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    if (event != PodEvent::Bound || !pod.ours()) return;
    const Time known = std::max(world.faults().known_before(), world.start() + Duration(1));
    if (world.api().nodes().at(pod.node).changed >= known) return;
    const Room room(world.api(), [&](const Pod& other) {
      // A DaemonSet's pod need not yield to a nomination, and a member has its placeholder's room.
      const bool may_ignore_nomination = pod.job->owner == Owner::DaemonSet || pod.job->has_task_groups();
      return &other != &pod &&
             (other.ours() || (other.created < known && (other.bound < known || !may_ignore_nomination)));
    });
    require(room.fits_on(Demand::of(pod), pod.node), "node-fits", pod.name, "is bound to a node that cannot take it");
  }
};

}  // namespace

CheckPtr check_nodes(const Evidence& evidence) { return std::make_unique<Nodes>(evidence); }

}  // namespace troupe::system_simulation
