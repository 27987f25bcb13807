#pragma once

#include <ostream>

#include "tests/system/world/world.hpp"

namespace troupe::system_simulation {

// Writes a line for each step and each change of a pod, for whoever studies a failure.
class Trace final : public Observer {
 public:
  Trace(const World& world, std::ostream& out) : world_(world), out_(out) {}

  void observe(const Pod& pod, PodEvent event) override;
  void note(const std::string& text);
  void note_waiting_pods();

 private:
  const World& world_;
  std::ostream& out_;
  Time last_kill_{};
};

}  // namespace troupe::system_simulation
