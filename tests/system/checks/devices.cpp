#include <algorithm>

#include "tests/system/checks/check.hpp"

namespace troupe::system_simulation {
namespace {

// The API server checks none of this.
class Devices final : public Check {
 public:
  using Check::Check;

  void observe(const Pod& pod, PodEvent event) override {
    if (event == PodEvent::ClaimChanged && !pod.devices.empty()) check_alone(pod);
    const bool needs_devices = world.api().gpu_kind() != GpuKind::Advertised && pod.size.gpu > 0 && pod.ours() &&
                               !pod.placeholder && pod.holds_room();
    if (!needs_devices || (event != PodEvent::Bound && event != PodEvent::ClaimChanged)) return;
    const auto on_its_node = std::ranges::count(pod.devices, pod.node, &DeviceName::first);
    require(pod.has_reservation && on_its_node == pod.size.gpu, "runs-with-its-devices", pod.name,
            "has a node, but not its devices there");
  }

  void at_rest(Duration quiet, const std::vector<WaitingWork>& /*waiting*/) override {
    for (const Pod& pod : world.pods()) {
      if (quiet < long_rest || pod.claim.empty() || !pod.waits()) continue;
      require(pod.devices.empty(), "no-device-left", pod.name, "waits, and holds devices");
    }
  }

 private:
  void check_alone(const Pod& pod) {
    const bool is_shared = any_pod([&](const Pod& other) {
      return &other != &pod && std::ranges::find_first_of(other.devices, pod.devices) != other.devices.end();
    });
    require(!is_shared, world.last_kill() == Time() ? "device-given-once" : "device-given-once-across-restart",
            pod.name, "gets a device that another claim has");
  }
};

}  // namespace

CheckPtr check_devices(const Evidence& evidence) { return std::make_unique<Devices>(evidence); }

}  // namespace troupe::system_simulation
