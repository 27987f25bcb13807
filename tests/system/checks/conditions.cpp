#include <algorithm>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// Waiting pods tell autoscalers and other schedulers the truth.
class Conditions final : public Check {
 public:
  using Check::Check;

  void at_rest(Duration quiet, const std::vector<WaitingWork>& waiting) override {
    for (const Pod& pod : world.pods()) {
      if (!pod.ours() || !pod.active() || pod.ungated == never) continue;
      if (pod.waits()) {
        require((asks_for_node(&pod) || pod.condition == "SchedulingSkipped") && !pod.message.empty(), "has-condition",
                pod.name, "waits without saying why");
      }
      if (!pod.nominated_node.empty()) {
        require(pod.waits() && any_pod([](const Pod& each) {
                  return each.holds_room() && (!each.active() || each.evict_at != never);
                }),
                "nomination-ends", pod.name, "has a nominated node, but waits for no victim");
      }
    }
    if (quiet < long_rest && may_still_change()) return;
    for (const WaitingWork& work : waiting) check_marks(work);
  }

 private:
  static bool asks_for_node(const Pod* pod) { return pod->condition == "Unschedulable"; }

  // An application that has ended counts until the completing timeout, a lost member's quota is held for a while, and a
  // deleted placeholder comes back after a pause.
  bool may_still_change() const {
    const auto counts_applications = [](const auto& entry) { return entry.second.max_applications > 0; };
    const auto is_degraded = [this](const Job* job) {
      return gangs.running(*job) > 0 && !gangs.shortfall_of(*job).empty();
    };
    return std::ranges::any_of(world.queues().by_path, counts_applications) ||
           std::ranges::any_of(gangs.gangs(), is_degraded) || any_pod([this](const Pod& pod) {
             return pod.placeholder && pod.ending == Ending::Deleted && pod.left + long_rest > world.now();
           });
  }

  void check_marks(const WaitingWork& work) {
    const Job& job = *work.job;
    if (work.is_admitted == Answer::No || job.owner == Owner::DaemonSet) {
      require(std::ranges::none_of(work.pods, asks_for_node), "asks-for-no-useless-node", job.name,
              "asks for a node, which would not let it run");
      return;
    }
    const bool is_nominated = any_pod([&](const Pod& pod) { return pod.job == &job && !pod.nominated_node.empty(); });
    if (work.is_admitted != Answer::Yes || work.has_room != Answer::No || is_nominated) return;
    // A gang with placeholders may ask through those.
    const auto asks_for_gang = [&](const Pod& pod) {
      return GangRuns::is_placeholder_of(pod, job) && pod.waits() && asks_for_node(&pod);
    };
    const bool has_placeholders =
        any_pod([&](const Pod& pod) { return GangRuns::is_placeholder_of(pod, job) && pod.active(); });
    if (work.is_gang && has_placeholders) {
      require(any_pod(asks_for_gang) || std::ranges::any_of(work.pods, asks_for_node), "asks-for-node", job.name,
              "lacks only nodes, but none of its pods asks for one");
    } else {
      require(std::ranges::all_of(work.pods, asks_for_node), "asks-for-node", job.name,
              "lacks only nodes, but does not ask for them");
    }
  }
};

}  // namespace

CheckPtr check_conditions(const Evidence& evidence) { return std::make_unique<Conditions>(evidence); }

}  // namespace troupe::system_simulation
