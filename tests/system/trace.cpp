#include "tests/system/trace.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace troupe::system_simulation {

void Trace::note(const std::string& text) {
  const auto write = [this](Time time, const std::string& line) {
    out_ << fmt::format("{:9.3f}  {}\n", std::chrono::duration<double>(time - world_.start()).count(), line);
  };
  if (std::exchange(last_kill_, world_.last_kill()) != world_.last_kill()) write(last_kill_, "Troupe is killed");
  write(world_.now(), text);
}

void Trace::observe(const Pod& pod, PodEvent event) {
  constexpr std::array endings{"", "succeeds", "crashes", "is deleted", "is deleted by Troupe", "is failed by Troupe"};
  if (event == PodEvent::Created) note(pod.name + " is created");
  if (event == PodEvent::Ungated) note(pod.name + " loses its gate");
  if (event == PodEvent::Bound) note(pod.name + " is bound to " + pod.node);
  if (event == PodEvent::Nominated) note(fmt::format("{} is nominated for '{}'", pod.name, pod.nominated_node));
  if (event == PodEvent::Noticed)
    note(fmt::format("{} is to be evicted in {:.3f} s", pod.name,
                     std::chrono::duration<double>(pod.evict_at - world_.now()).count()));
  if (event == PodEvent::ClaimChanged) note(fmt::format("{} has the devices {}", pod.name, pod.devices));
  if (event == PodEvent::Spared) note(pod.name + " is spared");
  if (event == PodEvent::Marked) note(pod.name + " is a victim: " + pod.victim_message);
  if (event == PodEvent::Left)
    note(fmt::format("{} {} {}", pod.name, endings.at(static_cast<std::size_t>(pod.ending)), pod.failure));
  if (event == PodEvent::Freed && pod.left < pod.freed) note(pod.name + " has terminated");
}

void Trace::note_waiting_pods() {
  for (const Pod& pod : world_.pods()) {
    if (pod.waits())
      note(fmt::format("  {} waits: {} {} {}", pod.name, pod.condition, pod.message, pod.nominated_node));
  }
}

}  // namespace troupe::system_simulation
